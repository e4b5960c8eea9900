package boost

import (
	"cmp"
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/internal/host"
	"github.com/gridboost/gridboost/sched/farm"
)

// MemoryPlan says how a job will fit, on the worker with the least room. Sizes are in bytes.
type MemoryPlan struct {
	Examples, Features int
	Workers, Threads   int
	Budget             int64
	// Fixed is for the examples, what is derived from them, and the program.
	Fixed int64
	// Prepared is for an equal share of the features. What does not fit is recomputed every round.
	Prepared int64
}

// Fitting is the share of a worker's features that stay prepared.
func (p MemoryPlan) Fitting() float64 {
	return min(1, float64(p.forFeatures()+1)/float64(p.Prepared+1))
}

func (p MemoryPlan) forFeatures() int64 { return max(0, p.Budget-p.Fixed) }

// boosterBytes is a Booster's memory for an example.
const boosterBytes = 64

// demand is what a job needs on every rank.
type demand struct {
	examples, features int
	data               int64 // bytes
	options            kernel.Options
	measure            func(examples, pool, held int, opts kernel.Options) kernel.Footprint
}

func (d demand) at(place farm.Place) MemoryPlan {
	const unknownBudget, program = 4 << 30, 48 << 20 // the program has the MPI library's buffers
	share := 0
	if d.options.Threads = place.Threads; place.Works {
		share = (d.features + place.Workers - 1) / place.Workers
	}
	search := d.measure(d.examples, d.features, share, d.options)
	heap := d.data + boosterBytes*int64(d.examples) + search.Fixed
	return MemoryPlan{
		Examples: d.examples, Features: d.features, Workers: place.Workers, Threads: place.Threads,
		Budget:   cmp.Or(place.Memory, unknownBudget),
		Fixed:    program + heap + heap/8, // the last is for garbage
		Prepared: search.Prepared,
	}
}

// TooLargeError says that a rank has no room even for the examples.
type TooLargeError struct {
	Place farm.Place
	Plan  MemoryPlan
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%d examples and %d features need at least %v of memory on rank %d (%s), which has %v: "+
		"give it more, run fewer ranks or threads on a host, or use a smaller window or less data",
		e.Plan.Examples, e.Plan.Features, host.Bytes(e.Plan.Fixed), e.Place.Rank, e.Place.Host, host.Bytes(e.Plan.Budget))
}

func (d demand) plan(places []farm.Place) (tightest MemoryPlan, err error) {
	if err := checkSize(d.examples, d.features); err != nil {
		return tightest, err
	}
	for _, place := range places {
		plan := d.at(place)
		if plan.Fixed > plan.Budget {
			return plan, &TooLargeError{place, plan}
		}
		if place.Works && (tightest.Budget == 0 || plan.forFeatures() < tightest.forFeatures()) {
			tightest = plan
		}
	}
	return tightest, nil
}

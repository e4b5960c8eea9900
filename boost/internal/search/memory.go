package search

import (
	"cmp"
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/farm"
)

// Plan converts to boost.MemoryPlan, which explains it.
type Plan struct {
	Examples, Features, Workers, Threads int
	Budget, Fixed, Prepared              int64
}

// Fitting is the share of a worker's features that stay prepared.
func (p Plan) Fitting() float64 {
	return min(1, float64(p.ForFeatures()+1)/float64(p.Prepared+1))
}

// ForFeatures is what is left for prepared features.
func (p Plan) ForFeatures() int64 { return max(0, p.Budget-p.Fixed) }

// BoosterBytes is a Booster's memory for an example.
const BoosterBytes = 64

// programBytes includes the MPI library's buffers.
const programBytes = 48 << 20

// Demand is the memory that a job needs on every rank.
type Demand struct {
	Examples, Features int
	// Data is the bytes that each rank holds, and Shared those that the ranks of a host hold once.
	Data, Shared int64
	// Master is the bytes that only rank 0 holds.
	Master  int64
	Measure func(examples, pool, held int, opts kernel.Options) kernel.Footprint
}

// Plus adds so many bytes that the caller needs for itself.
func (d Demand) Plus(bytes int64) Demand {
	d.Data += bytes
	return d
}

// PlusShared adds so many bytes that the caller needs once on a host.
func (d Demand) PlusShared(bytes int64) Demand {
	d.Shared += bytes
	return d
}

// OptionsAt gives a searcher the threads of a place, and the memory that is left there.
func (d Demand) OptionsAt(options kernel.Options, place farm.Place) kernel.Options {
	options.Threads, options.Memory = place.Threads, d.at(options, place).ForFeatures()
	if options.Share = d.shareOf(place); place.Workers > 1 {
		options.Share += options.Share / 4 // A faster worker is dealt more.
	}
	return options
}

// shareOf is an equal share of the features.
func (d Demand) shareOf(place farm.Place) int {
	if !place.Works {
		return 0
	}
	return (d.Features + place.Workers - 1) / place.Workers
}

// at is the plan for one place, whether or not it fits.
func (d Demand) at(options kernel.Options, place farm.Place) Plan {
	const unknownBudget = 4 << 30
	options.Threads = place.Threads
	search := d.Measure(d.Examples, d.Features, d.shareOf(place), options)
	heap := d.Data + BoosterBytes*int64(d.Examples) + search.Fixed
	if place.Rank == 0 {
		heap += d.Master
	}
	shared := d.Shared / int64(max(1, place.Sharers))
	return Plan{
		Examples: d.Examples, Features: d.Features, Workers: place.Workers, Threads: place.Threads,
		Budget:   cmp.Or(place.Memory, unknownBudget),
		Fixed:    programBytes + heap + heap/8 + shared, // An eighth allows for garbage.
		Prepared: search.Prepared,
	}
}

// TooLargeError says that a rank has no room even for the examples.
type TooLargeError struct {
	Place farm.Place
	Plan  Plan
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%d examples and %d features need at least %v of memory on rank %d (%s), which has %v: "+
		"give it more, run fewer ranks or threads on a host, or use a smaller window or less data",
		e.Plan.Examples, e.Plan.Features, host.Bytes(e.Plan.Fixed),
		e.Place.Rank, e.Place.Host, host.Bytes(e.Plan.Budget))
}

// Plan is that of the worker with the least room. It fails unless every place has enough.
func (d Demand) Plan(options kernel.Options, places []farm.Place) (tightest Plan, err error) {
	if err := CheckSize(d.Examples, d.Features); err != nil {
		return tightest, err
	}
	for _, place := range places {
		plan := d.at(options, place)
		if plan.Fixed > plan.Budget {
			return plan, &TooLargeError{place, plan}
		}
		if place.Works && (tightest.Budget == 0 || plan.ForFeatures() < tightest.ForFeatures()) {
			tightest = plan
		}
	}
	return tightest, d.checkVirtual(options, places)
}

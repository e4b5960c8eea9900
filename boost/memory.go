package boost

import (
	"cmp"
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/lbp"
	"github.com/gridboost/gridboost/internal/host"
	"github.com/gridboost/gridboost/sched/farm"
)

// MemoryPlan says how a job will fit, on the worker with the least room. Sizes are in bytes.
type MemoryPlan struct {
	Examples, Features int
	Workers, Threads   int
	Budget             int64
	// Fixed is for the images, their integrals and the program.
	Fixed int64
	// Prepared is for an equal share of the features. What does not fit is recomputed every round.
	Prepared int64
}

// Fitting is the share of a worker's features that stay prepared.
func (p MemoryPlan) Fitting() float64 {
	return min(1, float64(p.forFeatures()+1)/float64(p.Prepared+1))
}

func (p MemoryPlan) forFeatures() int64 { return max(0, p.Budget-p.Fixed) }

func (f *Family) rankMemory(examples int, reserved int64, place farm.Place) MemoryPlan {
	const (
		unknownBudget = 4 << 30
		program       = 48 << 20 // with the MPI library's buffers
		boosterBytes  = 64       // an example
	)
	share, options := 0, f.options
	if options.Threads = place.Threads; place.Works {
		share = (f.Len() + place.Workers - 1) / place.Workers
	}
	search, bank := kernel.MeasureSets(examples, f.Len(), share, options), lbp.BankBytes(f.width, f.height, examples)
	if f.haar != nil {
		search, bank = kernel.Measure(examples, f.Len(), share, options), f.haar.BankBytes(examples)
	}
	heap := reserved + int64(examples)*int64(f.width*f.height+boosterBytes) + bank + search.Fixed
	return MemoryPlan{
		Examples: examples, Features: f.Len(), Workers: place.Workers, Threads: place.Threads,
		Budget:   cmp.Or(place.Memory, unknownBudget),
		Fixed:    program + heap + heap/8, // the last is for garbage
		Prepared: search.Prepared,
	}
}

// TooLargeError says that a rank has no room even for the images and their integrals.
type TooLargeError struct {
	Place farm.Place
	Plan  MemoryPlan
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%d images and %d features need at least %v of memory on rank %d (%s), which has %v: "+
		"give it more, run fewer ranks or threads on a host, or use a smaller window",
		e.Plan.Examples, e.Plan.Features, host.Bytes(e.Plan.Fixed), e.Place.Rank, e.Place.Host, host.Bytes(e.Plan.Budget))
}

// Plan fits so many examples into each place, beside so many bytes that the caller needs.
func (f *Family) Plan(examples int, reserved int64, places []farm.Place) (tightest MemoryPlan, err error) {
	if err := checkSize(examples, f.Len()); err != nil {
		return tightest, err
	}
	for _, place := range places {
		plan := f.rankMemory(examples, reserved, place)
		if plan.Fixed > plan.Budget {
			return plan, &TooLargeError{place, plan}
		}
		if place.Works && (tightest.Budget == 0 || plan.forFeatures() < tightest.forFeatures()) {
			tightest = plan
		}
	}
	return tightest, nil
}

package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// Rough costs for one feature, in scans of it.
const (
	codeCost   = 3
	sortCost   = 12
	boundCost  = 0.05
	refineCost = 3
)

// fallback decides between the coded and the sorted form by the ski-rental rule: it changes form once the other
// would have saved what it costs to prepare. The choice affects speed only.
type fallback struct {
	fits        [2]float64 // the share of the features that fits into memory, by form
	regret      float64    // what the other form would have saved, in scans
	ineffective bool       // whether the last round's bounds ruled out next to nothing
}

// cost estimates a round in one form, where surviving is the share of features that bins do not rule out.
func (f *fallback) cost(form form, surviving float64) float64 {
	prepared := [...]float64{coded: boundCost + surviving*refineCost, sorted: 1}[form]
	return f.fits[form]*prepared + (1-f.fits[form])*refineCost
}

// shouldChange records one round in the current form, and reports whether to change to the other.
func (f *fallback) shouldChange(current form, surviving float64) bool {
	other := 1 - current
	saving := f.cost(current, surviving) - f.cost(other, surviving)
	f.regret = max(0, f.regret+saving)
	// One ineffective round is normal when the classes start out unequal. Two are not.
	wasIneffective := f.ineffective
	f.ineffective = current == coded && surviving > 0.8 && saving > 0
	if f.regret > [...]float64{coded: 2 * codeCost, sorted: sortCost}[other] || wasIneffective && f.ineffective {
		f.regret, f.ineffective = 0, false
		return true
	}
	return false
}

// reconsiderForm changes the form, and drops all that is prepared, if the other form would be faster.
func (s *Searcher) reconsiderForm(features int) bool {
	examples := s.source.Examples()
	if firstForm(examples, s.opts.Method) != coded || len(s.blocks) == 0 {
		return false
	}
	budgets := [...]int64{coded: s.opts.Memory, sorted: s.opts.Memory - int64(coded.blockBytes(examples))}
	for f, budget := range budgets {
		s.fallback.fits[f] = max(0, min(1, float64(budget)/float64(form(f).bytesFor(examples, features))))
	}
	old := s.store
	surviving := float64(len(s.queue)) / float64(features-len(s.unprepared))
	if old.form == sorted {
		surviving = s.probeSurviving()
	}
	if !s.fallback.shouldChange(old.form, surviving) {
		return false
	}
	var sample []int32
	for _, b := range s.blocks {
		sample = append(sample, b.features[:min(len(b.features), simd.TileWidth-len(sample))]...)
	}
	old.drop(func(*block) bool { return true })
	s.store = newStore(1-old.form, s.source, budgets[1-old.form])
	s.replaceProbe(slices.DeleteFunc(sample, func(feature int32) bool { return feature < 0 }))
	return true
}

// replaceProbe frees the probe and, in the sorted form, codes these features as the new one.
func (s *Searcher) replaceProbe(features []int32) {
	if s.probe != nil {
		s.probeMem.release(s.probe.memory)
		s.probe = nil
	}
	if s.store.form == coded {
		return
	}
	s.probeMem = newArena(coded.blockBytes(s.source.Examples()), 1)
	if memory := s.probeMem.alloc(); memory != nil {
		s.probe = &block{features: features, memory: memory, bounds: make([]float32, simd.TileWidth)}
		s.threads[0].codeBlock(s.probe, drawExamples(s.round.weights, s.round.Total))
	}
}

// probeSurviving returns the share of the probe's features that bins would not rule out in this round.
func (s *Searcher) probeSurviving() float64 {
	if s.probe == nil {
		return 1
	}
	s.advanceApproximation([]*block{s.probe})
	s.threads[0].boundTile(s.probe, &s.approx)
	surviving := 0
	for _, bound := range s.probe.bounds[:len(s.probe.features)] {
		if bound <= s.round.limit() {
			surviving++
		}
	}
	return float64(surviving) / float64(len(s.probe.features))
}

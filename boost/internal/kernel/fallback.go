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
	due         bool       // whether the form changes at the next chance
	budget      int64      // the memory for that form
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

// reconsiderForm follows a round's first search, and decides whether the other form would be faster.
func (s *Searcher) reconsiderForm(features, survivors int) {
	st, f := s.store, &s.fallback
	if f.due || firstForm(st.examples, s.opts.Method) != coded || len(st.wanted) == 0 {
		return
	}
	probeBytes := coded.bytesFor(st.examples, probeSize(features))
	budgets := [...]int64{coded: s.opts.Memory, sorted: s.opts.Memory - probeBytes}
	for other, budget := range budgets {
		f.fits[other] = max(0, min(1, float64(budget)/float64(form(other).bytesFor(st.examples, features))))
	}
	// The best feature is searched in either form. The others count as a share of whole blocks, as a scan takes all
	// lanes. So a worker with few features does not change form by chance.
	prepared := (features - len(st.unprepared) + simd.Lanes - 1) / simd.Lanes * simd.Lanes
	surviving := float64(max(survivors-1, 0)) / float64(prepared)
	if st.form == sorted {
		surviving = s.probeSurviving()
	}
	f.due, f.budget = f.shouldChange(st.form, surviving), budgets[1-st.form]
}

// probeSize keeps the probe's cost well below that of the scan.
func probeSize(features int) int {
	if features < 2*simd.TileWidth {
		return min(features, simd.StripWidth)
	}
	return simd.TileWidth
}

// settleForm changes the form at the start of a round, if that is due, and drops all that is prepared.
func (s *Searcher) settleForm() {
	if !s.fallback.due || s.searched {
		return
	}
	old := s.store
	s.fallback.due, s.store = false, newStore(1-old.form, old.examples, s.fallback.budget)
	// The source may no longer have the values of a feature that was released.
	old.asked = slices.DeleteFunc(old.asked, func(feature int32) bool {
		_, placed := old.places[feature]
		return !placed
	})
	old.clear()
	if s.probe != nil {
		s.probe.clear()
		s.probe = nil
	}
	if s.store.form == coded {
		return
	}
	sample := make([]int32, probeSize(len(old.asked)))
	for i := range sample {
		sample[i] = old.asked[i*len(old.asked)/len(sample)]
	}
	if len(sample) == 0 {
		return
	}
	probe := newStore(coded, old.examples, s.opts.Memory)
	if b := probe.add(sample); b != nil {
		s.threads[0].codeBlock(b, nil, s.round.drawnExamples())
		s.probe = probe
	}
}

// probeSurviving returns the share of the probe's features that bins would not rule out in this round.
func (s *Searcher) probeSurviving() float64 {
	if s.probe == nil {
		return 1
	}
	b, surviving := s.probe.blocks[0], 0
	s.advanceApproximation(s.probe.blocks)
	s.threads[0].boundTile(b, &s.approx)
	for _, bound := range b.bounds[:b.live] {
		if bound <= s.round.limit() {
			surviving++
		}
	}
	return float64(surviving) / float64(b.live)
}

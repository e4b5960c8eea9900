package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// fallback decides between the finest coded form and the sorted one by the ski-rental rule: it changes form once the
// other would have saved what it costs to prepare. The choice affects speed only.
type fallback struct {
	// These are seconds for one feature. The first three are from a trial, and the others from the latest coded round.
	sortTime, scanTime, refineTime float64
	boundTime, survivorTime        float64

	regret float64 // the seconds that the other form would have saved
	// next is the form to change to at the next chance, if that is due.
	next form
	due  bool
}

// trySorted measures the sorted form on some features.
func (s *Searcher) trySorted(features []int32) {
	t, f, count := s.threads[0], &s.fallback, float64(len(features))
	b := &block{features: features, bounds: make([]float32, simd.Lanes)}
	b.memory = make([]byte, simd.OrdersBytes(s.store.examples))
	timed := func(step func()) float64 {
		since := s.round.clock()
		step()
		return s.round.clock() - since
	}
	f.sortTime, f.scanTime = timed(func() { t.sortBlock(b) })/count, timed(func() { t.scanBlock(b) })/simd.Lanes
	f.refineTime = timed(func() { t.refine(int(features[0])) })
}

func (s *Searcher) budgetFor(f form, features int) int64 {
	if f == sorted {
		return max(0, s.opts.Memory-s.finestFor(features).bytesFor(s.store.examples, probeSize(features)))
	}
	return s.opts.Memory
}

// reconsiderForm follows a round's first search, and decides whether another form would be faster.
func (s *Searcher) reconsiderForm(features int, spent roundCost) {
	st, f := s.store, &s.fallback
	if f.due || s.opts.Method != Auto || st.examples < fewExamples || len(st.wanted) == 0 {
		return
	}
	coded, count := s.finestFor(features), float64(features)
	switch {
	case st.form == sorted:
		other := count * (f.boundTime + s.probeSurviving()*f.survivorTime)
		f.regret = max(0, f.regret+spent.bounding+spent.refining-other)
		f.next, f.due = coded, f.regret > 2*count*max(s.resolution.codingTime(), f.scanTime)
	case st.form < coded:
		if s.isOneOfMany() {
			spent.bounding *= 2 // Its survivors are a noisy sample, and slower bounds would hold up all the others.
		}
		more := s.resolution.morePlanes(features, spent)
		f.next, f.due = min(coded, st.form+form(more)), more > 0
	case st.form > coded && len(st.unprepared) > 0:
		f.next, f.due = coded, true
	default:
		s.considerSorted(features, spent)
	}
}

func (s *Searcher) considerSorted(features int, spent roundCost) {
	st, f, count := s.store, &s.fallback, float64(features)
	room := float64(s.budgetFor(sorted, features)) / float64(sorted.bytesFor(st.examples, features))
	// The best feature is searched in either form, and a few more may survive by chance.
	if room < 1 || spent.survivors <= 1+max(features/32, 2) {
		f.regret = max(0, f.regret-count*f.scanTime)
		return
	}
	if f.scanTime == 0 {
		s.trySorted(st.asked[:min(len(st.asked), simd.Lanes)])
	}
	f.boundTime, f.survivorTime = spent.bounding/count, spent.refining/float64(spent.survivors)
	scanning := count * f.scanTime
	if s.round.Loss == simd.Error && room > 1.25 {
		scanning /= 2 // Anchors spare the rest.
	}
	f.regret = max(0, f.regret+spent.bounding+spent.refining-scanning)
	f.next, f.due = sorted, f.regret > count*f.sortTime/2
}

// probeSize keeps the probe's cost well below that of the scan.
func probeSize(features int) int {
	if features < 2*simd.TileWidth {
		return min(features, simd.StripWidth)
	}
	return simd.TileWidth
}

// settleForm changes the form at the start of a round, if that is due.
func (s *Searcher) settleForm() {
	if s.fallback.due && !s.searched {
		s.changeForm(s.fallback.next)
	}
}

// changeForm drops all that is prepared.
func (s *Searcher) changeForm(next form) {
	old, features := s.store, len(s.store.asked)
	// The source may no longer have the values of a feature that was released.
	old.asked = slices.DeleteFunc(old.asked, func(feature int32) bool {
		_, placed := old.places[feature]
		return !placed
	})
	s.store = newStore(next, old.examples, s.budgetFor(next, features))
	s.fallback.due, s.fallback.regret, s.recoding.survivors = false, 0, 0
	s.resolution.restart()
	if old.clear(); s.probe != nil {
		s.probe.clear()
	}
	if s.anchors != nil {
		s.anchors.store.clear()
	}
	if s.probe, s.anchors = nil, nil; s.overflow != nil {
		s.store.spare -= s.overflow.bytes
	}
	if next != sorted && s.opts.Planes != nil {
		*s.opts.Planes = next.planes()
	}
	if next != sorted || len(old.asked) == 0 {
		return
	}
	sample := make([]int32, probeSize(len(old.asked)))
	for i := range sample {
		sample[i] = old.asked[i*len(old.asked)/len(sample)]
	}
	probe := newStore(s.finestFor(features), old.examples, s.opts.Memory)
	if b := probe.add(sample); b != nil {
		s.fill(probe, probe.blocks)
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

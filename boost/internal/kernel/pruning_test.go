package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// This is the only file of tests that looks inside a Searcher.

func formOf(s *Searcher) form { return s.store.form }

// checkBounds holds the bounds of the features just searched against their true least losses.
func (h *harness) checkBounds(s *Searcher, searched []int32, least []float64) error {
	if s.store == nil {
		return nil
	}
	for _, feature := range searched {
		if at, found := s.store.places[feature]; found {
			h.bounded[formOf(s)]++
			bound := float64(s.store.blocks[at.block()].bounds[at.index()])
			if !(bound >= 0 && bound <= least[feature]*(1+simd.Tolerance)) {
				return fmt.Errorf("feature %d in form %d has the bound %v, but a cut with the loss %v",
					feature, formOf(s), bound, least[feature])
			}
		}
	}
	return nil
}

// keepForms makes the searchers forget their reasons to change form.
func (h *harness) keepForms() {
	for _, s := range h.searchers {
		s.fallback = fallback{}
	}
}

// The approximation takes its step for a round's first chunk. A later chunk may be new, or have missed steps.
func TestTilesThatJoinARoundLate(t *testing.T) {
	eachLoss(t, "late", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 131, 30+simd.TileWidth, 1, false)
		h, weights := newHarness(t, d, pruningOptions(loss)...), d.arbitrary(random, 0)
		for _, step := range "-++-+r+" {
			h.keepForms()
			chunks := [][]int32{d.all[:30], d.all[30:]}
			switch step {
			case '-':
				chunks = chunks[:1]
			case 'r':
				for _, s := range h.searchers {
					s.Release(chunks[1])
				}
			}
			weights = d.boosted(weights, h.round(weights, chunks...))
		}
		if h.bounded[coded] < 5*simd.TileWidth {
			t.Errorf("only %v bounds were checked, by form", h.bounded)
		}
	})
}

func TestBoundsHoldOverLongRuns(t *testing.T) {
	for _, changes := range []string{"boosting", "creeping", "arbitrary"} {
		eachLoss(t, changes, func(t *testing.T, loss simd.Loss, random *rand.Rand) {
			d := newTable(random, 401, 70, 0.7, true)
			h, weights, rounds := newHarness(t, d, pruningOptions(loss)...), d.arbitrary(random, 0), effort(400)
			for round := range rounds {
				h.keepForms()
				best := h.round(weights, d.all)
				switch {
				case changes == "creeping": // each step is too small for the approximation to correct
					next := make([]float64, len(weights))
					for i, w := range weights {
						next[i] = float64(w) * math.Exp(0.004*max(-2, min(2, float64(d.columns[0][i]))))
					}
					weights = scaled(next)
				case changes == "arbitrary" && round%2 == 0:
					weights = d.arbitrary(random, random.IntN(weightKinds))
				default:
					weights = d.boosted(weights, best)
				}
			}
			if min(h.bounded[coded], h.bounded[fine], h.bounded[sorted]) < rounds*d.Features() {
				t.Errorf("only %v bounds were checked, by form", h.bounded)
			}
		})
	}
}

func TestFallsBackOnRandomLabelsAndReturns(t *testing.T) {
	eachLoss(t, "fallback", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 3001, 64, 1.5, false)
		h := newHarness(t, d, pruningOptions(loss)[0])
		s := h.searchers[0]
		runUntil := func(want form, kind int) {
			t.Helper()
			for start := h.rounds; h.rounds == start || formOf(s) != want; h.round(d.arbitrary(random, kind), d.all) {
				if h.rounds > start+60 {
					t.Fatalf("still not in form %d after round %d", want, h.rounds)
				}
			}
		}
		const trueLabels, randomLabels = 1, 7
		for range 1 + effort(1) {
			runUntil(sorted, randomLabels)
			runUntil(coded, trueLabels)
			before := s.Survivors()
			h.round(d.arbitrary(random, trueLabels), d.all)
			if survivors := s.Survivors() - before; survivors < 1 || survivors > d.Features()/4 {
				t.Errorf("%d of %d features survived clear labels", survivors, d.Features())
			}
		}
	})
}

func TestBoundsHoldWhenTilesWithGapsAreCodedAgain(t *testing.T) {
	eachLoss(t, "recode", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 401, 70, 0.7, true)
		h, weights := newHarness(t, d, pruningOptions(loss)[0]), d.arbitrary(random, 0)
		s := h.searchers[0]
		weights = d.boosted(weights, h.round(weights, d.all))
		s.Release(d.all[:5])
		for range 3 {
			h.keepForms()
			s.recoding = recodeSchedule{rounds: firstRecoding - 1, survivors: 1 << 20}
			weights = d.boosted(weights, h.round(weights, d.all[5:]))
			weights = d.boosted(weights, h.round(weights, d.all[5:]))
			if s.recoding.survivors >= 1<<20 || formOf(s) != coded {
				t.Fatalf("not coded again, or in form %d", formOf(s))
			}
		}
	})
}

func TestWorkersWithNoisyCountsRecodeAlike(t *testing.T) {
	const features = 512
	due := func(survivors int, amongMany bool) bool {
		schedule := recodeSchedule{rounds: firstRecoding - 1, survivors: survivors}
		return schedule.due(features, amongMany)
	}
	if !due(features/4-30, true) || due(features/4-30, false) || due(10, true) {
		t.Error("only a worker among many should recode just below the threshold, and none far below it")
	}
}

func TestChangingFormLeavesReleasedFeaturesAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := newTable(random, 401, 40, 1, false)
	source := &releasing{table: d, t: t}
	s := NewSearcher(source, Options{Threads: 1, Memory: 1 << 30})
	s.SetWeights(d.arbitrary(random, 0))
	s.Search(d.all)
	source.released = 20
	s.Release(d.all[:source.released])
	s.fallback.due, s.fallback.budget = true, 1<<30
	s.SetWeights(d.arbitrary(random, 1))
	if s.Search(d.all[source.released:]); formOf(s) != sorted || s.probe == nil {
		t.Error("the form has not changed, or has no probe")
	}
}

// releasing is a source that no longer has its first features.
type releasing struct {
	*table
	t        *testing.T
	released int
}

func (r *releasing) Values(feature int, dst []float32) {
	if r.table.Values(feature, dst); feature < r.released {
		r.t.Errorf("feature %d is read after its release", feature)
	}
}

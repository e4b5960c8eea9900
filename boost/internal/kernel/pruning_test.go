package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// These tests look inside a Searcher.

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
		s.fallback.due, s.fallback.regret = false, 0
		s.resolution.restart()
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
		if h.bounded[coarsest] < 5*simd.TileWidth {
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
			if min(h.bounded[coarsest], h.bounded[finest], h.bounded[sorted]) < rounds*d.Features() {
				t.Errorf("only %v bounds were checked, by form", h.bounded)
			}
		})
	}
}

// toForm makes the searchers change form in the next round.
func (h *harness) toForm(f form) {
	for _, s := range h.searchers {
		s.fallback.due, s.fallback.next = true, f
	}
}

// autoOptions has the method Auto on each instruction set.
func autoOptions(loss simd.Loss) []Options { return pruningOptions(loss)[:len(simd.Available())] }

// Weak features leave enough survivors to be screened, and there are enough features to be coded span by span.
func TestCombinedFeaturesInEveryForm(t *testing.T) {
	eachLoss(t, "combined", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newCombined(random, 2*span+77, simd.TileWidth+41, 0.1)
		h, weights := newHarness(t, d, autoOptions(loss)...), d.arbitrary(random, 0)
		for i, f := range []form{coarsest, finest, coarsest + 1, sorted, coarsest}[:min(5, 2+effort(3))] {
			h.toForm(f)
			for _, s := range h.searchers {
				s.SetWeights(weights)
				s.Prepare(d.all[:20*i])
			}
			for round := range 3 {
				h.keepForms()
				if weights = d.boosted(weights, h.round(weights, d.all)); round == 1 {
					weights = d.arbitrary(random, random.IntN(weightKinds))
				}
			}
			if weights = d.arbitrary(random, 1); h.bounded[f] == 0 {
				t.Errorf("no bound of form %d was checked", f)
			}
		}
		if h.searchers[0].threads[0].screening == nil {
			t.Error("nothing was screened")
		}
	})
}

// The features that do not fit take turns in spare tiles, which keep their bins for some rounds.
func TestOverflowAgreesWithBruteForce(t *testing.T) {
	eachLoss(t, "overflow", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newCombined(random, 200, 400+effort(5000), 0.5)
		options, whole := autoOptions(loss), coarsest.bytesFor(d.Examples(), d.Features())
		for i := range options {
			options[i].Memory = whole * int64(9-3*i) / 10
		}
		h, weights := newHarness(t, d, options...), d.arbitrary(random, 0)
		for round := range 2 + effort(binsRounds) {
			weights = d.boosted(weights, h.round(weights, d.all[round/10:]))
		}
		for _, s := range h.searchers {
			if s.store.spare < 0 || s.overflow == nil || len(s.overflow.bins) == 0 && !testing.Short() {
				t.Errorf("%+v: the budget is not kept, or the overflow is not used", s.opts)
			}
		}
	})
}

func TestAnchorsOfAnyAgeGiveBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := newTable(random, 333, 30+effort(simd.TileWidth), 0.2, true)
	h, weights := newHarness(t, d, autoOptions(simd.Error)...), d.arbitrary(random, 0)
	h.toForm(sorted)
	s, uses := h.searchers[0], 0
	for round := range 20 + effort(60) {
		// With these times, an anchor is renewed only after a vast change, or when the test wants.
		for _, s := range h.searchers {
			if s.fallback.scanTime = 1e6; round%16 == 15 {
				s.fallback.scanTime = 0
			}
			s.Release(d.all[round%20:][:round%7*3])
		}
		best := h.round(weights, d.all[round%3*5:], d.all[:round%3*5])
		if h.keepForms(); s.anchors.approx.step > uses {
			uses++
		}
		if weights = d.boosted(weights, best); round%9 == 8 {
			weights = d.arbitrary(random, random.IntN(weightKinds))
		}
	}
	if uses < h.rounds/3 || s.anchors.number < 2 {
		t.Errorf("%d anchors were used in %d of %d rounds", s.anchors.number, uses, h.rounds)
	}
}

// The times are given, so the choices do not depend on the machine.
func TestTheFormFollowsTheCosts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := newTable(random, 2100, 64, 1.5, false)
	opts := Options{ISA: simd.Available()[0], Memory: ample, Share: d.Features(), Planes: new(simd.Planes)}
	h := newHarness(t, d, opts)
	s := h.searchers[0]
	after := func(rounds int, spent roundCost) form {
		h.keepForms()
		h.round(d.arbitrary(random, 1), d.all)
		h.keepForms()
		s.resolution = resolution{codingSeconds: 1, codedFeatures: 1}
		s.fallback = fallback{sortTime: 10, scanTime: 1, boundTime: 0.1, survivorTime: 1}
		for range rounds {
			s.reconsiderForm(d.Features(), spent)
		}
		h.round(d.arbitrary(random, 1), d.all)
		return formOf(s)
	}
	cheap, dear, hopeless := roundCost{2, 5, 2}, roundCost{10, 5, 15}, roundCost{60, 20, 120}
	for i, step := range []struct {
		rounds int
		spent  roundCost
		want   form
	}{
		{100, cheap, coarsest}, {5, dear, coarsest}, {20, dear, coarsest + 1}, {1, hopeless, finest},
		{100, dear, finest}, {1, hopeless, finest}, {5, hopeless, sorted}, {5, roundCost{1, 64, 1}, finest},
	} {
		if got := after(step.rounds, step.spent); got != step.want {
			t.Fatalf("step %d ends in form %d, want %d", i+1, got, step.want)
		}
	}
	if formOf(NewSearcher(d, opts)) != finest {
		t.Error("a later searcher does not start where this one has ended")
	}
	if opts.Memory = coarsest.bytesFor(d.Examples(), d.Features()); formOf(NewSearcher(d, opts)) != coarsest {
		t.Error("a searcher starts in a form for which it has no room")
	}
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
			h.keepForms()
			weights = d.boosted(weights, h.round(weights, d.all[5:]))
			if s.recoding.survivors >= 1<<20 || formOf(s) != coarsest {
				t.Fatalf("not coded again, or in form %d", formOf(s))
			}
		}
	})
}

func TestWorkersWithNoisyCountsRecodeAlike(t *testing.T) {
	const features = 512
	due := func(survivors float64, amongMany bool) bool {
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
	s.fallback.due, s.fallback.next = true, sorted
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

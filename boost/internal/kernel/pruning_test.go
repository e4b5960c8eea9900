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
func (p *panel) checkBounds(s *Searcher, searched []int32, least []float64) error {
	if s.store == nil {
		return nil
	}
	for _, feature := range searched {
		if at := s.store.places[feature]; at != 0 {
			p.bounded[formOf(s)]++
			if bound := float64(s.store.blocks[at.block()].bounds[at.slot()]); !(bound >= 0 && bound <= least[feature]*(1+simd.Tolerance)) {
				return fmt.Errorf("feature %d in form %d has the bound %v, but a cut with the loss %v", feature, formOf(s), bound, least[feature])
			}
		}
	}
	return nil
}

// keepForms makes the searchers forget their reasons to change form.
func (p *panel) keepForms() {
	for _, s := range p.searchers {
		s.fallback = fallback{}
	}
}

// The ledger takes its step for a round's first chunk. A later chunk may be new, or have missed steps.
func TestTilesThatJoinARoundLate(t *testing.T) {
	eachLoss(t, "late", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 131, 30+simd.TileWidth, 1, false)
		p, weights := newPanel(t, d, fastWays(loss)...), d.arbitrary(random, 0)
		for _, step := range "-++-+r+" {
			p.keepForms()
			chunks := [][]int32{d.all[:30], d.all[30:]}
			switch step {
			case '-':
				chunks = chunks[:1]
			case 'r':
				for _, s := range p.searchers {
					s.Release(chunks[1])
				}
			}
			weights = d.boosted(weights, p.round(weights, chunks...))
		}
		if p.bounded[coded] < 5*simd.TileWidth {
			t.Errorf("only %v bounds were checked, by form", p.bounded)
		}
	})
}

func TestBoundsHoldOverLongRuns(t *testing.T) {
	for _, changes := range []string{"boosting", "creeping", "arbitrary"} {
		eachLoss(t, changes, func(t *testing.T, loss simd.Loss, random *rand.Rand) {
			d := newTable(random, 401, 70, 0.7, true)
			p, weights, rounds := newPanel(t, d, fastWays(loss)...), d.arbitrary(random, 0), effort(400)
			for round := range rounds {
				p.keepForms()
				best := p.round(weights, d.all)
				switch {
				case changes == "creeping": // each step is too small for the ledger to book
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
			if min(p.bounded[coded], p.bounded[fine], p.bounded[sorted]) < rounds*d.Features() {
				t.Errorf("only %v bounds were checked, by form", p.bounded)
			}
		})
	}
}

func TestFallsBackOnRandomLabelsAndReturns(t *testing.T) {
	eachLoss(t, "fallback", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 3001, 64, 1.5, false)
		p := newPanel(t, d, fastWays(loss)[0])
		s := p.searchers[0]
		runUntil := func(want form, kind int) {
			t.Helper()
			for start := p.rounds; p.rounds == start || formOf(s) != want; p.round(d.arbitrary(random, kind), d.all) {
				if p.rounds > start+60 {
					t.Fatalf("still not in form %d after round %d", want, p.rounds)
				}
			}
		}
		const trueLabels, randomLabels = 1, 7
		for range 1 + effort(1) {
			runUntil(sorted, randomLabels)
			runUntil(coded, trueLabels)
			before := s.Survivors()
			p.round(d.arbitrary(random, trueLabels), d.all)
			if survivors := s.Survivors() - before; survivors < 1 || survivors > d.Features()/4 {
				t.Errorf("%d of %d features survived clear labels", survivors, d.Features())
			}
		}
	})
}

func TestBoundsHoldWhenTilesWithGapsAreCodedAgain(t *testing.T) {
	eachLoss(t, "recode", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 401, 70, 0.7, true)
		p, weights := newPanel(t, d, fastWays(loss)[0]), d.arbitrary(random, 0)
		s := p.searchers[0]
		weights = d.boosted(weights, p.round(weights, d.all))
		s.Release(d.all[:5])
		for range 3 {
			p.keepForms()
			s.staleness = staleness{rounds: firstRecoding - 1, survivors: 1 << 20}
			weights = d.boosted(weights, p.round(weights, d.all[5:]))
			weights = d.boosted(weights, p.round(weights, d.all[5:]))
			if s.staleness.survivors >= 1<<20 || formOf(s) != coded {
				t.Fatalf("not coded again, or in form %d", formOf(s))
			}
		}
	})
}

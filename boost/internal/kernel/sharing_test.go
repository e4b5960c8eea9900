package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// Workers take turns and hear the earlier ones' offers at random times. Between them they find the best cut.
func TestSharedBoundsLoseNoWinnerAndNoTie(t *testing.T) {
	eachLoss(t, "sharing", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		const workers = 5
		d := newTable(random, 203, 200, 1, true)
		for _, opts := range append(pruningOptions(loss), Options{Loss: loss}, Options{Loss: loss, Method: Reference}) {
			opts.Ties = true
			var objective Objective
			var shared Tally
			var searchers []*Searcher
			offers, beaten := 0, 0
			for range workers {
				s := NewSearcher(d, opts)
				s.ShareBounds(func(own Cut, offer bool) (Tally, bool) {
					if offer {
						if offers++; objective.Compare(own.Below, shared) < 0 {
							shared = own.Below
						}
					}
					return shared, offers > 0 && random.IntN(3) > 0
				})
				searchers = append(searchers, s)
			}
			alone, weights := NewSearcher(d, opts), d.arbitrary(random, 0)
			for range 8 {
				alone.SetWeights(weights)
				want := d.answerOf(alone.Search(d.all))
				_, wantTies := alone.Ties()
				objective, shared = alone.round.Objective, Tally{}
				best, ties := Constant, []int(nil)
				for _, i := range random.Perm(workers) {
					s, before := searchers[i], offers
					s.SetWeights(weights)
					cut := s.Search(d.all[i*len(d.all)/workers : (i+1)*len(d.all)/workers])
					if offers == before {
						t.Fatalf("%+v: a search made no offer", opts)
					}
					if s.Beaten() {
						beaten++
					} else if _, tied := s.Ties(); objective.Compare(cut.Below, want.Below) == 0 {
						if ties = append(ties, tied...); objective.Better(cut, best) {
							best = cut
						}
					}
				}
				slices.Sort(ties)
				if slices.Sort(wantTies); d.answerOf(best) != want || !slices.Equal(ties, wantTies) {
					t.Fatalf("%+v: found %+v with ties %v, want %+v with %v", opts, best, ties, want, wantTies)
				}
				weights = d.boosted(weights, want)
			}
			if beaten == 0 {
				t.Errorf("%+v: no worker was ever beaten", opts)
			}
		}
	})
}

package bytepool

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/passes"
)

func TestBestAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 60 {
		b := &Bank{Features: 1 + random.IntN(40), Share: 1 + trial%4}
		var weights []int32
		for _, examples := range []int{1 + random.IntN(70), 0, random.IntN(70)} {
			block := make([]uint8, examples*b.Features)
			for i := range block {
				block[i] = uint8(random.IntN(256) / (1 + trial%3*100) * (1 + trial%3*100))
			}
			for b.Blocks = append(b.Blocks, block); examples > 0; examples-- {
				weights = append(weights, (random.Int32N(3)-1)*(1+random.Int32N(1<<(trial%23))))
			}
		}
		objective := kernel.Objective{Loss: simd.Loss(trial % 3)}
		for _, w := range weights {
			objective.Total.Add(w)
		}
		valuesOf := func(feature int) []uint8 {
			return slices.Concat(b.column(0, feature), b.column(2, feature))
		}
		s := b.NewSearcher(kernel.Options{Loss: objective.Loss, Threads: 1 + trial%2}).(*Searcher)
		s.Offer(uint64(trial))
		want, candidates := cut{candidate: -1}, []int32(nil)
		for candidate := range s.Len() {
			candidates = append(candidates, int32(candidate))
			for threshold, values := 0, valuesOf(s.featureOf(candidate)); threshold < 256; threshold++ {
				var below kernel.Tally
				for i, value := range values {
					if int(value) < threshold {
						below.Add(weights[i])
					}
				}
				if objective.Compare(below, want.below) < 0 {
					want = cut{candidate: candidate, below: below}
				}
			}
		}
		random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
		got, sides := s.Best(1, weights, candidates), passes.NewBits(len(weights))
		if got.Candidate != want.candidate || got.Below != want.below {
			t.Fatalf("trial %d: found %+v, want %+v", trial, got, want)
		}
		if got.Candidate < 0 {
			continue
		}
		stump, err := b.Stump(got), s.Divide(got, sides)
		for i, value := range valuesOf(stump.Index) {
			if err != nil || (sides.At(i) == 1) != (float64(value) < stump.Threshold) {
				t.Fatalf("trial %d: the value %d is on the wrong side of %v: %v", trial, value, stump.Threshold, err)
			}
		}
	}
}

func TestEveryFeatureIsOffered(t *testing.T) {
	s := (&Bank{Features: 21, Share: 8}).NewSearcher(kernel.Options{}).(*Searcher)
	offered := map[int]bool{}
	for tree := range uint64(200) {
		s.Offer(tree)
		for candidate := range s.Len() {
			offered[s.featureOf(candidate)] = true
		}
	}
	if len(offered) != 21 || !offered[20] {
		t.Errorf("these were offered: %v", offered)
	}
}

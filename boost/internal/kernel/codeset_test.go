package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

type codeColumns [][]uint8

func (c codeColumns) Examples() int                  { return len(c[0]) }
func (c codeColumns) Features() int                  { return len(c) }
func (c codeColumns) Codes(feature int, dst []uint8) { copy(dst, c[feature]) }

func randomHistogram(random *rand.Rand, codes int) (h histogram, total Tally) {
	most := []int32{3, 1000, Unit / 2 / int32(codes)}[random.IntN(3)]
	for _, code := range random.Perm(Codes)[:codes] {
		for class := range h {
			h[class][code] = random.Int32N(most) * min(1, random.Int32N(4))
		}
		total = total.Plus(h.tally(uint8(code)))
	}
	return h, total
}

func TestTheBestSetBeatsEverySubset(t *testing.T) {
	eachLoss(t, "sets", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		for range effort(300) {
			h, total := randomHistogram(random, 1+random.IntN(8))
			o, subsets, inside := Objective{loss, total}, []Tally{{}}, Tally{}
			best := o.bestSet(0, &h)
			for code := range Codes {
				own := h.tally(uint8(code))
				if best.Set.Has(uint8(code)) {
					inside = inside.Plus(own)
				}
				for i := len(subsets) - 1; i >= 0 && own != (Tally{}); i-- {
					subsets = append(subsets, subsets[i].Plus(own))
				}
			}
			for _, subset := range subsets {
				if inside != best.Below || exactOrder(loss, total, subset, inside) < 0 {
					t.Fatalf("of %v the set holds %v and claims %v, but another holds %v",
						total, inside, best.Below, subset)
				}
			}
		}
	})
}

func TestNoSetBeatsItsBound(t *testing.T) {
	eachLoss(t, "set bounds", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		for range effort(2000) {
			h, total := randomHistogram(random, 1+random.IntN(Codes))
			o := Objective{loss, total}
			if bound, limit := o.boundSets(&h), o.limit(o.bestSet(0, &h).Below); !(bound <= limit) {
				t.Fatalf("the bound is %v, but a set has the loss %v", bound, limit)
			}
		}
	})
}

func TestSetSearchersAgree(t *testing.T) {
	eachLoss(t, "set searchers", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 301, 23, 0.7, false)
		columns := make(codeColumns, d.Features())
		for feature := range columns {
			for _, value := range d.columns[feature%20] { // so that some features tie
				columns[feature] = append(columns[feature], uint8(int(value*float32(1+feature%20))))
			}
		}
		plain := NewSetSearcher(columns, Options{Loss: loss, Method: Reference})
		fast := NewSetSearcher(columns, Options{Loss: loss, Threads: 3, Memory: 3000})
		for round := range 40 {
			weights, split := d.arbitrary(random, round%weightKinds), random.IntN(len(d.all))
			plain.SetWeights(weights)
			fast.SetWeights(weights)
			fast.Release(d.all[:round%7])
			fast.Search(d.all[split:])
			if got, want := fast.Search(d.all[:split]), plain.Search(d.all); got != want {
				t.Fatalf("round %d: got %+v, want %+v", round, got, want)
			}
		}
		if fast.Survivors() >= plain.Survivors() {
			t.Error("nothing was pruned")
		}
	})
}

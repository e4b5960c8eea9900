package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEstimateIsWithinTolerance(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	draw := func() float64 { return float64(random.Int32N(1<<28) >> random.IntN(30)) }
	for range 50000 {
		a, b, c, d := draw(), draw(), draw(), draw()
		for loss, want := range [...]float64{
			Error: min(a+d, b+c), Squared: a*b/max(a+b, 1) + c*d/max(c+d, 1), Root: math.Sqrt(a*b) + math.Sqrt(c*d),
		} {
			got := float64(Loss(loss).Estimate(float32(a), float32(b), float32(c), float32(d)))
			if !(math.Abs(got-want) <= Tolerance/2*want) {
				t.Fatalf("loss %d of %v %v | %v %v is %v, want %v", loss, a, b, c, d, got, want)
			}
		}
	}
}

func TestScanFindsTheLeastEstimate(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for _, n := range []int{1, 2, 3, 15, 17, 33, 127, 1001, 1 << 16, 1<<16 + 1} {
			if testing.Short() && n == 1<<16 {
				continue
			}
			weights := signedWeights(t, random, n, 0)
			var totals [2]int32
			for _, w := range weights {
				totals[0], totals[1] = totals[0]+max(w, 0), totals[1]+max(-w, 0)
			}
			orders := NewOrders(n, guarded[byte](t, OrdersBytes(n), 0xa5))
			var want [3][Lanes]float32
			for lane := range Lanes {
				words, key := make([]uint64, n), uint64(0)
				var pos, neg int32
				for rank, example := range random.Perm(n) {
					// Lane 0 has no ties, and the last lanes have little else.
					if rank == 0 || random.IntN(1<<lane) == 0 {
						key++
						for _, loss := range losses {
							e := loss.Estimate(float32(pos), float32(neg),
								float32(totals[0]-pos), float32(totals[1]-neg))
							if loss == Error { // summed in integers, and rounded once
								e = float32(min(pos+totals[1]-neg, neg+totals[0]-pos))
							}
							if rank == 0 || e < want[loss][lane] {
								want[loss][lane] = e
							}
						}
					}
					words[rank] = key<<32 | uint64(example)
					pos, neg = pos+max(weights[example], 0), neg+max(-weights[example], 0)
				}
				orders.Set(lane, words)
			}
			for _, loss := range losses {
				got := (*[Lanes]float32)(guarded[float32](t, Lanes, -7))
				if isa.Scan(got, loss, orders, weights, totals); *got != want[loss] {
					t.Errorf("%d examples, loss %d: got %v, want %v", n, loss, *got, want[loss])
				}
			}
		}
	})
}

func TestBoundsAreTheLeastOfBinBounds(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for trial := range 30 {
			var slack Slack
			sums := make([]Sums, 1+trial)
			skip := make([]uint32, len(sums)*Lanes)
			for class := range 2 {
				total := float32(random.IntN(1<<29) >> (trial * class))
				slack.Total[class] = total
				slack.Over[class], slack.Under[class] = total*random.Float32()/50, total*random.Float32()/50
				for slot := range skip {
					skip[slot] = random.Uint32() & 0x55550000
					left := 1.05 * total // sums may stray past both ends
					for bin := range Bins - 1 {
						left -= total * random.Float32() / 7
						sums[slot/Lanes][class][bin][slot%Lanes] = left
					}
				}
			}
			for _, loss := range losses {
				got := guarded[float32](t, len(skip), -7)
				isa.Bounds(got, loss, sums, skip, &slack)
				for slot, bound := range got {
					if bins := BinBounds(loss, sums, skip[slot], slot, &slack); bound != slices.Min(bins[:]) {
						t.Fatalf("loss %d, slot %d: got %v, want the least of %v", loss, slot, bound, bins)
					}
				}
			}
		}
	})
}

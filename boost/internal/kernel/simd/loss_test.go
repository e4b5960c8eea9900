package simd

import (
	"fmt"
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

func TestBoundsAreThoseOfTheTwin(t *testing.T) {
	eachSize(t, func(t *testing.T, isa ISA, planes int, random *rand.Rand) {
		for trial, parts := 0, Planes(planes).Parts(); trial < 30; trial += 3 {
			var slack Slack
			slots := (1 + trial) * Lanes
			sums, skip := make([]Sums, (1+trial)*parts), make([]Vector, (1+trial)*parts)
			for class := range 2 {
				total := float32(random.IntN(1<<29) >> (trial * class))
				slack.Total[class] = total
				slack.Over[class], slack.Under[class] = total*random.Float32()/50, total*random.Float32()/50
				for slot := range slots {
					left := 1.05 * total // sums may stray past both ends
					for bin := range 1<<planes - 1 {
						left -= total * random.Float32() / float32(7*parts)
						sums[slot/Lanes*parts+bin/Bins][class][bin%Bins][slot%Lanes] = left
						skip[slot/Lanes*parts+bin/Bins][slot%Lanes] = random.Uint32() & 0x55555555
					}
				}
			}
			for _, loss := range losses {
				got, byBin := guarded[float32](t, slots, -7), &guarded(t, 1, BinBounds{{7}})[0]
				want, wantByBin := make([]float32, slots), new(BinBounds)
				isa.Bounds(got, byBin, loss, sums, skip, &slack)
				Go.Bounds(want, wantByBin, loss, sums, skip, &slack)
				if !slices.Equal(got, want) || fmt.Sprint(byBin) != fmt.Sprint(wantByBin) { // Some are not numbers.
					t.Fatalf("loss %d, %d planes: got %v, want %v", loss, planes, got, want)
				}
			}
		}
	})
}

func TestScreenSumsTheWeightAfterEachBin(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for _, n := range []int{1, 17, 128, 129, ScreenBatch, 3*ScreenBatch + 5} {
			var screener Screener
			weights, batch := signedWeights(t, random, n, 0), &guarded(t, 1, Batch{Values: [ScreenBatch]float32{7}})[0]
			screener.SetWeights(weights, Slack{})
			h, want := &Histogram{Origin: -2, Scale: 10}, [2][MaxBins]float64{}
			twin := *h
			for i, w := range weights {
				values := []float32{4 * float32(random.NormFloat64()), -2, 4.2, math.MaxFloat32, -math.MaxFloat32}
				value := values[random.IntN(8)%len(values)]
				for bin := 0; bin <= InnerBins && h.Bin(value) >= float32(bin); bin++ {
					want[uint32(w)>>31][bin] += math.Abs(float64(w))
				}
				if batch.Values[i%ScreenBatch] = value; (i+1)%ScreenBatch == 0 || i+1 == n {
					isa.Screen(h, &screener, batch, i/ScreenBatch*ScreenBatch)
					Go.Screen(&twin, &screener, batch, i/ScreenBatch*ScreenBatch)
				}
			}
			if *h != twin {
				t.Fatalf("%d examples: got %v, want %v", n, *h, twin)
			}
			var sums [MaxBins / Bins]Sums
			screener.Fill(&sums, 3, h)
			for class := range want {
				for bin, weight := range want[class] {
					const rounding = 32
					over := float64(sums[bin/Bins][class][bin%Bins][3]) - weight
					if over < -rounding || over > rounding+float64(screener.Slack.Over[class]) {
						t.Fatalf("%d examples, class %d: %v too much after bin %d", n, class, over, bin)
					}
				}
			}
		}
	})
}

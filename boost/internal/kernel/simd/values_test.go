package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCombineAddsRows(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		// The spans lie on both sides of the limit for 16-bit arithmetic.
		for _, span := range []int32{1, math.MaxUint16, math.MaxUint16 + 1, 1 << 25} {
			for terms := 1; terms <= MaxTerms; terms++ {
				n := Padded(1 + random.IntN(1200))
				table := TableIn(guarded[byte](t, int(TableBytes(MaxTerms, n)), 0xa5), MaxTerms, n)
				c := Combination{Terms: terms, Least: -random.Int32N(span + 1)}
				c.Most = c.Least + span
				copy(c.Rows[:terms], random.Perm(MaxTerms))
				for k := range terms {
					c.Factors[k] = random.Int32N(9) - 4
				}
				c.Factors[0] = 1
				scale, want := table.Scales, make([]float32, n)
				for i := range n {
					sum := c.Least + [...]int32{0, span, random.Int32N(span)}[i%3]
					scale[i] = random.Float32()
					want[i] = float32(sum) * scale[i]
					for k := 1; k < terms; k++ {
						item := random.Int32N(1 << 24)
						table.Set(c.Rows[k], i, []int32{item})
						sum -= c.Factors[k] * item
					}
					table.Set(c.Rows[0], i, []int32{sum})
				}
				from := Block * random.IntN(n/Block)
				got := guarded[float32](t, n-from, -7)
				if isa.Combine(got, new(table.Locate(c)), from); !slices.Equal(got, want[from:]) {
					t.Errorf("%+v is wrong on examples %d to %d", c, from, n)
				}
			}
		}
	})
}

func TestTallyAndFilterSelectByValue(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		infinity := float32(math.Inf(1))
		levels := []float32{
			-infinity, -math.MaxFloat32, -1, float32(math.Copysign(0, -1)),
			0, math.SmallestNonzeroFloat32, 2, math.MaxFloat32, infinity,
		}
		for trial := range 400 {
			n := trial%70 + trial/350*1000
			s := Sample{guarded[float32](t, n+Lanes, -7)[:n], signedWeights(t, random, n, Lanes)}
			s.Pad()
			low, high := levels[random.IntN(len(levels))], levels[random.IntN(len(levels))]
			var want Sample
			var pos, neg int64
			for i, w := range s.Weights {
				value := levels[1+random.IntN(len(levels)-2)]
				if s.Values[i] = value; value < high {
					pos, neg = pos+int64(max(w, 0)), neg+int64(max(-w, 0))
					if value >= low {
						want = Sample{append(want.Values, value), append(want.Weights, w)}
					}
				}
			}
			if p, q := isa.Tally(s, high); p != pos || q != neg {
				t.Fatalf("%d values below %v weigh %d and %d, want %d and %d", n, high, p, q, pos, neg)
			}
			got := isa.Filter(Sample{guarded[float32](t, n+Lanes, -7), guarded[int32](t, n+Lanes, -7)}, s, low, high)
			if !slices.Equal(got.Values, want.Values) || !slices.Equal(got.Weights, want.Weights) {
				t.Fatalf("from %v to %v: kept %v, want %v", low, high, got, want)
			}
			if slices.Min(got.Values[len(got.Values):][:Lanes]) != infinity {
				t.Fatal("what was kept is not padded")
			}
			dst := Sample{guarded[float32](t, n+Lanes, -7), guarded[int32](t, n+Lanes, -7)}
			marks := guarded[uint64](t, n/64+1, 7)
			marks[n/64] = math.MaxUint64
			part, p, q := isa.Extract(dst, s, low, high, marks)
			if pos, neg := Go.Tally(s, low); p != pos || q != neg ||
				!slices.Equal(part.Values, want.Values) || !slices.Equal(part.Weights, want.Weights) {
				t.Fatalf("from %v to %v: extracted %v above %d and %d, want %v", low, high, part, p, q, want)
			}
		}
	})
}

func TestSortLanesSortsEachLane(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		rows := (*[Draws][Lanes]float32)(guarded(t, Draws, filled(-7)))
		for range 10 {
			var want [Lanes][Draws]float32
			for lane := range Lanes {
				for i := range rows {
					rows[i][lane] = float32(random.IntN(2<<lane) - 1<<lane)
					want[lane][i] = rows[i][lane]
				}
				slices.Sort(want[lane][:])
			}
			isa.SortLanes(rows)
			for i, row := range rows {
				for lane, got := range row {
					if got != want[lane][i] {
						t.Fatalf("lane %d has %v at rank %d, want %v", lane, got, i, want[lane][i])
					}
				}
			}
		}
	})
}

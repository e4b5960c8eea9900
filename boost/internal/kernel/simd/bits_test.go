package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachSize is eachISA for each number of planes.
func eachSize(t *testing.T, test func(t *testing.T, isa ISA, planes int, random *rand.Rand)) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for planes := MinPlanes; planes <= MaxPlanes; planes++ {
			test(t, isa, int(planes), random)
		}
	})
}

func TestEncodeCountsTheEdgesReached(t *testing.T) {
	eachSize(t, func(t *testing.T, isa ISA, planes int, random *rand.Rand) {
		for blocks := 1; blocks < 20; blocks++ {
			draw := func() float32 { return float32(random.IntN(planes*blocks) - blocks) }
			edges, tree := make([]float32, 1<<planes), Tree(guarded[float32](t, 1<<planes, -7))
			for bin := range edges {
				edges[bin] = draw()
			}
			edges[0] = float32(math.Inf(-1))
			slices.Sort(edges)
			for bin, edge := range edges {
				*tree.Edge(bin) = edge
			}
			stride := 1 + blocks%2*(Lanes-1)
			values, want := guarded[float32](t, blocks*Block, -7), make([]uint32, (blocks*planes-1)*stride+1)
			for i := range values {
				values[i] = draw()
				code := len(edges) - 1
				for values[i] < edges[code] {
					code--
				}
				for plane := range planes {
					want[(i/Block*planes+plane)*stride] |= uint32(code>>plane&1) << (i % Block)
				}
			}
			got := guarded[uint32](t, len(want), 7)
			if isa.Encode(got, stride, values, tree); !slices.Equal(got, want) {
				t.Fatalf("edges %v: got %x, want %x", edges, got, want)
			}
		}
	})
}

func TestTransposeSwapsBitsAndSparesOtherRows(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for _, step := range []int{1, 3, int(MaxPlanes)} {
			rows := guarded(t, 31*step+1, randomVector(random))
			for i := range rows {
				rows[i] = randomVector(random)
			}
			want := slices.Clone(rows)
			for i := range 32 {
				want[i*step] = Vector{}
				for j := range 32 {
					for lane := range Lanes {
						want[i*step][lane] |= rows[j*step][lane] >> i & 1 << j
					}
				}
			}
			if isa.Transpose(rows, step); !slices.Equal(rows, want) {
				t.Errorf("wrong with a step of %d", step)
			}
		}
	})
}

func TestCountAndFoldSumTheWeightAfterEachBin(t *testing.T) {
	eachSize(t, func(t *testing.T, isa ISA, planes int, random *rand.Rand) {
		const examples = 77
		parts := Planes(planes).Parts()
		codes := guarded(t, examples*planes, randomVector(random))
		for i := range codes {
			codes[i] = randomVector(random)
		}
		// The strip has the first slots of the tile.
		strip := guarded[uint32](t, examples*planes, 7)
		for i := range codes {
			for slot := range StripWidth {
				strip[i] |= codes[i][slot%Lanes] >> (slot / Lanes) & 1 << slot
			}
		}
		stripCounter, stripSums := &guarded(t, 1, StripCounter{})[0], guarded(t, StripWidth/Lanes*parts, Sums{})
		counters := &guarded(t, 1, Counters{})[0]
		sums := guarded(t, TileWidth/Lanes*parts, Sums{})
		want := make([]Sums, len(sums))
		for lowest := planes % 3; lowest < Levels; lowest += 3 {
			// The counts wrap around, as the top levels must.
			var after [TileWidth][MaxBins]int32
			count := func(sign int32) {
				level := min(lowest+random.IntN(8), Levels-1)
				rows := make([]uint32, RowBlock*(random.IntN(10)+Lookahead/RowBlock))
				rows = rows[:len(rows)-Lookahead]
				for i := range rows {
					example := random.IntN(examples)
					rows[i] = uint32(example * planes * RowUnits)
					for slot := range TileWidth {
						code := uint32(0)
						for plane := range planes {
							code |= codes[example*planes+plane][slot%Lanes] >> (slot / Lanes) & 1 << plane
						}
						for bin := range code {
							after[slot][bin] += sign << level
						}
					}
				}
				isa.Count(counters, level, codes, rows)
				isa.CountStrip(stripCounter, level, strip, rows)
			}
			counters.SetMinusOne(Planes(planes), lowest)
			stripCounter.SetMinusOne(Planes(planes), lowest)
			count(-1)
			counters.Invert(lowest)
			stripCounter.Invert(lowest)
			count(1)
			count(1)
			class, keep, unit := random.IntN(2), random.Float32(), float32(math.Ldexp(random.Float64(), -lowest))
			for slot := range after {
				for bin, weight := range after[slot][:1<<planes] {
					sum := &want[slot/Lanes*parts+bin/Bins][class][bin%Bins][slot%Lanes]
					*sum = float32(*sum*keep) + float32(float32(weight)*unit)
				}
			}
			if isa.Fold(sums, class, counters, keep, unit); !slices.Equal(sums, want) {
				t.Fatalf("wrong sums with the lowest bit at level %d", lowest)
			}
			isa.FoldStrip(stripSums, class, stripCounter, counters, keep, unit)
			if !slices.Equal(stripSums, want[:len(stripSums)]) {
				t.Fatalf("wrong sums of a strip with the lowest bit at level %d", lowest)
			}
		}
	})
}

package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCappedAndPackAgreeWithTheirTwins(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for n := 1; n < 70; n++ {
			weights, most := signedWeights(t, random, n, Lanes), random.Int32N(1<<30)>>random.IntN(12)
			clear(weights[n:][:Lanes])
			packed, want := guarded[uint64](t, n+Lanes, 7), make([]uint64, n+Lanes)
			isa.Pack(packed, weights)
			if Go.Pack(want, weights); !slices.Equal(packed, want) {
				t.Fatalf("packed %v as %x, want %x", weights, packed, want)
			}
			signed, mass := isa.Capped(weights, most)
			if wantSigned, wantMass := Go.Capped(weights, most); signed != wantSigned || mass != wantMass {
				t.Fatalf("%d weights: got %d and %d, want %d and %d", n, signed, mass, wantSigned, wantMass)
			}
		}
	})
}

func TestTrackAgreesWithItsTwinAndCoversItsErrors(t *testing.T) {
	eachISA(t, func(t *testing.T, isa ISA, random *rand.Rand) {
		for trial := range 40 {
			n, first := TrackBatch+Lanes*(1+trial), trial%2*TrackBatch
			got := Tracked{guarded[float32](t, n, -7), make([]int8, n), signedWeights(t, random, n, 0)}
			for i, w := range got.Weights {
				got.Approx[i], got.Classes[i] = float32(max(w, -w))*(0.5+random.Float32()), int8(w>>31)
			}
			strayed := trial%5 == 0
			if strayed {
				got.Weights[first+trial%Lanes], got.Classes[first+trial%Lanes] = 1, -1
			}
			want := Tracked{slices.Clone(got.Approx), got.Classes, got.Weights}
			keep, unit := [2]float32{2 * random.Float32(), random.Float32()}, float32(int(131)<<(trial/3))
			c, twin := &guarded(t, 1, Corrections{Count: -7})[0], new(Corrections)
			isa.Track(c, got, first, keep, unit)
			Go.Track(twin, want, first, keep, unit)
			clear(c.Rows[c.Count:])
			clear(c.Units[c.Count:])
			if *c != *twin || !slices.Equal(got.Approx, want.Approx) || c.Strayed != strayed {
				t.Fatalf("trial %d differs from the twin", trial)
			}
			var over, under [2]float64
			for i := first; i < min(first+TrackBatch, n) && !strayed; i++ {
				excess, class := float64(got.Approx[i])-math.Abs(float64(got.Weights[i])), got.Classes[i]&1
				over[class], under[class] = over[class]+max(excess, 0), under[class]-min(excess, 0)
			}
			for class := range over {
				if over[class] > c.Over[class]*(1+TrackTolerance) || under[class] > c.Under[class]*(1+TrackTolerance) {
					t.Fatalf("trial %d: the errors %v and %v exceed %v and %v", trial, over, under, c.Over, c.Under)
				}
			}
		}
	})
}

package haarpool

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
)

func tiltedPixelSum(f haar.Feature, pixels []uint8, width int) (sum int) {
	for _, r := range f {
		for at, pixel := range pixels {
			p, q := at%width, at/width
			along, across := p+q-r[0]-r[1], q-p-r[1]+r[0]
			if -1 <= along && along <= 2*r[2]-2 && 1 <= across && across <= 2*r[3] {
				sum += r[4] * int(pixel)
			}
		}
	}
	return sum
}

func TestEveryFeatureOfTheLargestSet(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, window := range [][2]int{{7, 11}, {12, 6}, {3, 4}} {
		white := slices.Repeat([]uint8{255}, window[0]*window[1])
		images := haar.Images{Width: window[0], Height: window[1], Pixels: white}
		for range 4 * len(images.Pixels) {
			images.Pixels = append(images.Pixels, uint8(random.IntN(256)))
		}
		pool, seen := newPool(t, "all", images.Width, images.Height), map[string]bool{}
		for _, isa := range simd.Available() {
			bank, _ := NewBank(pool, images, haar.None, isa, search.Private)
			values, w := make([]float32, simd.Padded(images.Len())), NewWindow(images.Width, images.Height, haar.None)
			for feature := range pool.Len() {
				f, sum, check := pool.Append(nil, feature), pixelSum, haar.Feature.Check
				if pool.Tilted(feature) {
					sum, check = tiltedPixelSum, haar.Feature.CheckTilted
				}
				if err := check(f, images.Width, images.Height); err != nil {
					t.Fatal(err)
				}
				seen[fmt.Sprint(f, pool.Tilted(feature))] = true
				bank.Values(feature, values)
				for i := range images.Len() {
					w.Load(images.At(i))
					got := w.Value(f, pool.Tilted(feature))
					if want := float32(sum(f, images.At(i), images.Width)); values[i] != want || got != want {
						t.Fatalf("%v, %v, tilted %v: %v and %v, want %v",
							isa, f, pool.Tilted(feature), values[i], got, want)
					}
				}
			}
		}
		if len(seen) != pool.Len() {
			t.Errorf("%v: only %d of %d features are distinct", window, len(seen), pool.Len())
		}
	}
}

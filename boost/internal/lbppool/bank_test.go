package lbppool

import (
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/integral"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
)

func TestBankAgreesWithCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The largest cells of the last two have sums about 2^15 and 2^16.
	for _, shape := range [][3]int{{9, 6, 1}, {12, 9, 301}, {39, 30, 37}, {60, 39, 37}} {
		width, height, images := shape[0], shape[1], shape[2]
		pixels := make([]uint8, width*height*images)
		for i := range pixels {
			pixels[i] = uint8(251 + random.IntN(3))
		}
		pool, table := Pool(width, height), make([]int32, (width+1)*(height+1))
		pool = pool[max(0, len(pool)-300):]
		for _, isa := range simd.Available() {
			bank, _ := NewBank(pool, haar.Images{Width: width, Height: height, Pixels: pixels}, isa, search.Private)
			codes := make([]uint8, images)
			for feature, f := range pool {
				bank.Codes(feature, codes)
				for i, got := range codes {
					integral.Upright(table, pixels[i*width*height:], width, height)
					if want := Code(table, new(Corners(f, width+1))); got != want {
						t.Fatalf("%v, %v: feature %v has the code %d on image %d, not %d", isa, shape, f, got, i, want)
					}
				}
			}
		}
	}
}

func BenchmarkCodes(b *testing.B) {
	const images = 7900
	for _, isa := range simd.Available() {
		b.Run(isa.String(), func(b *testing.B) {
			blank := haar.Images{Width: 24, Height: 24, Pixels: make([]uint8, 24*24*images)}
			bank, _ := NewBank(Pool(24, 24), blank, isa, search.Private)
			codes := make([]uint8, images)
			for b.Loop() {
				for feature := range bank.Features() {
					bank.Codes(feature, codes)
				}
			}
		})
	}
}

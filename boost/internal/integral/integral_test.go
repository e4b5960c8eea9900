package integral

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUprightByCornerEqualsUpright(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, images := range []int{0, 1, 511, 512, 513, 1100} {
		width, height := 1+random.IntN(9), 1+random.IntN(9)
		pixels, corners := make([]uint8, images*width*height), (width+1)*(height+1)
		for i := range pixels {
			pixels[i] = uint8(random.Uint32())
		}
		got, want := make([]int32, images*corners), make([]int32, images*corners)
		UprightByCorner(pixels, width, height, func(corner, first int, sums []int32) {
			for i, sum := range sums {
				got[(first+i)*corners+corner] = sum
			}
		})
		for i := range images {
			Upright(want[i*corners:], pixels[i*width*height:], width, height)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%d images of %dx%d: got %v, want %v", images, width, height, got, want)
		}
	}
}

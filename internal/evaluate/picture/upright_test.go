package picture

import (
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
)

func TestTiltedFeaturesAreDrawnOnThePixelsThatTheySum(t *testing.T) {
	const width, height = 9, 8
	images := haar.Images{Width: width, Height: height, Pixels: make([]uint8, width*height)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(images.Pixels)
	// A model does not tell a feature's value, but the least threshold that puts it below does.
	value := func(f boost.Feature) int {
		return sort.Search(1<<16, func(threshold int) bool {
			model := boost.Model{
				Head:   boost.Head{Window: [2]int{width, height}, Normalize: haar.None},
				Stumps: []boost.Stump{{Feature: f, Threshold: float64(threshold), Below: 1}},
			}
			scores, err := model.Score(images)
			if err != nil {
				t.Fatal(err)
			}
			return scores[0] == 1
		})
	}
	for corner := range width * height {
		for size := range width * height {
			tilted := haar.Feature{{corner % width, corner / width, 1 + size%width, 1 + size/width, 2}}
			if tilted.CheckTilted(width, height) != nil {
				continue
			}
			f := boost.Feature{Rects: tilted, Tilted: true}
			var drawn haar.Feature
			for _, r := range f.UprightRects() {
				drawn = append(drawn, r)
			}
			if drawn.Check(width, height) != nil || value(boost.Feature{Rects: drawn}) != value(f) {
				t.Fatalf("%v is drawn as %v", tilted, drawn)
			}
		}
	}
}

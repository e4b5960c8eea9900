package cli

import (
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
)

func TestTiltedFeaturesAreDrawnOnThePixelsThatTheySum(t *testing.T) {
	const width, height = 9, 8
	pool, _ := haar.NewPool("all", width, height)
	window, pixels := haar.NewWindow(width, height, haar.None), make([]uint8, width*height)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	window.Load(pixels)
	for i := pool.Len() - 1; pool.Tilted(i); i-- {
		var drawn haar.Feature
		f := pool.Append(nil, i)
		for _, r := range uprightRects(boost.Feature{Rects: f, Tilted: true}) {
			drawn = append(drawn, r)
		}
		if drawn.Check(width, height) != nil || window.Value(drawn) != window.TiltedValue(f) {
			t.Fatalf("%v is drawn as %v", f, drawn)
		}
	}
}

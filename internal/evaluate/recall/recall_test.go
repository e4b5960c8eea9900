package recall

import (
	"image"
	"math"
	"slices"
	"testing"
)

func span(left, right int) image.Rectangle { return image.Rect(left, 0, right, 10) }

func TestMatch(t *testing.T) {
	truth := Truth{
		Objects: []image.Rectangle{span(0, 10), span(5, 15), span(30, 40)}, Ignored: []image.Rectangle{span(100, 200)},
	}
	for name, c := range map[string]struct {
		boxes, missed []image.Rectangle
		falseBoxes    int
	}{
		"the best overlap wins": {[]image.Rectangle{span(4, 14)}, []image.Rectangle{span(0, 10), span(30, 40)}, 0},
		"found once":            {[]image.Rectangle{span(30, 40), span(30, 40)}, truth.Objects[:2], 1},
		"at the limit":          {[]image.Rectangle{span(30, 33)}, truth.Objects[:2], 0},
		"under the limit":       {[]image.Rectangle{span(30, 32)}, truth.Objects, 1},
		"in and by a crowd":     {[]image.Rectangle{span(110, 120), span(92, 102)}, truth.Objects, 1},
	} {
		missed, falseBoxes := truth.Match(c.boxes, 0.3)
		if !slices.Equal(missed, c.missed) || falseBoxes != c.falseBoxes {
			t.Errorf("%s: missed %v, with %d false boxes", name, missed, falseBoxes)
		}
	}
}

func TestCurve(t *testing.T) {
	curve := Curve{{1, nil, 9, 10, 0.9, 1}, {2, nil, 5, 2, 0.5, 0.2}, {3, nil, 4, 2, 0.4, 0.2}}
	for _, c := range []struct {
		at, recall float64
		neighbors  int
	}{{0.1, 0, 2}, {0.2, 0.5, 2}, {0.5, 0.65, 2}, {3, 0.9, 1}} {
		got, best := curve.At(c.at), curve.Best(c.at)
		if math.Abs(got-c.recall) > 1e-12 || best.Neighbors != c.neighbors {
			t.Errorf("at %v: got %v and %+v", c.at, got, best)
		}
	}
}

package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/imageset"
)

var stripes = &imageset.Set{
	Width: 4, Height: 1,
	Pixels:   []uint8{90, 90, 10, 200, 0, 0, 255, 0},
	IDs:      []string{"0", "1"},
	Positive: []bool{true, false},
}

var edge = [][5]int{{0, 0, 2, 1, -1}, {1, 0, 1, 1, 2}}

func drawSheet(t *testing.T, count int) image.Image {
	t.Helper()
	var file bytes.Buffer
	if err := Features(&file, stripes, slices.Repeat([][][5]int{edge}, count)); err != nil {
		t.Fatal(err)
	}
	sheet, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	return sheet
}

func TestFeatureLiesOverTheMeanPositive(t *testing.T) {
	sheet := drawSheet(t, 1)
	at := func(x int) color.RGBA {
		return color.RGBAModel.Convert(sheet.At(margin+x*tileSide/4+1, margin+captionHeight+1)).(color.RGBA)
	}
	if subtracted, added := at(0), at(1); subtracted.B <= subtracted.R || added.R <= added.B {
		t.Errorf("subtracted %v, added %v; want blue and orange", subtracted, added)
	}
	if at(2) != (color.RGBA{A: 255}) || at(3) != (color.RGBA{255, 255, 255, 255}) {
		t.Errorf("outside the feature: %v and %v, want black and white", at(2), at(3))
	}
}

func TestSheetSizeIsBounded(t *testing.T) {
	if many, full := drawSheet(t, 100).Bounds(), drawSheet(t, maxFeatures).Bounds(); many != full {
		t.Errorf("100 features take %v, a full sheet %v", many, full)
	}
	if none, one := drawSheet(t, 0).Bounds(), drawSheet(t, 1).Bounds(); none != one {
		t.Errorf("no features take %v, one takes %v", none, one)
	}
}

func TestRectangleOutsideTheWindow(t *testing.T) {
	err := Features(io.Discard, stripes, [][][5]int{edge, {{3, 0, 2, 1, 1}}})
	if err == nil || !strings.Contains(err.Error(), "feature 2") {
		t.Errorf("got %v", err)
	}
}

package annotated

import (
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWholePhotosKeepTheirBoxes(t *testing.T) {
	folder := files{
		"a.png": pngOf(pattern(80, 60, 1)), "neg/b.png": pngOf(pattern(40, 30, 2)),
		"neg/c.png": pngOf(pattern(40, 30, 3)),
		"info.dat":  "a.png 3 10 10 20 20 66 40 20 20 50 2 2 2\n",
	}.write(t)
	src := Source{
		Pos: filepath.Join(folder, "info.dat"), Neg: filepath.Join(folder, "neg"),
		MaxSide: 40, NoPhotoNegatives: true,
	}
	s, err := OpenWhole(src)
	must(t, err)
	a := s.Whole[0]
	if len(s.Whole) != 3 || !a.NoNegatives || s.Whole[1].NoNegatives || s.Shrinkage != 2 ||
		!slices.Equal(a.Objects, []image.Rectangle{image.Rect(5, 5, 15, 15), image.Rect(33, 20, 40, 30)}) ||
		!slices.Equal(a.Ignored, []image.Rectangle{image.Rect(25, 1, 26, 2)}) {
		t.Errorf("the photos are %+v", s.Whole)
	}
	file, err := os.ReadFile(a.Path)
	must(t, err)
	if picture, err := src.DecodeWhole(file); err != nil || picture.Bounds().Size() != a.Size {
		t.Errorf("the photo of %v is not decoded at that size: %v", a.Size, err)
	}
	warnings, err := s.Finish([]error{nil, nil, errors.New("c.png: damaged")})
	must(t, err)
	wantIn(t, strings.Join(warnings, "\n"), "is clipped", "a side under 4", "1 of 2 backgrounds")
}

func TestGreyCropsAgainstColourAreDoubtful(t *testing.T) {
	folder := files{"pos/a.png": pngOf(pattern(20, 20, 1)), "neg/b.ppm": "P3 1 1 255 9 0 0\n"}.write(t)
	for _, grey := range []bool{false, true} {
		s, err := OpenWhole(Source{Pos: filepath.Join(folder, "pos"), Neg: filepath.Join(folder, "neg"), Gray: grey})
		must(t, err)
		if warned := strings.Contains(strings.Join(s.warnings(), ""), "--gray"); warned == grey || !s.Whole[0].IsCrop {
			t.Errorf("with Gray %v the warnings are %q", grey, s.warnings())
		}
	}
}

package annotated

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/vec"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

func TestBoxesThatGiveNoCropStillKeepNegativesAway(t *testing.T) {
	l := files{"a.png": firstPNG, "a.xml": vocOf("a.png", 40, 20,
		vocObjectOf("cat", 0, 33, 1, 42, 6), vocObjectOf("cat", 1, 1, 1, 8, 6),
		vocObjectOf("cat", 0, 11, 11, 12, 12), vocObjectOf("cat", 0, 21, 19, 28, 30))}
	data, warnings := load(t, l, Source{Pos: "a.xml"})
	want := []image.Rectangle{
		image.Rect(32, 0, 40, 6), image.Rect(0, 0, 8, 6), image.Rect(10, 10, 12, 12), image.Rect(20, 18, 28, 20),
	}
	if !bytes.Equal(data.Positives.Pixels, cut(first, want[0])) || !slices.Equal(data.Backgrounds[0].Objects, want) {
		t.Errorf("got %d crops and the objects %v", data.Positives.Len(), data.Backgrounds[0].Objects)
	}
	wantIn(t, warnings, "line 3: the box of 10x6 at (32, 0) crosses the edge of a.png (40x20)",
		"line 5: the box of 2x2", "line 6: the box of 8x12 at (20, 18) lies mostly outside")
}

func TestBoxesFollowTheirPhoto(t *testing.T) {
	turned := turnedJPEG(first)
	upright, err := gray.Decode([]byte(turned))
	must(t, err)
	want := image.Rect(10, 2, 16, 10)
	for name, voc := range map[string]string{
		"upright":        vocOf("a.jpg", 20, 40, vocObjectOf("cat", 0, 11, 3, 16, 10)),
		"stored pixels":  vocOf("a.jpg", 40, 20, vocObjectOf("cat", 0, 3, 5, 10, 10)),
		"twice as large": vocOf("a.jpg", 40, 80, vocObjectOf("cat", 0, 21, 5, 32, 20)),
	} {
		data, warnings := load(t, files{"a.jpg": turned, "a.xml": voc}, Source{Pos: "."})
		if !bytes.Equal(data.Positives.Pixels, cut(upright, want)) || (warnings != "") != (name == "twice as large") {
			t.Errorf("%s: got %v and the warnings %q", name, data.Backgrounds[0].Objects, warnings)
		}
	}
}

func TestBackgrounds(t *testing.T) {
	wide := pattern(30, 10, 3)
	f := infoAs(infoDat).files.with(files{
		"neg/z.png": pngOf(wide), "neg/deep/é y.png": pngOf(pattern(9, 9, 4)), "neg/notes.txt": "",
		"neg/bg.txt": "\ufeff# list\r\nz.png \r\n\r\ngone.png\r\nneg\\deep\\é y.png\r\nnotes.txt\r\n./z.png\r\n" +
			"../b.png\r\n",
		"n.idx": "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x05\x00\x00\x00\x07" + strings.Repeat("x", 70),
	})
	for _, c := range []struct {
		src            Source
		want, warnings string
	}{
		{Source{NoPhotoNegatives: true}, "", ""},
		{Source{Neg: "neg"}, "40x20+2 40x20+1 9x9+0 30x10+0 ", ""},
		{Source{Neg: "neg/z.png", MaxSide: 15}, "15x8+2 15x8+1 15x5+0 ", ""},
		{Source{Neg: "n.idx", NoPhotoNegatives: true}, "7x5+0 7x5+0 ", ""},
		{Source{Neg: "neg/bg.txt", NoPhotoNegatives: true}, "40x20+1 30x10+0 9x9+0 ",
			"2 of 5 backgrounds cannot be read and are left out; the first is neg/bg.txt: line 4: gone.png: " +
				"no such image\nneg/bg.txt: line 7: neg/z.png is listed again, and is used once"},
	} {
		c.src.Pos = "info.dat"
		data, warnings := load(t, f, c.src)
		got := ""
		for _, b := range data.Backgrounds {
			got += fmt.Sprintf("%s+%d ", sizeText(b.Picture.Rect.Size()), len(b.Objects))
		}
		if got != c.want || warnings != c.warnings || !bytes.Equal(data.Positives.Pixels, catPixels) {
			t.Errorf("%+v: got %q and the warnings %q", c.src, got, warnings)
		}
		if c.src.MaxSide > 0 && data.Backgrounds[0].Objects[0] != image.Rect(0, 1, 4, 4) {
			t.Errorf("the shrunk object %v does not cover the cat", data.Backgrounds[0].Objects[0])
		}
	}
}

func TestCropsAreNeverBackgrounds(t *testing.T) {
	f := files{"all/pos/a.png": firstPNG, "all/b.png": secondPNG, "all/pos/boxes.csv": "",
		"whole": "all/pos/a.png 1 0 0 40 20"}
	data, warnings := load(t, f, Source{Pos: "all/pos", Neg: "all"})
	if !bytes.Equal(data.Positives.Pixels, first.Pix) || len(data.Backgrounds) != 1 ||
		!bytes.Equal(data.Backgrounds[0].Picture.Pix, second.Pix) {
		t.Errorf("got %d crops and %d backgrounds", data.Positives.Len(), len(data.Backgrounds))
	}
	wantIn(t, warnings, "a.png is a positive", "boxes.csv is not COCO")
	if data, _ = load(t, f, Source{Pos: "whole"}); len(data.Backgrounds) > 0 {
		t.Error("a photo that its box covers is a background")
	}
}

func TestPhotosGivenAsCropsAreQueried(t *testing.T) {
	_, warnings := load(t, files{"a.png": pngOf(image.NewGray(image.Rect(0, 0, 400, 300)))}, Source{Pos: "."})
	wantIn(t, warnings, "as large as photos")
}

func TestProposeWindow(t *testing.T) {
	for want, sizes := range map[image.Point][]image.Point{
		{48, 24}: {{48, 24}, {48, 24}},
		{38, 15}: {{100, 40}},
		{17, 34}: {{10, 20}, {90, 9}, {5, 50}},
		{96, 6}:  {{4000, 4}},
	} {
		if got := proposeWindow(sizes); got != want {
			t.Errorf("%v: got %v, want %v", sizes, got, want)
		}
	}
}

func TestVecAsPositives(t *testing.T) {
	crops := haar.Images{Width: 12, Height: 8}
	for seed := range 3 {
		crops.Pixels = append(crops.Pixels, gray.Resize(pattern(6, 2, seed), image.Pt(12, 8)).Pix...)
	}
	var file bytes.Buffer
	must(t, vec.Write(&file, crops))
	data, warnings := load(t, files{"unnamed": "\xe8\x03" + file.String()[2:]}, Source{Pos: "unnamed"})
	if data.Positives.Width != 12 || !bytes.Equal(data.Positives.Pixels, crops.Pixels) {
		t.Errorf("got other crops, of width %d", data.Positives.Width)
	}
	wantIn(t, warnings, "unnamed: it declares 1000 crops and holds 3")
	_, _, err := Load(Source{Pos: "unnamed", Width: 24, Height: 24})
	wantIn(t, fmt.Sprint(err), "have 96 pixels", "24x24 has 576")
	_, warned, err := Load(Source{Pos: "unnamed", Width: 8, Height: 12})
	wantIn(t, fmt.Sprint(warned, err), "read as 8x12, but they look like 12x8")
}

func TestMemoryIsCheckedBeforeDecoding(t *testing.T) {
	// Only its header is whole, so decoding it would give another error.
	t.Chdir(files{"pos/a.png": firstPNG, "neg/a.pgm": "P5 2000 2000 255\n"}.write(t))
	s := newSamples(Source{Pos: "pos", Neg: "neg"}, 20<<20)
	s.run()
	wantIn(t, fmt.Sprint(s.firstFatal()), "a.pgm: reading photos of up to its 2000x2000 pixels", "there is 20")
}

func TestOpenAndFinishSayWhatLoadSays(t *testing.T) {
	cut := firstPNG[:len(firstPNG)-30] // Its header is whole.
	t.Chdir(infoAs(infoDat).files.with(files{
		"some/a.png": cut, "some/b.png": firstPNG, "some/c.png": "", "all/a.png": cut, "all/b.png": cut,
	}).write(t))
	for _, src := range []Source{{Neg: "some"}, {Neg: "some", Strict: true}, {Neg: "all"}, {Neg: "all", Strict: true}} {
		src.Pos = "info.dat"
		_, wantWarnings, wantErr := Load(src)
		var warnings []string
		s, err := Open(src)
		if err == nil {
			errs := make([]error, len(s.Data.Files))
			for i, file := range s.Data.Files {
				_, errs[i] = infile.Parse(file.Path, src.DecodeBackground)
			}
			warnings, err = s.Finish(errs)
		}
		if got, want := fmt.Sprint(warnings, err), fmt.Sprint(wantWarnings, wantErr); got != want || got == "[] <nil>" {
			t.Errorf("%+v: got %s, want %s", src, got, want)
		}
	}
}

func TestInspectListsEveryProblem(t *testing.T) {
	flat := pngOf(image.NewGray(image.Rect(0, 0, 40, 20)))
	t.Chdir(twoPhotos.with(files{
		"flat.png": flat, "small.png": pngOf(pattern(30, 5, 1)), "bg.txt": "small.png\ngone.png\n",
		"info.dat": "x.png 1 0 0 8 6\na.png 3 0 0 16 12 0 0 16 12 30 0 12 12\nb.png 2 1\nflat.png 1 0 0 16 12\n" +
			"b.png 2 0 0 2 2 5 5 5 5\n",
	}).write(t))
	src := Source{Pos: "info.dat", Neg: "bg.txt", Width: 16, Height: 12}
	kinds := func(s *Samples) (all []Kind) {
		for _, p := range s.Problems {
			all = append(all, p.Kind)
		}
		return all
	}
	want := []Kind{Malformed, MissingPhoto, Clipped, Tiny, BadBackground, Enlarged, Duplicate, Faint, SmallBackground}
	if s := Inspect(src, true); !slices.Equal(kinds(s), want) || !s.Refused() ||
		!slices.Equal(s.Faint, []bool{false, false, false, true, false}) {
		t.Errorf("got %v", s.Problems)
	}
	if slices.Contains(kinds(Inspect(src, false)), Faint) {
		t.Error("LBP has no rule for contrast")
	}
	wantIn(t, fmt.Sprint(Inspect(Source{Pos: "flat.png", Neg: "small.png"}, true).Problems),
		"all 1 positives are too faint", "none of the 1 backgrounds is as large")
}

func TestFaintMeansADeviationOfAtMostTen(t *testing.T) {
	// The border is left out, so only the middle two pixels count.
	crop := func(level uint8) []uint8 { return []uint8{255, 0, 255, 0, 255, 100, level, 0, 255, 0, 255, 0} }
	if size := image.Pt(4, 3); !isFaint(crop(120), size) || isFaint(crop(121), size) {
		t.Error("the limit is not at 10")
	}
}

package gray

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func encodePNG(t testing.TB, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestDecode(t *testing.T) {
	row := image.Rect(0, 0, 3, 1)
	primaries := []uint8{76, 150, 29}
	palette := color.Palette{color.NRGBA{R: 255, A: 255}, color.NRGBA{}, color.Black}
	for name, test := range map[string]struct {
		file []byte
		want []uint8
	}{
		"grey": {encodePNG(t, &image.Gray{Pix: []uint8{0, 7, 255}, Stride: 3, Rect: row}), []uint8{0, 7, 255}},
		"16-bit": {
			encodePNG(t, &image.Gray16{Pix: []uint8{0, 129, 7, 7, 255, 255}, Stride: 6, Rect: row}), []uint8{1, 7, 255},
		},
		"colour": {encodePNG(t, &image.RGBA{
			Pix: []uint8{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255}, Stride: 12, Rect: row,
		}), primaries},
		"alpha": {encodePNG(t, &image.NRGBA{
			Pix: []uint8{9, 9, 9, 255, 0, 0, 0, 128, 9, 9, 9, 0}, Stride: 12, Rect: row,
		}), []uint8{9, 127, 255}},
		"palette": {encodePNG(t, &image.Paletted{Pix: []uint8{0, 1, 2}, Stride: 3, Rect: row, Palette: palette}),
			[]uint8{76, 255, 0}},
		"P1":      {[]byte("P1 3 1\n10 1"), []uint8{0, 255, 0}},
		"P4":      {[]byte("P4 3 1\n\x5f"), []uint8{255, 0, 255}},
		"P2":      {[]byte("P2\r\n# note\r\n3 1\r\n15\r\n0 5\r\n15"), []uint8{0, 85, 255}},
		"P5":      {[]byte("P5 3 1 255\n\n #"), []uint8("\n #")},
		"P5 wide": {[]byte("P5 3 1 1000\n\x00\x00\x01\xf4\x03\xe8"), []uint8{0, 128, 255}},
		"P6":      {[]byte("P6 3 1 255\n\xff\x00\x00\x00\xff\x00\x00\x00\xff"), primaries},
	} {
		got, err := Decode(test.file)
		if err != nil || got.Rect != row || !slices.Equal(got.Pix, test.want) {
			t.Errorf("%s: got %v (%v), want %v", name, got, err, test.want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	whole := encodePNG(t, image.NewGray(image.Rect(0, 0, 9, 9)))
	for file, want := range map[string]string{
		"":                            "empty",
		"hello":                       "not a PNG",
		string(whole[:len(whole)-14]): "truncated PNG",
		"P5 2 2 255\nabc":             "expected 4 pixels, found 3",
		"P5 0 2 255\n":                "no pixels",
		"P5 99999 99999 255\n":        "the limit is",
		"P5 9999 9999 255\n":          "cannot hold",
		"P2 2 1 9\n1 10":              "column 1: the value 10 exceeds",
		"P2 2 1 0\n0 0":               "maximum value 0",
	} {
		if _, err := Decode([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

// orientedJPEG has 3×2 flat blocks with the levels 0, 40, ..., 200.
func orientedJPEG(t testing.TB, code byte) []byte {
	t.Helper()
	stored := image.NewGray(image.Rect(0, 0, 24, 16))
	for i := range stored.Pix {
		stored.Pix[i] = uint8(40 * (i/24/8*3 + i%24/8))
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, stored, &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00")
	return slices.Concat(file.Bytes()[:2], exif, []byte{code, 0, 0, 0, 0, 0, 0}, file.Bytes()[2:])
}

func TestEXIFOrientation(t *testing.T) {
	for code, want := range map[byte]string{
		1: "012345", 2: "210543", 3: "543210", 4: "345012",
		5: "031425", 6: "304152", 7: "524130", 8: "251403", 9: "012345",
	} {
		upright, err := Decode(orientedJPEG(t, code))
		if err != nil {
			t.Fatal(err)
		}
		blocks := Resize(upright, upright.Rect.Size().Div(8)).Pix
		for i, level := range blocks {
			blocks[i] = '0' + (level+20)/40
		}
		if string(blocks) != want {
			t.Errorf("orientation %d shows the blocks %s, want %s", code, blocks, want)
		}
	}
}

// share is the part that source position i has in output position o.
func share(i, o, from, to int) float64 {
	step := float64(from) / float64(to)
	if to <= from {
		return max(0, min(float64(o+1)*step, float64(i+1))-max(float64(o)*step, float64(i))) / step
	}
	centre := min(max((float64(o)+0.5)*step-0.5, 0), float64(from-1))
	return max(0, 1-math.Abs(centre-float64(i)))
}

func TestResizeRoundsTheExactResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	page := image.NewGray(image.Rect(0, 0, 20, 20))
	for i := range page.Pix {
		page.Pix[i] = uint8(random.Uint32())
	}
	for range 200 {
		from := image.Pt(1+random.IntN(13), 1+random.IntN(13))
		to := image.Pt(1+random.IntN(13), 1+random.IntN(13))
		src := page.SubImage(image.Rectangle{Max: from}.Add(image.Pt(3, 5))).(*image.Gray)
		for position, got := range Resize(src, to).Pix {
			var want float64
			for y := range from.Y {
				for x := range from.X {
					weight := share(x, position%to.X, from.X, to.X) * share(y, position/to.X, from.Y, to.Y)
					want += weight * float64(src.GrayAt(3+x, 5+y).Y)
				}
			}
			if math.Abs(float64(got)-want) > 0.5+1e-9 {
				t.Fatalf("%v to %v: pixel %d is %d, want %g", from, to, position, got, want)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("P2 2 1 9\n1 #x\n2"))
	f.Add([]byte("P5 2 1 999\n\x00\x01\x00\x02"))
	f.Add([]byte("P6 1 1 255\nabc"))
	f.Add(orientedJPEG(f, 6))
	f.Add(tiffOf(tags{tagBits: {8}}, "abc"))
	f.Fuzz(func(t *testing.T, file []byte) {
		got, err := Decode(file)
		if err == nil && (len(got.Pix) == 0 || len(got.Pix) != got.Rect.Dx()*got.Rect.Dy()) {
			t.Errorf("%d pixels in %v", len(got.Pix), got.Rect)
		}
	})
}

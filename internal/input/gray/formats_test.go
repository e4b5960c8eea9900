package gray

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each of the files, which other encoders wrote, shows a black, a grey and a white square.
func TestFilesOfOtherEncoders(t *testing.T) {
	paths, err := List("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		plain, err := Load(path)
		colored, colorErr := LoadColor(path)
		if err != nil || colorErr != nil {
			t.Fatal(err, colorErr)
		}
		for square, want := range []int{0, 128, 255} {
			x := 8*square + 4
			for _, got := range []uint8{plain.GrayAt(x, 4).Y, OnWhite(colored).RGBAAt(x, 4).G} {
				if max(int(got)-want, want-int(got)) > 2 {
					t.Errorf("%s: square %d has the level %d, want %d", path, square, got, want)
				}
			}
		}
	}
}

// bmpOf is a BMP of 3×1 pixels. The rest follows the usual 40 bytes of its header, and ends with pixelBytes of pixels.
func bmpOf(headerSize, bits, compression uint32, rest string, pixelBytes int) []byte {
	file := []byte("BM")
	for _, field := range []uint32{
		0, 0, uint32(54 + len(rest) - pixelBytes), headerSize, 3, 1, bits<<16 | 1, compression, 0, 0, 0, 0, 0,
	} {
		file = binary.LittleEndian.AppendUint32(file, field)
	}
	return append(file, rest...)
}

func TestIrregularFiles(t *testing.T) {
	row := &image.Gray{Pix: []uint8("aaa"), Stride: 3, Rect: image.Rect(0, 0, 3, 1)}
	var frame bytes.Buffer
	if err := jpeg.Encode(&frame, row, &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	full, plain := frame.Bytes(), encodePNG(t, row)
	withAlphaMask := strings.Repeat("\x00", 15) + "\xff" + strings.Repeat("\x00", 52)
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"no Huffman tables": {
			slices.Concat(full[:bytes.Index(full, []byte("\xff\xc4"))], full[bytes.Index(full, []byte("\xff\xda")):]),
			"aaa",
		},
		"damaged comment": {slices.Concat(plain[:33], []byte("\x00\x00\x00\x01tEXt?1234"), plain[33:]), "aaa"},
		"alpha all 0":     {bmpOf(108, 32, 0, withAlphaMask+"aaa\x00bbb\x00ccc\x00", 12), "abc"},
		"alpha in use":    {bmpOf(108, 32, 0, withAlphaMask+"aaa\xffbbb\x00ccc\xff", 12), "a\xffc"},
		"no alpha mask":   {bmpOf(108, 32, 0, strings.Repeat("\x00", 68)+"aaa1bbb2ccc3", 12), "abc"},
		"16-bit BMP":      {bmpOf(40, 16, 0, "\x00\x00\xff\x7f\x00\x00..", 8), "\x00\xff\x00"},
		"run lengths":     {bmpOf(40, 4, 2, strings.Repeat("aaa.bbb.", 8)+"\x03\x01\x00\x01", 4), "aba"},
	} {
		if got, err := Decode(test.file); err != nil || string(got.Pix) != test.want {
			t.Errorf("%s: got %v (%v), want %q", name, got, err, test.want)
		}
	}
	plain[len(plain)-13]++ // This is the checksum of the pixels.
	if _, err := Decode(plain); err == nil {
		t.Error("damaged pixels are read")
	}
}

func TestDepthWarnings(t *testing.T) {
	for content, want := range map[string]string{
		"P5 1 1 65535\n\x03\xff":                                  "only 10 bits",
		string(tiffOf(tags{tagBits: {16}}, "\x0f\xff\x00.\x00.")): "only 12 bits",
		"P5 1 1 65535\n\x3f\xff":                                  "only 14 bits",
		"P5 1 1 65535\n\x80\x00":                                  "",
		"P5 1 1 255\n\x01":                                        "",
	} {
		path := filepath.Join(t.TempDir(), "image")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(DepthWarnings([]string{path}), "")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

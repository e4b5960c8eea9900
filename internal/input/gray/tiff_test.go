package gray

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color/palette"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	xtiff "golang.org/x/image/tiff"
)

type tags = map[uint16][]uint16

// tiffOf is a big-endian TIFF of 3×1 pixels in which black is zero, unless the tags say otherwise.
func tiffOf(given tags, strip string) []byte {
	all := tags{tagWidth: {3}, tagHeight: {1}, tagPhotometric: {blackIsZero}, tagStripOffsets: {8}}
	maps.Copy(all, given)
	order := binary.BigEndian
	file := append(order.AppendUint32([]byte("MM\x00*"), uint32(8+len(strip))), strip...)
	file = order.AppendUint16(file, uint16(len(all)))
	for _, tag := range slices.Sorted(maps.Keys(all)) {
		values := append(slices.Clone(all[tag]), 0)
		for _, field := range []uint16{tag, 3, 0, uint16(len(all[tag])), values[0], values[1]} {
			file = order.AppendUint16(file, field)
		}
	}
	return file
}

func TestTIFFSamples(t *testing.T) {
	const fax = "\x23\xa8\x00\x80\x08" // Group 4 for a run of each of 1 white, 1 black and 1 white.
	for name, test := range map[string]struct {
		tags  tags
		strip string
		want  []uint8
	}{
		"fax":            {tags{tagCompression: {byFax4}}, fax, []uint8{0, 255, 0}},
		"fax on white":   {tags{tagCompression: {byFax4}, tagPhotometric: {whiteIsZero}}, fax, []uint8{255, 0, 255}},
		"low bit first":  {tags{tagFillOrder: {2}}, "\x03", []uint8{255, 255, 0}},
		"4 bits":         {tags{tagBits: {4}}, "\x05\xf0", []uint8{0, 85, 255}},
		"12 bits":        {tags{tagBits: {12}}, "\x00\x05\x55\xff\xf0", []uint8{0, 85, 255}},
		"upside down":    {tags{tagBits: {8}, tagOrientation: {3}}, "abc", []uint8("cba")},
		"packed bits":    {tags{tagBits: {8}, tagCompression: {byPackBits}}, "\xffa\x00b", []uint8("aab")},
		"signed":         {tags{tagBits: {16}, tagSampleFormat: {signedSamples}}, "\x00a\x00b\x00c", []uint8("abc")},
		"unnamed sample": {tags{tagBits: {8}, tagSamples: {2}}, "a\x00b\x00c\x00", []uint8("abc")},
		"floats": {
			tags{tagBits: {32}, tagSampleFormat: {floatSamples}},
			"\x00\x00\x00\x00\x3f\x00\x00\x00\x3f\x80\x00\x00", []uint8{0, 128, 255},
		},
		"alpha in a plane": {
			tags{tagBits: {8}, tagSamples: {2}, tagExtraSamples: {2}, tagPlanar: {2}, tagStripOffsets: {8, 11}},
			"\x09\x00\x09\xff\x80\x00", []uint8{9, 127, 255},
		},
		"tiles": {
			tags{tagBits: {8}, tagTileWidth: {2}, tagTileHeight: {2}, tagTileOffsets: {8, 12}},
			"ab..c...", []uint8("abc"),
		},
	} {
		got, err := Decode(tiffOf(test.tags, test.strip))
		if err != nil || !slices.Equal(got.Pix, test.want) {
			t.Errorf("%s: got %v (%v), want %v", name, got, err, test.want)
		}
	}
}

func TestTIFFErrors(t *testing.T) {
	for want, given := range map[string]tags{
		"compression 50000; convert it": {tagCompression: {50000}},
		"colour space 8":                {tagPhotometric: {8}},
		"from -1 to -1":                 {tagBits: {8}, tagSampleFormat: {signedSamples}},
		"truncated":                     {tagBits: {16}, tagStripBytes: {3}},
		"the limit is":                  {tagWidth: {60000}, tagHeight: {60000}},
		"do not suit":                   {tagTileWidth: {60000}, tagTileHeight: {60000}},
	} {
		if _, err := Decode(tiffOf(given, "\xff\xff\xff")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTIFFAgreesWithXImage(t *testing.T) {
	random, bounds := rand.NewChaCha8([32]byte{}), image.Rect(0, 0, 7, 5)
	for _, picture := range []image.Image{
		image.NewGray(bounds), image.NewGray16(bounds), image.NewPaletted(bounds, palette.Plan9),
		image.NewRGBA(bounds), image.NewNRGBA(bounds), image.NewRGBA64(bounds), image.NewNRGBA64(bounds),
	} {
		_, _ = random.Read(reflect.ValueOf(picture).Elem().FieldByName("Pix").Bytes())
		for _, options := range []*xtiff.Options{nil, {Compression: xtiff.Deflate, Predictor: true}} {
			var file bytes.Buffer
			if err := xtiff.Encode(&file, picture, options); err != nil {
				t.Fatal(err)
			}
			got, err := decodeTIFF(file.Bytes())
			if want, _ := xtiff.Decode(&file); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%T with %v differs (%v)", picture, options, err)
			}
		}
	}
}

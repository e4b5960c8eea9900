package gray

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
)

// TIFF is unwrapped here and only decompressed by libraries. The decoder in x/image lacks floats, planes, JPEG and
// grey with alpha, and it inverts some faxes.

// These are the tags that bear on the pixels.
const (
	tagWidth, tagHeight, tagBits, tagCompression                  = 256, 257, 258, 259
	tagPhotometric, tagFillOrder, tagStripOffsets, tagOrientation = 262, 266, 273, 274
	tagSamples, tagRowsPerStrip, tagStripBytes, tagPlanar         = 277, 278, 279, 284
	tagT4Options, tagPredictor, tagColorMap                       = 292, 317, 320
	tagTileWidth, tagTileHeight, tagTileOffsets, tagTileBytes     = 322, 323, 324, 325
	tagExtraSamples, tagSampleFormat, tagJPEGTables               = 338, 339, 347
	tagChromaSampling                                             = 530
)

// These are values of those tags.
const (
	whiteIsZero, blackIsZero, inRGB, inPalette, inCMYK, inYCbCr = 0, 1, 2, 3, 5, 6
	uncompressed, byFax3, byFax4, byLZW, byJPEG                 = 1, 3, 4, 5, 7
	byDeflate, byOldDeflate, byPackBits                         = 8, 32946, 32773
	unsignedSamples, signedSamples, floatSamples                = 1, 2, 3
	horizontalPredictor, floatPredictor                         = 2, 3
	straightAlpha                                               = 2
)

const maxTIFFSamples = 16

var (
	tiffTypeBytes = map[int]int{1: 1, 3: 2, 4: 4, 7: 1, 16: 8} // has the unsigned types
	tiffColors    = map[int]int{whiteIsZero: 1, blackIsZero: 1, inRGB: 3, inPalette: 1, inCMYK: 4, inYCbCr: 3}
)

// tiff is the first image of a TIFF or BigTIFF file.
type tiff struct {
	data   []byte
	order  binary.ByteOrder
	fields map[int]tiffField
	size   image.Point
	// A pixel has so many samples of so many bits. Its colours come first, and then any alpha.
	samples, bits, colors            int
	photometric, sampleFormat, alpha int
}

// tiffField is a list of unsigned integers of so many bytes each.
type tiffField struct {
	raw  []byte
	each int
}

func (t *tiff) uint(raw []byte) uint64 {
	switch len(raw) {
	case 1:
		return uint64(raw[0])
	case 2:
		return uint64(t.order.Uint16(raw))
	case 4:
		return uint64(t.order.Uint32(raw))
	}
	return t.order.Uint64(raw)
}

// int is limited, so that no size or offset overflows.
func (t *tiff) int(raw []byte) int { return int(min(t.uint(raw), 1<<40)) }

// span returns nil for bytes beyond the end of the file.
func (t *tiff) span(offset, length int) []byte {
	if offset+length > len(t.data) {
		return nil
	}
	return t.data[offset : offset+length]
}

// value returns value i of a tag, or absent if there is none.
func (t *tiff) value(tag, i, absent int) int {
	if f := t.fields[tag]; i*f.each < len(f.raw) {
		return t.int(f.raw[i*f.each:][:f.each])
	}
	return absent
}

func (t *tiff) readFields() error {
	word, countBytes := 4, 2
	if t.int(t.data[2:4]) == '+' { // BigTIFF
		word, countBytes = 8, 8
	}
	if len(t.data) < 2*word {
		return io.ErrUnexpectedEOF
	}
	start, entryBytes := t.int(t.span(word, word)), 4+2*word
	count := t.span(start, countBytes)
	if count == nil || t.span(start+countBytes, t.int(count)*entryBytes) == nil {
		return io.ErrUnexpectedEOF
	}
	for entry := range slices.Chunk(t.span(start+countBytes, t.int(count)*entryBytes), entryBytes) {
		tag, each, raw := t.int(entry[:2]), tiffTypeBytes[t.int(entry[2:4])], entry[4+word:]
		if length := each * t.int(entry[4:4+word]); length <= word {
			raw = raw[:length]
		} else if raw = t.span(t.int(raw), length); raw == nil && tag <= tagJPEGTables {
			return io.ErrUnexpectedEOF
		}
		t.fields[tag] = tiffField{raw, each}
	}
	return nil
}

func parseTIFF(data []byte) (*tiff, error) {
	t := &tiff{data: data, order: binary.LittleEndian, fields: map[int]tiffField{}}
	if data[0] == 'M' {
		t.order = binary.BigEndian
	}
	if err := t.readFields(); err != nil {
		return nil, err
	}
	t.size = image.Pt(t.value(tagWidth, 0, 0), t.value(tagHeight, 0, 0))
	t.photometric = t.value(tagPhotometric, 0, whiteIsZero)
	t.sampleFormat = t.value(tagSampleFormat, 0, unsignedSamples)
	t.colors, t.bits = tiffColors[t.photometric], t.value(tagBits, 0, 1)
	t.samples = t.value(tagSamples, 0, cmp.Or(t.colors, 1))
	alpha := t.value(tagExtraSamples, 0, 0)
	if t.samples > t.colors && t.photometric <= inRGB && alpha <= straightAlpha {
		t.alpha = alpha
	}
	return t, t.checkSamples()
}

func (t *tiff) checkSamples() error {
	switch {
	case t.colors == 0:
		return unsupported(fmt.Sprintf("the colour space %d", t.photometric))
	case t.samples < t.colors || t.samples > maxTIFFSamples:
		return unsupported(fmt.Sprintf("%d samples for a pixel of %d colours", t.samples, t.colors))
	case t.colors == 1 && t.samples > 2:
		return unsupported(fmt.Sprintf("%d bands that are not colours", t.samples))
	case t.bits == 0, t.photometric == inPalette && (t.bits > 8 || t.holdsNumbers()),
		t.sampleFormat == floatSamples && t.bits < 32,
		t.holdsNumbers() && !slices.Contains([]int{8, 16, 32, 64}, t.bits):
		return unsupported(fmt.Sprintf("samples of %d bits in format %d", t.bits, t.sampleFormat))
	case t.photometric == inYCbCr && t.value(tagCompression, 0, 0) != byJPEG &&
		(t.bits != 8 || t.value(tagChromaSampling, 0, 2)*t.value(tagChromaSampling, 1, 2) != 1):
		return unsupported("subsampled YCbCr outside JPEG compression")
	case t.photometric == inPalette && len(t.fields[tagColorMap].raw) == 0:
		return errors.New("the palette is missing")
	}
	for i := range t.samples {
		if t.value(tagBits, i, t.bits) != t.bits {
			return unsupported("samples of unequal depth")
		}
	}
	return nil
}

// holdsNumbers reports whether the type of the samples leaves open which value is white.
func (t *tiff) holdsNumbers() bool {
	return t.sampleFormat == signedSamples || t.sampleFormat == floatSamples || t.bits > 16
}

// isWide reports whether the image is decoded to 16 bits.
func (t *tiff) isWide() bool { return t.bits > 8 && !t.holdsNumbers() && t.photometric <= inRGB }

func decodeTIFFConfig(data []byte) (image.Config, error) {
	t, err := parseTIFF(data)
	if err != nil {
		return image.Config{}, err
	}
	return image.Config{ColorModel: t.picture(nil).ColorModel(), Width: t.size.X, Height: t.size.Y}, nil
}

package gray

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math/bits"
	"slices"

	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// eachRow visits the rows of every strip or tile, cut to the image. A row starts at the pixel at.
// Each of its pixels has perPixel samples, of which the first has the number plane.
func (t *tiff) eachRow(visit func(at image.Point, plane, perPixel int, row []uint64)) error {
	const usualTile = 1 << 12 // A tile may be this large even if the image is smaller.
	offsets, lengths, perPixel := tagStripOffsets, tagStripBytes, t.samples
	block := image.Pt(t.size.X, t.size.Y)
	if rows := t.value(tagRowsPerStrip, 0, 0); rows > 0 {
		block.Y = min(rows, block.Y)
	}
	if width := t.value(tagTileWidth, 0, 0); width > 0 {
		offsets, lengths, block = tagTileOffsets, tagTileBytes, image.Pt(width, t.value(tagTileHeight, 0, 0))
		if block.Y == 0 || block.X > max(t.size.X+16, usualTile) || block.Y > max(t.size.Y+16, usualTile) {
			return fmt.Errorf("tiles of %d×%d pixels do not suit the image", block.X, block.Y)
		}
	}
	if t.value(tagPlanar, 0, 1) == 2 {
		perPixel = 1
	}
	rowBytes := (block.X*perPixel*t.bits + 7) / 8
	raw, err := infile.Allocate(block.Y, rowBytes)
	if err != nil {
		return err
	}
	row, index := make([]uint64, block.X*perPixel), 0
	for plane := range t.samples / perPixel {
		for top := 0; top < t.size.Y; top += block.Y {
			for left := 0; left < t.size.X; left += block.X {
				start := min(t.value(offsets, index, len(t.data)), len(t.data))
				packed := t.data[start:min(start+t.value(lengths, index, len(t.data)), len(t.data))]
				rows := min(block.Y, t.size.Y-top)
				if err := t.decompress(raw[:rows*rowBytes], packed, block, perPixel); err != nil {
					return err
				}
				for y := range rows {
					t.readRow(row, raw[y*rowBytes:][:rowBytes], perPixel)
					visit(image.Pt(left, top+y), plane, perPixel, row[:min(block.X, t.size.X-left)*perPixel])
				}
				index++
			}
		}
	}
	return nil
}

// decompress fills raw with the first rows of a block.
func (t *tiff) decompress(raw, packed []byte, block image.Point, perPixel int) (err error) {
	compression := t.value(tagCompression, 0, uncompressed)
	if t.value(tagFillOrder, 0, 1) == 2 && compression != byJPEG {
		packed = slices.Clone(packed)
		for i, b := range packed {
			packed[i] = bits.Reverse8(b)
		}
	}
	var r io.Reader = bytes.NewReader(packed)
	switch compression {
	case 0, uncompressed:
	case byFax3: // In TIFF the runs that a fax calls white are zeros, whichever colour zero is.
		if t.value(tagT4Options, 0, 0) != 0 {
			return unsupported("group 3 compression in two dimensions or with fill bits")
		}
		r = ccitt.NewReader(r, ccitt.MSB, ccitt.Group3, block.X, block.Y, &ccitt.Options{Invert: true})
	case byFax4:
		r = ccitt.NewReader(r, ccitt.MSB, ccitt.Group4, block.X, block.Y, &ccitt.Options{Invert: true})
	case byLZW:
		r = lzw.NewReader(r, lzw.MSB, 8)
	case byDeflate, byOldDeflate:
		if r, err = zlib.NewReader(r); err == nil {
			_, err = io.ReadFull(r, raw)
		}
		if err == nil { // Reading to the end verifies the checksum.
			_, err = io.Copy(io.Discard, io.LimitReader(r, int64(cap(raw))))
		}
		return err
	case byPackBits:
		return unpackBits(raw, packed)
	case byJPEG:
		return t.decompressJPEG(raw, packed, block, perPixel)
	default:
		return unsupported(fmt.Sprintf("the compression %d", compression))
	}
	_, err = io.ReadFull(r, raw)
	return err
}

func unpackBits(raw, packed []byte) error {
	for len(raw) > 0 {
		if len(packed) < 2 {
			return io.ErrUnexpectedEOF
		}
		code := int(int8(packed[0]))
		switch packed = packed[1:]; {
		case code >= 0:
			n := copy(raw, packed[:min(code+1, len(packed))])
			raw, packed = raw[n:], packed[n:]
		case code > -128:
			raw, packed = raw[copy(raw, bytes.Repeat(packed[:1], 1-code)):], packed[1:]
		}
	}
	return nil
}

// adobeUntransformed is a JPEG segment which says that the components are not YCbCr.
const adobeUntransformed = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"

// decompressJPEG gives the samples as they are stored, so YCbCr stays YCbCr.
func (t *tiff) decompressJPEG(raw, packed []byte, block image.Point, perPixel int) error {
	start := []byte(jpegMagic)
	tables := bytes.TrimSuffix(bytes.TrimPrefix(t.fields[tagJPEGTables].raw, start), []byte("\xff\xd9"))
	if perPixel == 4 {
		start = append(start, adobeUntransformed...)
	}
	file := slices.Concat(start, tables, bytes.TrimPrefix(packed, []byte(jpegMagic)))
	config, err := decodeJPEGConfig(file)
	if err != nil {
		return err
	}
	components := cmp.Or(map[color.Model]int{color.GrayModel: 1, color.CMYKModel: 4}[config.ColorModel], 3)
	if t.bits != 8 || components != perPixel || config.Width != block.X ||
		config.Height > max(block.Y, 1<<12) || config.Height*block.X*perPixel < len(raw) {
		return errors.New("a JPEG in it does not match its header")
	}
	decoded, err := decodeJPEG(file)
	if err != nil {
		return err
	}
	for i := range len(raw) / perPixel {
		var pixel [4]uint8
		switch x, y := i%block.X, i/block.X; decoded := decoded.(type) {
		case *image.YCbCr:
			c := decoded.YCbCrAt(x, y)
			pixel = [4]uint8{c.Y, c.Cb, c.Cr}
		case *image.CMYK: // The decoder has inverted them, as is usual outside TIFF.
			c := decoded.CMYKAt(x, y)
			pixel = [4]uint8{^c.C, ^c.M, ^c.Y, ^c.K}
		default:
			r, g, b, _ := decoded.At(x, y).RGBA()
			pixel = [4]uint8{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8)}
		}
		copy(raw[i*perPixel:], pixel[:perPixel])
	}
	return nil
}

// readRow splits a decompressed row into samples, and undoes its predictor.
func (t *tiff) readRow(row []uint64, raw []byte, perPixel int) {
	predictor, each := t.value(tagPredictor, 0, 1), t.bits/8
	switch {
	case predictor == floatPredictor: // The bytes are differences, grouped from the most significant down.
		for i := perPixel; i < len(raw); i++ {
			raw[i] += raw[i-perPixel]
		}
		clear(row)
		for i, b := range raw {
			row[i%len(row)] = row[i%len(row)]<<8 | uint64(b)
		}
	case t.bits%8 == 0:
		for i := range row {
			row[i] = t.uint(raw[i*each:][:each])
		}
	default:
		for i := range row {
			var window [4]byte
			copy(window[:], raw[i*t.bits/8:])
			row[i] = uint64(binary.BigEndian.Uint32(window[:]) << (i * t.bits % 8) >> (32 - t.bits))
		}
	}
	if predictor == horizontalPredictor {
		for i := perPixel; i < len(row); i++ {
			row[i] = (row[i] + row[i-perPixel]) & (1<<t.bits - 1)
		}
	}
}

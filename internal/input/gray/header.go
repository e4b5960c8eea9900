package gray

import (
	"image"
	"os"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Header is what an image file says about its pixels.
type Header struct {
	// Stored is the size before the EXIF orientation is applied.
	Stored      image.Point
	orientation orientation
	wide        bool // says that the samples have 16 bits
	pixelBytes  int  // while it is decoded
}

// LoadHeader reads the image file at path without decoding it. Its errors name the file.
func LoadHeader(path string) (Header, error) {
	if header, ok := headerFromStart(path); ok {
		return header, safefile.Protect(path)
	}
	return load(path, DecodeHeader)
}

// headerFromStart spares the memory for a large file, if its format has all of its header before the pixels.
func headerFromStart(path string) (Header, bool) {
	const start = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() <= start {
		return Header{}, false
	}
	file, err := infile.Peek(path)
	if err != nil {
		return Header{}, false
	}
	defer file.Close()
	head, _ := file.Head(start) // What cannot be read has no format.
	if f := formatOf(head); f == nil || f.lateHeader {
		return Header{}, false
	}
	header, err := DecodeHeader(head)
	return header, err == nil
}

// DecodeHeader is LoadHeader for the bytes of a file.
func DecodeHeader(data []byte) (Header, error) {
	config, f, err := readConfig(data)
	if err != nil {
		return Header{}, err
	}
	size, model := image.Pt(config.Width, config.Height), config.ColorModel
	return Header{size, readOrientation(data, f.name), isWide(model), decodingBytes(model)}, nil
}

// DecodingBytes is the memory that Load takes, beside that of the file.
func (h Header) DecodingBytes() int64 {
	return int64(h.Stored.X) * int64(h.Stored.Y) * int64(h.pixelBytes)
}

// Size is the size of the image that Load would return.
func (h Header) Size() image.Point { return h.orientation.uprightSize(h.Stored) }

// Upright moves a rectangle of the stored pixels to where Load puts them.
func (h Header) Upright(r image.Rectangle) image.Rectangle {
	if h.orientation.flipX {
		r.Min.X, r.Max.X = h.Stored.X-r.Max.X, h.Stored.X-r.Min.X
	}
	if h.orientation.flipY {
		r.Min.Y, r.Max.Y = h.Stored.Y-r.Max.Y, h.Stored.Y-r.Min.Y
	}
	if h.orientation.transpose {
		return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	return r
}

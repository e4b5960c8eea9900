// Package gray reads image files as 8-bit grey, or in colour, and resizes them.
// It uses integer arithmetic only, so every CPU gives the same pixels.
package gray

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	// These register their formats with image.Decode.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

const (
	maxPixels = 1 << 28
	// Decoders allocate what the header claims. Above trustedPixels the file
	// must be long enough to hold that at the best compression PNG can reach.
	trustedPixels    = 1 << 22
	maxPixelsPerByte = 8 * 1032
)

// ErrFormat means that a file is in none of the formats that Decode reads.
var ErrFormat = errors.New("not a PNG, JPEG, PGM, PPM, BMP, GIF or TIFF image")

// The last four cannot be decoded, but deserve an error rather than silence.
var imageExtensions = strings.Fields(".png .jpg .jpeg .pgm .ppm .pnm .bmp .gif .tif .tiff .pbm .webp .heic .avif")

// HasImageExtension reports whether a name ends as those of image files do.
func HasImageExtension(name string) bool {
	return slices.Contains(imageExtensions, strings.ToLower(filepath.Ext(name)))
}

// IsImage reports whether a file is meant as an image, by its name or else by its content.
func IsImage(path string) bool {
	if HasImageExtension(path) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _, err = image.DecodeConfig(file)
	return err == nil
}

// Load decodes the image file at path. Its errors name the file.
func Load(path string) (*image.Gray, error) {
	return infile.Parse(path, Decode)
}

// Decode returns the image in data, upright as its EXIF orientation says.
// The result starts at (0, 0) and its rows have no padding.
func Decode(data []byte) (*image.Gray, error) {
	decoded, turn, err := decodeStored(data)
	if err != nil {
		return nil, err
	}
	return turn.upright(convert(decoded)), nil
}

func decodeStored(data []byte) (image.Image, orientation, error) {
	_, format, err := storedSize(data)
	if err != nil {
		return nil, orientation{}, err
	}
	decoded, _, err := image.Decode(buffered(data))
	if err != nil {
		return nil, orientation{}, damaged(format, err)
	}
	if decoded.Bounds().Empty() {
		return nil, orientation{}, errors.New("the image has no pixels")
	}
	return decoded, readOrientation(data, format), nil
}

// bufferBytes is small, as the default buffers would be most of the garbage from reading small images.
const bufferBytes = 256

func buffered(data []byte) *bufio.Reader {
	return bufio.NewReaderSize(bytes.NewReader(data), bufferBytes)
}

func storedSize(data []byte) (image.Point, string, error) {
	config, format, err := image.DecodeConfig(buffered(data))
	size := image.Pt(config.Width, config.Height)
	switch {
	case len(data) == 0:
		err = errors.New("the file is empty")
	case errors.Is(err, image.ErrFormat):
		err = ErrFormat
	case err != nil:
		err = damaged(format, err)
	case size.X <= 0 || size.Y <= 0:
		err = errors.New("the image has no pixels")
	case size.X > maxPixels/size.Y:
		err = fmt.Errorf("the header claims %d×%d pixels, and the limit is %d", size.X, size.Y, maxPixels)
	case size.X*size.Y > trustedPixels && size.X*size.Y/maxPixelsPerByte > len(data):
		err = fmt.Errorf("truncated: %d bytes cannot hold %d×%d pixels", len(data), size.X, size.Y)
	}
	return size, format, err
}

func damaged(format string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("truncated %s image", strings.ToUpper(format))
	}
	return fmt.Errorf("unreadable %s image: %w", strings.ToUpper(format), err)
}

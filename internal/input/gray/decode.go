// Package gray reads image files as 8-bit grey, or in colour, and resizes them.
// It uses integer arithmetic wherever rounding could differ, so every CPU gives the same pixels.
package gray

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

const (
	maxPixels = 1 << 28
	maxSide   = 1 << 20
	// Decoders allocate what the header claims. Above trustedPixels the file
	// must be long enough to hold that at the best compression PNG can reach.
	trustedPixels    = 1 << 22
	maxPixelsPerByte = 8 * 1032
)

const howToConvert = "convert it, as with: mogrify -format png FILE"

// ErrFormat means that a file is in none of the formats that Decode reads.
var ErrFormat = errors.New("not a PNG, JPEG, PBM, PGM, PPM, BMP, GIF, TIFF or WebP image")

// unsupported names a feature of a sound file that cannot be read.
type unsupported string

func (u unsupported) Error() string {
	return "there is no decoder for " + string(u) + "; " + howToConvert
}

var (
	imageExtensions = strings.Fields(".png .jpg .jpeg .pbm .pgm .ppm .pnm .bmp .gif .tif .tiff .webp")
	// Files with these extensions cannot be decoded, but deserve an error rather than silence.
	foreignExtensions = strings.Fields(".heic .avif")
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// HasImageExtension reports whether a name ends as those of image files do.
func HasImageExtension(name string) bool {
	return hasExtension(name, imageExtensions) || hasExtension(name, foreignExtensions)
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
	data, _ := io.ReadAll(io.LimitReader(file, magicBytes)) // What cannot be read has no format.
	f := formatOf(data)
	if f == nil {
		return false
	}
	limit := int64(1 << 24)
	if f.name == "TIFF" { // Its header may come last.
		limit = 1 << 31
	}
	rest, _ := io.ReadAll(io.LimitReader(file, limit))
	_, err = read(f, f.config, append(data, rest...))
	return err == nil
}

// List returns the images in and below folder, sorted by name at each level. They all count as inputs.
func List(folder string) ([]string, error) {
	paths, err := infile.List(folder)
	if err != nil {
		return nil, err
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return !IsImage(path) }); len(paths) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no images", folder)
	}
	return paths, safefile.Protect(paths...)
}

// Load decodes the image file at path. Its errors name the file.
func Load(path string) (*image.Gray, error) { return load(path, Decode) }

func load[T any](path string, decode func([]byte) (T, error)) (T, error) {
	value, err := infile.Parse(path, decode)
	if errors.Is(err, ErrFormat) && hasExtension(path, foreignExtensions) {
		err = fmt.Errorf("%w; %s", err, howToConvert)
	}
	return value, err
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
	config, f, err := readConfig(data)
	if err == nil {
		err = infile.CheckMemory(config.Width*config.Height, decodingBytes(config.ColorModel))
	}
	if err != nil {
		return nil, orientation{}, err
	}
	decoded, err := read(f, f.decode, data)
	if err != nil {
		return nil, orientation{}, err
	}
	if decoded.Bounds().Empty() {
		return nil, orientation{}, errors.New("the image has no pixels")
	}
	return decoded, readOrientation(data, f.name), nil
}

// decodingBytes is roughly what a pixel takes in the decoder, and then as grey before and after it is turned.
func decodingBytes(model color.Model) int {
	if _, isPalette := model.(color.Palette); isPalette || model == color.GrayModel {
		return 1 + 2
	} else if isWide(model) {
		return 8 + 2
	}
	return 4 + 2
}

// isWide reports whether samples have 16 bits.
func isWide(model color.Model) bool {
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

func readConfig(data []byte) (config image.Config, f *format, err error) {
	if len(data) == 0 {
		return config, nil, errors.New("the file is empty")
	} else if f = formatOf(data); f == nil {
		return config, nil, ErrFormat
	}
	config, err = read(f, f.config, data)
	switch width, height := config.Width, config.Height; {
	case err != nil:
	case width <= 0 || height <= 0:
		err = errors.New("the image has no pixels")
	case width > maxPixels/height || max(width, height) > maxSide:
		err = fmt.Errorf("the header claims %d×%d pixels, and the limit is %d, or %d a side",
			width, height, maxPixels, maxSide)
	case !f.dense && width*height > trustedPixels && width*height/maxPixelsPerByte > len(data):
		err = fmt.Errorf("truncated: %d bytes cannot hold %d×%d pixels", len(data), width, height)
	}
	return config, f, err
}

// read runs one of a format's functions, on the repaired file if need be, and words its errors.
func read[T any](f *format, decode func([]byte) (T, error), data []byte) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil { // Some decoders trust the indices in a file.
			err = fmt.Errorf("damaged %s image (%v)", f.name, cause)
		}
	}()
	if value, err = decode(data); err != nil && f.repair != nil {
		value, err = decode(f.repair(data))
	}
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("truncated %s image", f.name)
	case errors.As(err, new(jpeg.UnsupportedError)):
		err = fmt.Errorf("%w; %s", err, howToConvert)
	case err != nil:
		err = fmt.Errorf("unreadable %s image: %w", f.name, err)
	}
	return value, err
}

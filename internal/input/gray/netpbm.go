package gray

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"
)

// netpbm reads PBM, PGM and PPM files, as text (P1, P2, P3) or binary (P4, P5, P6).
type netpbm struct {
	r                    *bufio.Reader
	text, bitmap         bool
	channels             int
	width, height, white int
	// A binary bitmap has eight pixels in a byte, and starts each row with a new one.
	column int
	packed byte
}

func decodeNetpbmConfig(r io.Reader) (image.Config, error) {
	file, err := readNetpbmHeader(r)
	if err != nil {
		return image.Config{}, err
	}
	model := color.GrayModel
	if file.white == 0xffff {
		model = color.Gray16Model
	} else if file.channels == 3 {
		model = color.RGBAModel
	}
	return image.Config{ColorModel: model, Width: file.width, Height: file.height}, nil
}

func decodeNetpbm(r io.Reader) (image.Image, error) {
	file, err := readNetpbmHeader(r)
	if err != nil {
		return nil, err
	}
	// Growing as pixels arrive keeps a false header from costing memory.
	total := file.width * file.height
	pixels := make([]uint8, 0, min(total, trustedPixels))
	if !file.text && file.channels == 1 && file.white == 255 { // Each byte is a pixel.
		read, _ := io.ReadFull(file.r, pixels[:cap(pixels)]) // The loop below meets the same error.
		pixels = pixels[:read]
	}
	for done := len(pixels); done < total; done++ {
		pixels, err = file.appendPixel(pixels)
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("truncated: expected %d pixels, found %d", total, done)
		} else if err != nil {
			return nil, fmt.Errorf("row %d, column %d: %w", done/file.width, done%file.width, err)
		}
	}
	bounds := image.Rect(0, 0, file.width, file.height)
	if file.channels == 3 {
		return &image.RGBA{Pix: pixels, Stride: 4 * file.width, Rect: bounds}, nil
	}
	return &image.Gray{Pix: pixels, Stride: file.width, Rect: bounds}, nil
}

func readNetpbmHeader(r io.Reader) (*netpbm, error) {
	file := &netpbm{r: bufio.NewReaderSize(r, bufferBytes), channels: 1}
	var magic [2]byte
	if _, err := io.ReadFull(file.r, magic[:]); err != nil {
		return nil, err
	}
	file.text, file.bitmap = magic[1] <= '3', magic[1] == '1' || magic[1] == '4'
	if magic[1] == '3' || magic[1] == '6' {
		file.channels = 3
	}
	fields := []*int{&file.width, &file.height, &file.white}
	if file.bitmap {
		fields, file.white = fields[:2], 1
	}
	for _, field := range fields {
		var err error
		if *field, err = file.number(); err != nil {
			return nil, fmt.Errorf("header: %w", err)
		}
	}
	if file.white < 1 || file.white > 0xffff {
		return nil, fmt.Errorf("header: the maximum value %d is outside 1 to 65535", file.white)
	}
	return file, nil
}

// appendPixel adds a grey level, or red, green, blue and full opacity.
func (f *netpbm) appendPixel(pixels []uint8) ([]uint8, error) {
	for range f.channels {
		sample, err := f.sample()
		if err != nil {
			return nil, err
		}
		if sample > f.white {
			return nil, fmt.Errorf("the value %d exceeds the header's maximum of %d", sample, f.white)
		}
		pixels = append(pixels, rescale(sample, f.white))
	}
	if f.channels == 3 {
		pixels = append(pixels, 255)
	}
	return pixels, nil
}

// bit reads a pixel of a bitmap, which stores 1 for black.
func (f *netpbm) bit() (level int, err error) {
	if f.text {
		char := byte(' ')
		for err == nil && char <= ' ' {
			char, err = f.r.ReadByte()
		}
		if err == nil && char != '0' && char != '1' {
			err = fmt.Errorf("expected 0 or 1, found %q", char)
		}
		return int('1' - char), err
	}
	if f.column%8 == 0 {
		f.packed, err = f.r.ReadByte()
	}
	level, f.column = int(^f.packed>>(7-f.column%8)&1), (f.column+1)%f.width
	return level, err
}

func (f *netpbm) sample() (int, error) {
	if f.bitmap {
		return f.bit()
	}
	if f.text {
		return f.number()
	}
	first, err := f.r.ReadByte()
	if err != nil || f.white < 256 {
		return int(first), err
	}
	second, err := f.r.ReadByte()
	return int(first)<<8 | int(second), err
}

// number reads a decimal number and exactly one separator after it, since
// binary pixels may look like white space.
func (f *netpbm) number() (int, error) {
	value, started := 0, false
	for {
		char, err := f.r.ReadByte()
		if char == '#' {
			for err == nil && char != '\n' && char != '\r' {
				char, err = f.r.ReadByte()
			}
		}
		separator := strings.IndexByte(" \t\n\v\f\r", char) >= 0
		switch {
		case started && (separator || errors.Is(err, io.EOF)):
			return value, nil
		case err != nil:
			return 0, err
		case separator:
		case char < '0' || char > '9':
			return 0, fmt.Errorf("expected a number, found %q", char)
		case value > maxPixels/10:
			return 0, errors.New("a number is too large")
		default:
			value, started = value*10+int(char-'0'), true
		}
	}
}

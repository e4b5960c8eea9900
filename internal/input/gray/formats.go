package gray

import (
	"bufio"
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"strings"
)

// format reads one kind of file. The registry of package image is not used, as any import may put a decoder there.
type format struct {
	name   string
	magics []string // are the ways in which a file starts
	config func(data []byte) (image.Config, error)
	decode func(data []byte) (image.Image, error)
	// repair, if set, rewrites a file that was refused for a fault that leaves its pixels intact.
	repair func(data []byte) []byte
	// dense says that a blank page takes almost no bytes, so a short file may hold many pixels.
	dense bool
	// lateHeader says that a part of the header, such as the orientation, may follow the pixels.
	lateHeader bool
}

var formats = []format{
	{name: "PNG", magics: []string{pngMagic},
		config: onBytes(png.DecodeConfig), decode: onBytes(png.Decode), repair: dropDamagedChunks, lateHeader: true},
	{name: "JPEG", magics: []string{jpegMagic}, config: decodeJPEGConfig, decode: decodeJPEG, repair: addHuffmanTables},
	{name: "PBM", magics: []string{"P1", "P4"}, config: onBytes(decodeNetpbmConfig), decode: onBytes(decodeNetpbm)},
	{name: "PGM", magics: []string{"P2", "P5"}, config: onBytes(decodeNetpbmConfig), decode: onBytes(decodeNetpbm)},
	{name: "PPM", magics: []string{"P3", "P6"}, config: onBytes(decodeNetpbmConfig), decode: onBytes(decodeNetpbm)},
	{name: "GIF", magics: []string{"GIF8"}, config: onBytes(gif.DecodeConfig), decode: onBytes(gif.Decode)},
	{name: "BMP", magics: []string{"BM"}, config: decodeBMPConfig, decode: decodeBMP},
	{name: "TIFF", magics: []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"},
		config: decodeTIFFConfig, decode: decodeTIFF, dense: true, lateHeader: true},
	{name: "WebP", magics: []string{"WEBP"},
		config: decodeWebPConfig, decode: decodeWebP, dense: true, lateHeader: true},
}

// magicBytes is how much of a file formatOf needs.
const magicBytes = 12

// formatOf returns nil for an unknown format.
func formatOf(data []byte) *format {
	start := string(data[:min(len(data), magicBytes)])
	if len(start) == magicBytes && strings.HasPrefix(start, "RIFF") {
		start = start[8:] // The kind of a RIFF file follows its length.
	}
	for i, f := range formats {
		if slices.ContainsFunc(f.magics, func(magic string) bool { return strings.HasPrefix(start, magic) }) {
			return &formats[i]
		}
	}
	return nil
}

// bufferBytes is small, as the default buffers would be most of the garbage from reading small images.
const bufferBytes = 256

func onBytes[T any](read func(io.Reader) (T, error)) func([]byte) (T, error) {
	return func(data []byte) (T, error) { return read(bufio.NewReaderSize(bytes.NewReader(data), bufferBytes)) }
}

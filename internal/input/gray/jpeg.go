package gray

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"slices"
	"sync"

	flexible "github.com/kovidgoyal/imaging/jpeg"
)

const jpegMagic = "\xff\xd8"

func decodeJPEGConfig(data []byte) (image.Config, error) {
	return readJPEG(data, jpeg.DecodeConfig, flexible.DecodeConfig)
}

func decodeJPEG(data []byte) (image.Image, error) {
	return readJPEG(data, jpeg.Decode, flexible.Decode)
}

// readJPEG leaves unusual chroma sampling to a fork of the standard decoder.
func readJPEG[T any](data []byte, standard, fork func(io.Reader) (T, error)) (T, error) {
	value, err := standard(bytes.NewReader(data))
	if errors.As(err, new(jpeg.UnsupportedError)) {
		if value, forkErr := fork(bytes.NewReader(data)); forkErr == nil {
			return value, nil
		}
	}
	return value, err
}

// addHuffmanTables supplies the tables that frames of Motion JPEG leave out. A file's own tables override them.
func addHuffmanTables(data []byte) []byte {
	return slices.Concat([]byte(jpegMagic), standardHuffmanTables(), data[len(jpegMagic):])
}

// standardHuffmanTables is the segment with the tables of Annex K, which the standard encoder always writes.
var standardHuffmanTables = sync.OnceValue(func() []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // A buffer takes every write.
	data := file.Bytes()
	return data[bytes.Index(data, []byte("\xff\xc4")):bytes.Index(data, []byte("\xff\xda"))]
})

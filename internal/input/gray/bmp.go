package gray

import (
	"encoding/binary"
	"errors"
	"image"
	"io"

	"github.com/jsummers/gobmp"
	"golang.org/x/image/bmp"
)

func decodeBMPConfig(data []byte) (image.Config, error) {
	return readBMP(data, bmp.DecodeConfig, gobmp.DecodeConfig)
}

func decodeBMP(data []byte) (image.Image, error) {
	decoded, err := readBMP(data, bmp.Decode, gobmp.Decode)
	if picture, hasAlpha := decoded.(*image.NRGBA); err == nil && hasAlpha && !usesAlpha(data, picture.Pix) {
		for i := 3; i < len(picture.Pix); i += 4 {
			picture.Pix[i] = 255
		}
	}
	return decoded, err
}

// readBMP leaves run lengths, bit fields and rare headers to a second decoder, which is slower.
func readBMP[T any](data []byte, common, rare func(io.Reader) (T, error)) (T, error) {
	value, err := onBytes(common)(data)
	if errors.Is(err, bmp.ErrUnsupported) {
		return onBytes(rare)(data)
	}
	return value, err
}

// usesAlpha is false if the header has no mask for alpha, or if the writer has left every alpha at 0.
func usesAlpha(data, pixels []byte) bool {
	const headerSizeAt, alphaMaskAt, sizeWithAlphaMask = 14, 66, 56
	if binary.LittleEndian.Uint32(data[headerSizeAt:]) >= sizeWithAlphaMask &&
		binary.LittleEndian.Uint32(data[alphaMaskAt:]) == 0 {
		return false
	}
	for i := 3; i < len(pixels); i += 4 {
		if pixels[i] != 0 {
			return true
		}
	}
	return false
}

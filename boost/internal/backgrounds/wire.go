package backgrounds

import (
	"encoding/binary"
	"image"
)

// Messages are made of numbers, and of byte strings that follow their length. They are never stored.

func appendNumbers(message []byte, numbers ...int) []byte {
	for _, n := range numbers {
		message = binary.AppendVarint(message, int64(n))
	}
	return message
}

func appendBytes(message, content []byte) []byte {
	return append(appendNumbers(message, len(content)), content...)
}

func appendPixels(message []byte, picture *image.Gray) []byte {
	message = appendNumbers(message, area(picture.Rect.Size()))
	for row := range rows(picture) {
		message = append(message, row...)
	}
	return message
}

// reader is the rest of a message.
type reader []byte

func (r *reader) number() int {
	n, length := binary.Varint(*r)
	*r = (*r)[length:]
	return int(n)
}

func (r *reader) point() image.Point { return image.Pt(r.number(), r.number()) }

func (r *reader) bytes() (content []byte) {
	length := r.number()
	content, *r = (*r)[:length:length], (*r)[length:]
	return content
}

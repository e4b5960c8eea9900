//go:build cgo

package mpi

import (
	"encoding/binary"
	"hash/crc32"
	"sync"
)

// A segment is a part of a message, then the length of the whole message, and then a CRC-32C of both. The checksum
// starts from the segment's number between its two ranks, so the intact remains of an earlier segment fail it too.
const (
	lengthSize   = 8
	checksumSize = 4
	trailerSize  = lengthSize + checksumSize
)

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// packSegment builds a segment in buffer, which must have room for it.
func packSegment(buffer, part []byte, total int, number uint32) []byte {
	segment := binary.LittleEndian.AppendUint64(append(buffer[:0], part...), uint64(total))
	return binary.LittleEndian.AppendUint32(segment, crc32.Update(number, castagnoli(), segment))
}

func unpackSegment(segment []byte, number uint32) (part []byte, total int, intact bool) {
	if len(segment) < trailerSize {
		return nil, 0, false
	}
	part, checked := segment[:len(segment)-trailerSize], segment[:len(segment)-checksumSize]
	intact = crc32.Update(number, castagnoli(), checked) == binary.LittleEndian.Uint32(segment[len(checked):])
	return part, int(binary.LittleEndian.Uint64(checked[len(part):])), intact
}

// payload is a message that travels in segments. A rank relays a broadcast while its data is still growing.
type payload struct {
	data   []byte
	length int
	unsent int // how many outboxes and requests still have to send some of it
}

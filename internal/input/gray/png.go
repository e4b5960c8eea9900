package gray

import (
	"encoding/binary"
	"hash/crc32"
)

const pngMagic = "\x89PNG\r\n\x1a\n"

// dropDamagedChunks leaves out the chunks that have a wrong checksum and no bearing on the pixels.
func dropDamagedChunks(data []byte) []byte {
	const framing = 12 // A chunk has a length, a name and a checksum.
	kept, rest := []byte(pngMagic), data[len(pngMagic):]
	for len(rest) >= framing {
		size := int(binary.BigEndian.Uint32(rest)) + framing
		if size > len(rest) {
			break
		}
		name, sum := string(rest[4:8]), binary.BigEndian.Uint32(rest[size-4:])
		if ancillary := name[0] >= 'a' && name != "tRNS"; !ancillary || crc32.ChecksumIEEE(rest[4:size-4]) == sum {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(kept, rest...)
}

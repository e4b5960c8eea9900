package ndarray

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Element is the type of an array's values. Its methods read the first one in raw.
type Element struct {
	// Kind is NumPy's letter: b, u, i and f for numbers, S and U for text.
	Kind byte
	// Size is in bytes.
	Size int
	// BigEndian is never set for single bytes.
	BigEndian bool
}

// String names a type of numbers.
func (e Element) String() string {
	name := fmt.Sprint(map[byte]string{'b': "bool", 'u': "uint", 'i': "int", 'f': "float"}[e.Kind], 8*e.Size)
	if e.BigEndian {
		return "big-endian " + name
	}
	return name
}

// IsText reports whether the values are strings.
func (e Element) IsText() bool { return e.Kind == 'S' || e.Kind == 'U' }

// IsByte reports whether the values are uint8.
func (e Element) IsByte() bool { return e.Kind == 'u' && e.Size == 1 }

// bits extends a value with zeros.
func (e Element) bits(raw []byte) (value uint64) {
	switch e.Size {
	case 1:
		return uint64(raw[0])
	case 2:
		value = uint64(binary.LittleEndian.Uint16(raw))
	case 4:
		value = uint64(binary.LittleEndian.Uint32(raw))
	default:
		value = binary.LittleEndian.Uint64(raw)
	}
	if e.BigEndian {
		return bits.ReverseBytes64(value) >> (64 - 8*e.Size)
	}
	return value
}

func (e Element) signed(raw []byte) int64 {
	unused := 64 - 8*e.Size
	return int64(e.bits(raw)<<unused) >> unused
}

// Number returns a value that is not text.
func (e Element) Number(raw []byte) float64 {
	switch {
	case e.Kind == 'i':
		return float64(e.signed(raw))
	case e.Kind != 'f':
		return float64(e.bits(raw))
	case e.Size == 2:
		return float64(Half(uint16(e.bits(raw))))
	case e.Size == 4:
		return float64(math.Float32frombits(uint32(e.bits(raw))))
	}
	return math.Float64frombits(e.bits(raw))
}

// Text spells a value of any kind.
func (e Element) Text(raw []byte) string {
	switch e.Kind {
	case 'f':
		return strconv.FormatFloat(e.Number(raw), 'g', -1, max(32, 8*e.Size))
	case 'i':
		return strconv.FormatInt(e.signed(raw), 10)
	case 'S':
		return strings.TrimSpace(string(bytes.TrimRight(raw[:e.Size], "\x00")))
	case 'U':
		runes, letter := make([]rune, e.Size/4), Element{'u', 4, e.BigEndian}
		for i := range runes {
			runes[i] = rune(letter.bits(raw[4*i:]))
		}
		return strings.TrimSpace(strings.TrimRight(string(runes), "\x00"))
	}
	return strconv.FormatUint(e.bits(raw), 10)
}

// Half converts a float16. It moves the bits to their places in a float32, and then corrects the exponent's bias.
func Half(bits uint16) float32 {
	const halfExponent, exponent = 0x7c00, 0x7f800000
	moved := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&halfExponent == halfExponent {
		return math.Float32frombits(moved | exponent)
	}
	return math.Float32frombits(moved) * 0x1p112
}

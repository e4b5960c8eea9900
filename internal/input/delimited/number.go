package delimited

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// ShortNumber is the length up to which ParseNumber is faster than strconv.
const ShortNumber = 16

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// ParseNumber reads a sign, digits with at most one decimal mark, and an exponent, as strconv does.
// Up to 15 digits and their power of ten are exact as float64, so one division rounds correctly.
func ParseNumber(cell []byte, mark byte) (value float64, ok bool) {
	if len(cell) == 0 {
		return 0, false
	}
	// The sign is as good as random, so it is handled without a branch.
	var negative, start int
	if cell[0] == '-' {
		negative = 1
	}
	if start = negative; cell[0] == '+' {
		start = 1
	}
	var mantissa int64
	i, decimals := start, 0
	for ; i < len(cell) && cell[i]-'0' <= 9; i++ {
		mantissa = 10*mantissa + int64(cell[i]-'0')
	}
	digits := i - start
	if i < len(cell) && cell[i] == mark {
		for i++; i < len(cell) && cell[i]-'0' <= 9; i++ {
			mantissa = 10*mantissa + int64(cell[i]-'0')
			decimals++
		}
	}
	switch digits += decimals; {
	case digits == 0 || i < len(cell) && cell[i]|0x20 != 'e':
		return 0, false
	case i == len(cell) && digits < len(powersOfTen):
		magnitude := float64(mantissa) / powersOfTen[decimals]
		return math.Float64frombits(math.Float64bits(magnitude) | uint64(negative)<<63), true
	}
	text := unsafe.String(unsafe.SliceData(cell), len(cell))
	if mark == ',' {
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && strings.IndexByte(text[i:], '_') < 0
}

// IsCounter reports whether cells count from 0 or from 1, as the numbers of rows or columns do.
func IsCounter(cells []string) bool {
	first := 0
	if len(cells) > 0 && cells[0] == "1" {
		first = 1
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// IsSequence reports whether the numbers are 0, 1, 2 and on, or rise or fall for too long to be chance,
// as wavelengths do.
func IsSequence(cells []string) bool {
	const fewestCounted, fewestOrdered = 3, 10
	var values []float64
	for _, cell := range cells {
		if value, ok := ParseNumber([]byte(strings.Replace(cell, ",", ".", 1)), '.'); ok {
			values = append(values, value)
		}
	}
	counted, ordered := len(values) >= fewestCounted, len(values) >= fewestOrdered
	for i, value := range values {
		counted = counted && value == float64(i)
		ordered = ordered &&
			(i == 0 || value != values[i-1] && cmp.Less(values[i-1], value) == cmp.Less(values[0], values[1]))
	}
	return counted || ordered
}

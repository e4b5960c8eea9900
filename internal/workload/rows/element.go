package rows

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/gridboost/gridboost/internal/input/ndarray"
)

func typeFor(e ndarray.Element) Type {
	switch {
	case e.Size == 1 && e.Kind != 'i':
		return Uint8
	case e.Size <= 2 || e.Size == 4 && e.Kind == 'f':
		return Float32
	}
	return Float64
}

// decodeElements gives the block its numbers. It may change data, and shares it where no conversion is needed.
func decodeElements(b *Block, e ndarray.Element, data []byte) {
	if e.Size > 1 && e.BigEndian != cpu.IsBigEndian {
		for number := range slices.Chunk(data, e.Size) {
			slices.Reverse(number)
		}
	}
	switch e.BigEndian = false; e {
	case ndarray.Element{Kind: 'f', Size: 2}:
		b.Float32 = b.Float32[:0]
		for _, bits := range view[uint16](data) {
			b.Float32 = append(b.Float32, ndarray.Half(bits))
		}
	case ndarray.Element{Kind: 'f', Size: 4}:
		b.Float32 = view[float32](data)
	case ndarray.Element{Kind: 'f', Size: 8}:
		b.Float64 = view[float64](data)
	case ndarray.Element{Kind: 'i', Size: 1}:
		b.Float32 = convert[int8](b.Float32, data)
	case ndarray.Element{Kind: 'i', Size: 2}:
		b.Float32 = convert[int16](b.Float32, data)
	case ndarray.Element{Kind: 'u', Size: 2}:
		b.Float32 = convert[uint16](b.Float32, data)
	case ndarray.Element{Kind: 'i', Size: 4}:
		b.Float64 = convert[int32](b.Float64, data)
	case ndarray.Element{Kind: 'u', Size: 4}:
		b.Float64 = convert[uint32](b.Float64, data)
	case ndarray.Element{Kind: 'i', Size: 8}:
		b.Float64 = convert[int64](b.Float64, data)
	case ndarray.Element{Kind: 'u', Size: 8}:
		b.Float64 = convert[uint64](b.Float64, data)
	default:
		b.Uint8 = data
	}
}

type number interface {
	int8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// view needs data that is aligned for T.
func view[T number](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(T(0))))
}

func convert[From, To number](into []To, data []byte) []To {
	from := view[From](data)
	into = slices.Grow(into[:0], len(from))[:len(from)]
	for i, v := range from {
		into[i] = To(v)
	}
	return into
}

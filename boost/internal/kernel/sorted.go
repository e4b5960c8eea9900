package kernel

import (
	"math"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// sorter sorts examples by value with three passes of a radix sort.
type sorter struct{ words, spare []uint64 }

// sort returns a word for each example: a key that orders as the value does, then its number.
func (s *sorter) sort(values []float32) []uint64 {
	const bits, mask = 11, 1<<11 - 1
	if len(s.words) != len(values) {
		s.words, s.spare = make([]uint64, len(values)), make([]uint64, len(values))
	}
	var starts [3][1 << bits]uint32
	from, to := s.words, s.spare
	for i, value := range values {
		key := math.Float32bits(value + 0) // adding zero turns -0 into +0
		key ^= uint32(int32(key)>>31) | 1<<31
		from[i] = uint64(key)<<32 | uint64(i)
		starts[0][key&mask]++
		starts[1][key>>bits&mask]++
		starts[2][key>>(2*bits)]++
	}
	for pass := range starts {
		start, shift, sum := &starts[pass], (32+pass*bits)&63, uint32(0)
		for digit, count := range start {
			start[digit], sum = sum, sum+count
		}
		for _, word := range from {
			at := &start[word>>shift&mask]
			to[*at] = word
			*at++
		}
		from, to = to, from
	}
	return from
}

// sortBlock prepares a block for the scan.
func (t *thread) sortBlock(b *block) {
	b.orders = simd.NewOrders(t.source.Examples(), b.memory)
	for lane, feature := range b.features {
		b.orders.Set(lane, t.sorter.sort(t.values(int(feature))))
	}
}

func (t *thread) scanBlock(b *block) {
	r := t.round
	t.isa.Scan((*[simd.Lanes]float32)(b.bounds), r.Loss, b.orders, r.weights, [2]int32{int32(r.Total.Pos), int32(r.Total.Neg)})
}

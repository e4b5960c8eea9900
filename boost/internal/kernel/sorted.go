package kernel

import (
	"math"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// sorter sorts examples by value with a radix sort.
type sorter struct{ words, spare []uint64 }

// sort returns a word for each example: a key that orders as the value does, then its number.
func (s *sorter) sort(values []float32) []uint64 {
	const few = 1000 // below this, a fourth pass costs less than the counters of wider digits
	if len(s.words) != len(values) {
		s.words, s.spare = make([]uint64, len(values)), make([]uint64, len(values))
	}
	if len(values) < few {
		return s.inFourPasses(values)
	}
	return s.inThreePasses(values)
}

func keyOf(value float32) uint32 {
	key := math.Float32bits(value + 0) // adding zero turns -0 into +0
	return key ^ (uint32(int32(key)>>31) | 1<<31)
}

func (s *sorter) inThreePasses(values []float32) []uint64 {
	const bits, mask = 11, 1<<11 - 1
	var counts [3][1 << bits]uint32
	for i, value := range values {
		key := keyOf(value)
		s.words[i] = uint64(key)<<32 | uint64(i)
		counts[0][key&mask]++
		counts[1][key>>bits&mask]++
		counts[2][key>>(2*bits)]++
	}
	for pass := range counts {
		s.distribute(counts[pass][:], 32+pass*bits)
	}
	return s.words
}

func (s *sorter) inFourPasses(values []float32) []uint64 {
	var counts [4][1 << 8]uint32
	for i, value := range values {
		key := keyOf(value)
		s.words[i] = uint64(key)<<32 | uint64(i)
		counts[0][uint8(key)]++
		counts[1][uint8(key>>8)]++
		counts[2][uint8(key>>16)]++
		counts[3][key>>24]++
	}
	for pass := range counts {
		s.distribute(counts[pass][:], 32+pass*8)
	}
	return s.words
}

// distribute orders the words by one digit, given how often each of its values occurs.
func (s *sorter) distribute(counts []uint32, shift int) {
	from, to, mask := s.words, s.spare, uint64(len(counts)-1)
	if len(from) == 0 || int(counts[from[0]>>shift&mask]) == len(from) {
		return // All keys share this digit, as is usual for the low digits of whole numbers.
	}
	sum := uint32(0)
	for digit, count := range counts {
		counts[digit], sum = sum, sum+count
	}
	for _, word := range from {
		at := &counts[word>>(shift&63)&mask]
		to[*at] = word
		*at++
	}
	s.words, s.spare = to, from
}

// sortBlock prepares a block for the scan.
func (t *thread) sortBlock(b *block) {
	b.orders = simd.NewOrders(t.source.Examples(), b.memory)
	for lane, feature := range b.features {
		b.orders.Set(lane, t.sorter.sort(t.values(int(feature))))
		t.round.poll(t.number)
	}
}

// scanBlock bounds each feature of a block by the least estimate over all its cuts. The class weights are summed in
// integers, so only the estimate rounds, by less than simd.Tolerance.
func (t *thread) scanBlock(b *block) {
	r := t.round
	totals := [2]int32{int32(r.Total.Pos), int32(r.Total.Neg)}
	t.isa.Scan((*[simd.Lanes]float32)(b.bounds), r.Loss, b.orders, r.weights, totals)
}

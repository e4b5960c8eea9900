package extsort

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

// split returns, for each run, the position up to which its records are among the count smallest of
// all. Of equal records those in earlier runs are the smaller, so any count can be met exactly.
//
// It advances in strides that halve. If the next stride of one run ends in the smallest record, each
// other run has less than a stride before that record, so the step is safe while that many are still
// wanted. That takes about two records from each run for each stride.
func split(runs []run, count int64, size int, read func(pass int, records []byte, at int64) error) ([]int64, error) {
	positions, longest, total := make([]int64, len(runs)), int64(0), int64(0)
	for i, r := range runs {
		positions[i], longest, total = r.from, max(longest, r.to-r.from), total+r.to-r.from
	}
	if count == total {
		for i, r := range runs {
			positions[i] = r.to
		}
		return positions, nil
	}
	ends := make([]byte, len(runs)*size)
	end := func(i int) []byte { return ends[i*size:][:size] }
	var queue []int // It holds the runs with a whole stride left, sorted by the last record of that stride.
	compare := func(a, b int) int { return cmp.Or(bytes.Compare(end(a), end(b)), a-b) }
	enqueue := func(i int, stride int64) error {
		if positions[i]+stride > runs[i].to {
			return nil
		}
		err := read(runs[i].pass, end(i), positions[i]+stride-1)
		place, _ := slices.BinarySearchFunc(queue, i, compare)
		queue = slices.Insert(queue, place, i)
		return err
	}
	for stride := int64(1) << bits.Len64(uint64(longest)) / 2; stride > 0; stride /= 2 {
		needed := stride + int64(len(runs)-1)*(stride-1)
		queue = queue[:0]
		for i := 0; i < len(runs) && count >= needed; i++ {
			if err := enqueue(i, stride); err != nil {
				return nil, err
			}
		}
		for ; count >= needed && len(queue) > 0; count -= stride {
			i := queue[0]
			queue, positions[i] = slices.Delete(queue, 0, 1), positions[i]+stride
			if err := enqueue(i, stride); err != nil {
				return nil, err
			}
		}
	}
	return positions, nil
}

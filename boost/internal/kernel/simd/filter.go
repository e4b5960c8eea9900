package simd

import "math"

// packing lists, for each mask of eight lanes, the lanes that are set.
var packing = func() (table [256][8]uint8) {
	for mask := range table {
		kept := 0
		for lane := range 8 {
			if mask>>lane&1 != 0 {
				table[mask][kept] = uint8(lane)
				kept++
			}
		}
	}
	return table
}()

// Sample is a list of values with their signed weights. Both slices have room for Lanes more
// items, and Pad has filled it.
type Sample struct {
	Values  []float32
	Weights []int32
}

// Pad fills the room after the values with one that no comparison selects.
func (s Sample) Pad() {
	room := s.Values[len(s.Values):][:Lanes]
	for i := range room {
		room[i] = float32(math.Inf(1))
	}
}

// Tally sums the weight of each class over the values below pivot.
func (isa ISA) Tally(s Sample, pivot float32) (pos, neg int64) {
	var signed, mass int32
	weights := s.Weights[:len(s.Values)+Lanes]
	if isa.asm != nil && len(s.Values) > 0 {
		signed, mass = isa.asm.tally(&s.Values[0], &weights[0], len(s.Values), pivot)
	} else {
		for i, value := range s.Values {
			w := weights[i] & -one(value < pivot)
			signed, mass = signed+w, mass+max(w, -w)
		}
	}
	return ByClass(signed, mass)
}

// ByClass turns the sum of some signed weights, and that of their magnitudes, into the weight of each class.
func ByClass[T int32 | int64](signed, mass T) (pos, neg int64) {
	return (int64(mass) + int64(signed)) / 2, (int64(mass) - int64(signed)) / 2
}

// Filter copies the items with low <= value < high into the memory of dst, which is as large as s.
func (isa ISA) Filter(dst, s Sample, low, high float32) Sample {
	size := len(s.Values) + Lanes
	values, weights, from, kept := dst.Values[:size], dst.Weights[:size], s.Weights[:size], 0
	if isa.asm != nil && len(s.Values) > 0 {
		kept = isa.asm.filter(&values[0], &s.Values[0], &weights[0], &from[0], len(s.Values), low, high, &packing)
	} else {
		for i, value := range s.Values {
			values[kept], weights[kept] = value, from[i]
			kept += int(one(value >= low) & one(value < high))
		}
	}
	dst = Sample{values[:kept], weights[:kept]}
	dst.Pad()
	return dst
}

// Extract is Filter, and Tally at low, for a range that holds few of the items. It needs a mark for each item.
func (isa ISA) Extract(dst, s Sample, low, high float32, marks []uint64) (part Sample, pos, neg int64) {
	if isa.asm == nil || isa.asm.extract == nil || len(s.Values) == 0 {
		pos, neg = isa.Tally(s, low)
		return isa.Filter(dst, s, low, high), pos, neg
	}
	size := len(s.Values) + Lanes
	values, weights, from := dst.Values[:size], dst.Weights[:size], s.Weights[:size]
	marks[(len(s.Values)-1)/64] = 0 // The assembly may write only a part of the last word.
	kept, signed, mass := isa.asm.extract(&values[0], &s.Values[0], &weights[0], &from[0], len(s.Values),
		low, high, &marks[0])
	part = Sample{values[:kept], weights[:kept]}
	part.Pad()
	pos, neg = ByClass(signed, mass)
	return part, pos, neg
}

// one converts a condition to 1 or 0, and compiles without a branch.
func one(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

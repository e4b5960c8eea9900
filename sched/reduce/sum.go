package reduce

import "math"

// sum adds floats so that order and grouping do not matter. All terms are cut into digits on one
// fixed grid of 32-bit places. The three places from the largest term's first downwards are added
// as integers, with no carries, and lower ones are dropped. So a term loses less than 2^-64 of the
// largest, and there is room for 2^31 terms.
type sum struct {
	top    int64    // the place of digits[2]
	digits [3]int64 // lowest first
}

const (
	placeBits    = 32
	fractionBits = 52
	exponentMask = 1<<11 - 1
	// unitExponent is the power of two at which place 0 begins.
	unitExponent = -1075
	// notFinite is the top of a sum with a term that is not finite.
	notFinite = 1 << 10
)

func addTerms(sums []sum, terms []float64) {
	sums = sums[:len(terms)]
	for i, term := range terms {
		if term == 0 {
			continue
		}
		s, bits := &sums[i], math.Float64bits(term)
		exponent, mantissa := int64(bits>>fractionBits&exponentMask), bits&(1<<fractionBits-1)|1<<fractionBits
		switch exponent {
		case 0:
			exponent, mantissa = 1, mantissa&^(1<<fractionBits)
		case exponentMask:
			s.raise(notFinite)
			continue
		}
		if top := int64(uint64(exponent+fractionBits) / placeBits); top > s.top {
			s.raise(top)
		}
		// The mantissa begins at the highest bit that is kept, and is shifted down to where it belongs.
		mantissa <<= 63 - fractionBits
		down := uint64((s.top+1)*placeBits - 1 - fractionBits - exponent)
		// A count that wraps around shifts everything out, which saves a branch.
		upper, lowest := mantissa>>down, mantissa<<(placeBits-down)|mantissa>>(down-placeBits)
		sign := int64(bits) >> 63
		s.digits[2] += int64(upper>>placeBits) ^ sign - sign
		s.digits[1] += int64(uint32(upper)) ^ sign - sign
		s.digits[0] += int64(uint32(lowest)) ^ sign - sign
	}
}

// raise drops the places that a higher top leaves out.
func (s *sum) raise(top int64) {
	d := &s.digits
	switch top - s.top {
	case 1:
		d[0], d[1], d[2] = d[1], d[2], 0
	case 2:
		d[0], d[1], d[2] = d[2], 0, 0
	default:
		d[0], d[1], d[2] = 0, 0, 0
	}
	s.top = top
}

// merge adds other to s. It may raise other's top too.
func (s *sum) merge(other *sum) {
	if other.top > s.top {
		s.raise(other.top)
	} else if s.top > other.top {
		other.raise(s.top)
	}
	s.digits[0] += other.digits[0]
	s.digits[1] += other.digits[1]
	s.digits[2] += other.digits[2]
}

func (s *sum) value() float64 {
	if s.top == notFinite {
		return math.NaN()
	}
	const low = 1<<placeBits - 1
	middle := s.digits[1] + s.digits[0]>>placeBits
	high := s.digits[2] + middle>>placeBits
	// The terms are added from the top, so that a negative sum cancels before anything is rounded.
	total := float64(float64(high)*0x1p64) + float64(float64(middle&low)*0x1p32) + float64(s.digits[0]&low)
	return math.Ldexp(total, int(s.top-2)*placeBits+unitExponent)
}

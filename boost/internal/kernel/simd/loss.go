package simd

import "math"

// Loss is what a cut minimises, as a function of the class weights on its two sides.
// Each is concave, and never falls when weight is added.
type Loss int

const (
	// Error is the weight of the mistakes when the two sides vote for different classes.
	Error Loss = iota
	// Squared is the sum over the sides of pos*neg/(pos+neg), a quarter of the squared error.
	Squared
	// Root is the sum over the sides of sqrt(pos*neg).
	Root
)

// Tolerance exceeds the relative error of Estimate, which rounds about ten times by 2^-24.
const Tolerance = 2e-6

// Estimate is the loss in float32, from the class weights on side a and side b.
func (l Loss) Estimate(posA, negA, posB, negB float32) float32 {
	switch l {
	case Error:
		return lesser(posA+negB, negA+posB)
	case Squared:
		a, b := greater(posA+negA, 1), greater(posB+negB, 1)
		return (float32(posA*negA*b) + float32(posB*negB*a)) / (a * b)
	default:
		return float32(math.Sqrt(float64(posA*negA))) + float32(math.Sqrt(float64(posB*negB)))
	}
}

// lesser and greater are quicker than min and max, which must look out for NaN.
func lesser(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// Package portable has Exp and Log with the same bits on every processor. Package math's use
// assembly or fused multiply-add where they can; here each product is rounded by a conversion.
package portable

import "math"

// ln 2 in two parts, the first with trailing zeros so that its multiples are exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// Exp is e^x for |x| < 700.
func Exp(x float64) float64 {
	k := math.Round(x / math.Ln2)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	sum := 1.0
	for n := 16.0; n >= 1; n-- {
		sum = 1 + float64(r*sum)/n
	}
	return math.Ldexp(sum, int(k))
}

// Log is the natural logarithm of a positive, finite x.
func Log(x float64) float64 {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = m+m, k-1
	}
	// ln m = 2 atanh s
	s := (m - 1) / (m + 1)
	square, tail := float64(s*s), 0.0
	for n := 25.0; n >= 3; n -= 2 {
		tail = float64(square * (1/n + tail))
	}
	half := s + float64(s*tail)
	return float64(float64(k)*ln2High) + (half + half + float64(float64(k)*ln2Low))
}

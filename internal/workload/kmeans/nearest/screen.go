package nearest

import "math"

const (
	tileCentres = 4
	// panelColumns is how many products are added in a row. Short sums have small errors, and stay in the cache.
	panelColumns = 128
	// maxScreenedColumns keeps the errors of second order small.
	maxScreenedColumns = 1 << 19
	// overflowGuard makes the limit infinite for a row that is so long that its scores might overflow.
	overflowGuard = 1 << 12
	// maxLength is the same bound on a centre's squared length.
	maxLength = math.MaxFloat32 / overflowGuard
	// lengthFloor is added to every squared length. That covers all roundings near zero.
	lengthFloor = 0x1p-100
	// shortSteps is the length of a quantised vector. It leaves room for the error of a length in float32.
	shortSteps = 32700
	// Quantising pays from these sizes on, and is too coarse beyond the last.
	minShortCentres, minShortColumns, maxShortColumns = 16, 32, 4096
)

// screen rules out centres cheaply, but never the nearest one or one that ties with it.
//
// With a row x and a centre c taken from the origin, the nearest centre has the lowest score
// |c|²/2 − x·c. Let a computed score be off by at most α|c|² + β|x|², and let each start α|c|² too low.
// If b has the lowest, then a centre whose score exceeds b's by more than 2α|b|² + 2β|x|² is farther than b.
//
// In float32, n roundings on the way from a value to the score give α = 2β = n·2⁻²⁴. In 16 bits, a vector
// of d columns moves by at most ε = √d / (2·shortSteps) of its length, which adds ε to α and β.
// Both are taken a little higher, for the errors of second order, of the limit itself and of Distance.
type screen struct {
	floats struct {
		bounds
		panels [][]float32 // They are indexed by tile, column and centre.
	}
	shorts struct {
		bounds
		tiles []int16 // They are indexed by tile, pair of columns, centre and column, or nil if unused.
		units []float32
	}
}

// bounds are the starts of the scores, and the two parts of the limit.
type bounds struct {
	starts, slack []float32
	rate          float32
}

func newBounds(lengths []float64, alpha, beta float64) bounds {
	b := bounds{starts: make([]float32, wholeTiles(len(lengths))), slack: make([]float32, len(lengths))}
	b.rate = float32(2 * beta / overflowGuard)
	for c, length := range lengths {
		b.starts[c], b.slack[c] = float32(0.5*length-alpha*(length+lengthFloor)), float32(2*alpha*(length+lengthFloor))
	}
	return b
}

func wholeTiles(centres int) int { return (centres + tileCentres - 1) / tileCentres * tileCentres }

// roundings is the relative error of n steps in float32, and of the few that every score takes.
func roundings(n int) float64 { return 1.25 * float64(n+12) * 0x1p-24 }

// newScreen returns nil where float32 will not do.
func newScreen(centres *Table, origin []float64) *screen {
	lengths := make([]float64, centres.lines)
	for c := range lengths {
		lengths[c] = Distance(centres.Line(c), origin)
		if !(lengths[c] < maxLength) || centres.columns > maxScreenedColumns {
			return nil
		}
	}
	s := new(screen)
	s.prepareFloats(centres, origin, lengths)
	if centres.lines >= minShortCentres && centres.columns >= minShortColumns && centres.columns <= maxShortColumns {
		s.prepareShorts(centres, origin, lengths)
	}
	return s
}

func (s *screen) prepareFloats(centres *Table, origin, lengths []float64) {
	for first := 0; first < centres.columns; first += panelColumns {
		width := min(panelColumns, centres.columns-first)
		panel := make([]float32, wholeTiles(centres.lines)*width)
		for c := range centres.lines {
			tile := panel[(c-c%tileCentres)*width+c%tileCentres:]
			for j, v := range centres.Line(c)[first:][:width] {
				tile[tileCentres*j] = float32(v - origin[first+j])
			}
		}
		s.floats.panels = append(s.floats.panels, panel)
	}
	alpha := roundings(min(panelColumns, centres.columns) + len(s.floats.panels))
	s.floats.bounds = newBounds(lengths, alpha, alpha/2)
}

func (s *screen) prepareShorts(centres *Table, origin, lengths []float64) {
	width, lines := centres.columns+centres.columns%2, wholeTiles(centres.lines)
	s.shorts.tiles, s.shorts.units = make([]int16, lines*width), make([]float32, lines)
	for c, length := range lengths {
		scale := shortSteps / math.Sqrt(length+lengthFloor)
		s.shorts.units[c] = float32(1 / scale)
		tile := s.shorts.tiles[(c-c%tileCentres)*width+2*(c%tileCentres):]
		for j, v := range centres.Line(c) {
			tile[tileCentres*(j&^1)+j&1] = int16(math.RoundToEven(scale * (v - origin[j])))
		}
	}
	alpha := 1.02*math.Sqrt(float64(centres.columns))/(2*shortSteps) + roundings(0)
	s.shorts.bounds = newBounds(lengths, alpha, alpha)
}

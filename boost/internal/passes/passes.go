// Package passes holds the passes over all examples that every rank makes in every round. Each has a
// pure-Go loop, which says what the assembly for AVX2 computes and takes the examples that it leaves.
//
// All give the same bits on every processor: a sum of float64 goes by the order of the examples, a
// division is a division, and no multiplication is fused with an addition.
//
// Arrays by side have the side below first, and arrays by class the negative class.
package passes

//go:generate go run -C ../../../internal/sys/_gen . passes avx2

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// Group is the number of examples in a byte of Bits, and in a step of the assembly.
const Group = 8

// Bits is a set of examples.
type Bits []uint8

// NewBits returns an empty set with room for so many examples.
func NewBits(examples int) Bits { return make(Bits, (examples+Group-1)/Group) }

// At is 1 if the example is in the set, and else 0.
func (b Bits) At(example int) int { return int(b[example>>3] >> (example & 7) & 1) }

// AddIf adds the example if the condition holds. It has no branch, as sides are hard to predict.
func (b Bits) AddIf(example int, condition bool) {
	b[example>>3] |= uint8(bit(condition)) << (example & 7)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// ISA is one implementation of the passes. The zero value is pure Go.
type ISA struct{ avx2 bool }

// For returns the passes of an instruction set. AVX-512 runs the code for AVX2, and NEON plain Go.
func For(isa simd.ISA) ISA { return ISA{isa.String() != simd.Go.String()} }

// groups is the number of groups, from the start, that the assembly takes.
func (isa ISA) groups(examples int) int { return bit(hasAssembly && isa.avx2) * (examples / Group) }

// MarkBelow puts the examples whose value is less than the pivot into a set that is empty.
func (isa ISA) MarkBelow(below Bits, values []float32, pivot float32) {
	n := isa.groups(len(values))
	if hasAssembly && n > 0 {
		markBelowAVX2(&below[:n][0], &values[0], n, pivot)
	}
	for i := n * Group; i < len(values); i++ {
		below.AddIf(i, values[i] < pivot)
	}
}

// Neighbours returns the largest value that is less than the pivot, and the least of the others.
// Where there is none, it returns an infinity.
func (isa ISA) Neighbours(values []float32, pivot float32) (lower, upper float32) {
	lower, upper = float32(math.Inf(-1)), float32(math.Inf(1))
	n := isa.groups(len(values))
	if hasAssembly && n > 0 {
		var nearest [2][Group]float32
		neighboursAVX2(&nearest, &values[0], n, pivot)
		lower, upper = slices.Max(nearest[0][:]), slices.Min(nearest[1][:])
	}
	for _, value := range values[n*Group:] {
		if value > lower && value < pivot {
			lower = value
		} else if value < upper && value >= pivot {
			upper = value
		}
	}
	return lower, upper
}

// Examples are a booster's examples. The slices of numbers have one item for each.
type Examples struct {
	ISA      ISA
	Positive Bits
	// Below has the examples that the latest split puts below.
	Below Bits
	// Weights are positive.
	Weights []float64
	// Rounded has the weights as the kernel takes them.
	Rounded []int32
	// Scores is nil if nobody needs them.
	Scores []float64
}

// Weigh returns the weight by side and class, and the tally of the rounded weights below.
func (e *Examples) Weigh() (masses [2][2]float64, below kernel.Tally) {
	n := e.ISA.groups(len(e.Weights))
	if hasAssembly && n > 0 {
		signed, mass := weighAVX2(&masses, &e.Weights[0], &e.Rounded[0], &e.Positive[0], &e.Below[0], n)
		below.Pos, below.Neg = simd.ByClass(signed, mass)
	}
	for i := n * Group; i < len(e.Weights); i++ {
		masses[1-e.Below.At(i)][e.Positive.At(i)] += e.Weights[i]
		below.Add(e.Rounded[i] * int32(e.Below.At(i)))
	}
	return masses, below
}

// TallyBelow is Weigh's tally alone.
func (e *Examples) TallyBelow() (below kernel.Tally) {
	var signed, mass int64
	for i, w := range e.Rounded {
		w &= -int32(e.Below.At(i))
		signed, mass = signed+int64(w), mass+int64(max(w, -w))
	}
	below.Pos, below.Neg = simd.ByClass(signed, mass)
	return below
}

// Reweigh multiplies each weight by the factor of its side and class, and adds the vote of its side to
// each score. It returns the sum of the weights, and the number of scores that give the wrong class.
func (e *Examples) Reweigh(factors *[2][2]float64, votes *[2]float64) (sum float64, wrong int) {
	n := e.ISA.groups(len(e.Weights))
	if hasAssembly && n > 0 {
		var scores *float64
		if e.Scores != nil {
			scores = &e.Scores[0]
		}
		sum, wrong = reweighAVX2(&e.Weights[0], scores, &e.Positive[0], &e.Below[0], n, factors, votes)
	}
	for i := n * Group; i < len(e.Weights); i++ {
		side := 1 - e.Below.At(i)
		weight, mistake := e.ReweighOne(i, &factors[side], votes[side])
		sum, wrong = sum+weight, wrong+mistake
	}
	return sum, wrong
}

// ReweighOne is Reweigh for one example, given the factors and the vote of its leaf.
func (e *Examples) ReweighOne(i int, factors *[2]float64, vote float64) (weight float64, wrong int) {
	class := e.Positive.At(i)
	e.Weights[i] = float64(e.Weights[i] * factors[class]) // The conversion prevents a fused multiply-add.
	if e.Scores != nil {
		e.Scores[i] += vote
		wrong = bit(e.Scores[i] > 0) ^ class
	}
	return e.Weights[i], wrong
}

// Normalize divides the weights by their sum and rounds them. It returns the tally of all.
func (e *Examples) Normalize(sum float64) (total kernel.Tally) {
	const floor = 1e-250 // A weight of zero could never grow again.
	n := e.ISA.groups(len(e.Weights))
	if hasAssembly && n > 0 {
		signed, mass := normalizeAVX2(&e.Weights[0], &e.Rounded[0], &e.Positive[0], n, sum, floor, kernel.Unit, 0.5)
		total.Pos, total.Neg = simd.ByClass(signed, mass)
	}
	for i := n * Group; i < len(e.Weights); i++ {
		w := e.Weights[i] / sum
		if w < floor {
			w = floor
		}
		e.Weights[i], e.Rounded[i] = w, int32(float64(w*kernel.Unit)+0.5)*int32(2*e.Positive.At(i)-1)
		total.Add(e.Rounded[i])
	}
	return total
}

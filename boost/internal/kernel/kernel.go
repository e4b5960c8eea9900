// Package kernel finds the best threshold over many features, exactly.
//
// Every method but Reference works in two steps: a cheap lower bound on each feature's loss,
// then an exact search of the features whose bound does not rule them out. The bound comes from
// a scan of the sorted examples (sorted.go) or from the weights in 16 to 64 bins (tile.go).
// Features for which there is no memory are coded afresh in every round (overflow.go). So the methods
// differ in speed only.
//
// Every bound keeps these invariants:
//   - In exact arithmetic it is at most the loss of any cut that it covers.
//   - Rounding may lower it by any amount, but raises it by less than the factor 1+simd.Tolerance.
//   - A cut is skipped only if its bound exceeds the round's limit, which is the best loss so far times that factor.
//     So a cut that wins or ties is never skipped, and Objective compares the remaining cuts exactly.
package kernel

import (
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

const (
	// Unit is the sum of the weights, up to rounding.
	Unit = 1 << 30
	// MaxExamples leaves an average example 64 steps of weight.
	MaxExamples = 1 << 24
	// MaxFeatures is the size of the largest pool.
	MaxFeatures = 1 << 26
)

// Source provides the features' values, which are finite. It serves several goroutines at once.
type Source interface {
	Examples() int
	Features() int
	// Values fills dst, whose length is simd.Padded(Examples()). The padding may get any value.
	Values(feature int, dst []float32)
}

// Combiner is a Source whose features combine the rows of one table. The kernel computes many of them together,
// for a few examples at a time, so that those parts of the rows stay in the cache.
type Combiner interface {
	Source
	Table() *simd.Table
	Combination(feature int) simd.Combination
}

// Method is a way to bound losses.
type Method int

const (
	// Auto bounds with as many bins as pay, and with the scan where they rule out too little.
	Auto Method = iota
	// Scan always scans the sorted examples.
	Scan
	// Reference sorts every feature in every round and tries every threshold.
	Reference
	// Fine bounds with 64 bins from the start. That takes half as much memory again, and pays where even
	// the best feature is weak.
	Fine
)

// MethodNamed returns the method called auto (or ""), fine, scan or reference.
func MethodNamed(name string) (Method, error) {
	switch name {
	case "auto", "":
		return Auto, nil
	case "fine":
		return Fine, nil
	case "scan":
		return Scan, nil
	case "reference":
		return Reference, nil
	}
	return 0, fmt.Errorf("unknown kernel %q: choose auto, fine, scan or reference", name)
}

// Options choose how a Searcher works. Only Loss changes what it finds.
type Options struct {
	Loss    simd.Loss
	Method  Method
	ISA     simd.ISA
	Threads int
	// Memory is the most bytes to spend on prepared features.
	Memory int64
	// Share is about how many features the searcher will hold, or 0 if that is unknown.
	Share int
	// Ties makes the search remember the features that are as good as the best.
	Ties bool
	// Planes, if set, is where Auto notes the size of its codes. A later searcher with the same options starts there.
	Planes *simd.Planes
}

// Tally is the weight of each class in a set of examples.
type Tally struct{ Pos, Neg int64 }

// Add counts a signed weight: its sign is its class.
func (t *Tally) Add(weight int32) {
	t.Pos += int64(max(weight, 0))
	t.Neg -= int64(min(weight, 0))
}

// Plus is the tally of a union.
func (t Tally) Plus(u Tally) Tally { return Tally{t.Pos + u.Pos, t.Neg + u.Neg} }

// Minus is the tally of a difference.
func (t Tally) Minus(u Tally) Tally { return Tally{t.Pos - u.Pos, t.Neg - u.Neg} }

// Cut splits the examples into those whose value is less than Pivot and the others.
type Cut struct {
	Feature int
	Pivot   float32
	Below   Tally
}

// Constant is the cut that splits nothing. It wins every tie.
var Constant = Cut{Feature: -1}

// Footprint is the memory that a search needs, in bytes.
type Footprint struct {
	// Fixed is needed whatever Options.Memory says.
	Fixed int64
	// Prepared holds all of the features in the smallest form of the method. Auto may take half as much again.
	Prepared int64
}

// Measure returns the footprint of searching `held` of a pool's features. The size of the pool does not matter.
func Measure(examples, _, held int, opts Options) Footprint {
	const approxPerExample, threadPerExample, perThread, perHeldFeature = 96, 128, 1 << 18, 80
	padded, batches := int64(simd.Padded(examples)), int64(min(held, opts.Threads*screenBatch))*batchBytes
	f := Footprint{Fixed: approxPerExample*padded + int64(opts.Threads)*(threadPerExample*padded+perThread) +
		perHeldFeature*int64(held) + batches}
	if opts.Method != Reference {
		f.Prepared = firstForm(examples, opts.Method).bytesFor(examples, held)
	}
	return f
}

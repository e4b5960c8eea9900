package search

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/sched/farm"
)

// Source is a kernel.Source that can give a feature's values in parts.
type Source interface {
	kernel.Source
	// ValuesFrom is Values for the examples from the first on. Both first and len(dst) are multiples of simd.Block.
	ValuesFrom(feature, first int, dst []float32)
}

// partSize is the number of values that are computed at a time, so that they stay in the first-level cache.
const partSize = 2048

// Thresholds is the Searcher of numeric features. Its rule is a threshold, as a little-endian float64.
type Thresholds struct {
	*kernel.Searcher
	source Source
	passes passes.ISA
	round  int
	values [partSize]float32
	rule   [8]byte
}

// NewThresholds searches the values of a source.
func NewThresholds(source Source, opts kernel.Options) *Thresholds {
	return &Thresholds{Searcher: kernel.NewSearcher(source, opts), source: source, passes: passes.For(opts.ISA)}
}

func (s *Thresholds) Passes() passes.ISA { return s.passes }

func (s *Thresholds) Len() int { return s.source.Features() }

func (s *Thresholds) ShareBounds(exchange farm.Exchange) { s.Searcher.ShareBounds(offering(exchange)) }

// Enter gives the kernel the weights, if the round is new.
func (s *Thresholds) Enter(round int, weights []int32) {
	if round != s.round {
		s.round = round
		s.SetWeights(weights)
	}
}

func (s *Thresholds) Prepare(round int, weights, features []int32) {
	s.Enter(round, weights)
	s.Searcher.Prepare(features)
}

func (s *Thresholds) Best(round int, weights, features []int32) Split {
	s.Enter(round, weights)
	cut := s.Search(features)
	if cut.Feature < 0 || s.Beaten() {
		return NoSplit
	}
	lower, upper := s.Neighbours(cut)
	threshold := Midpoint(float64(lower), float64(upper))
	return Split{cut.Feature, binary.LittleEndian.AppendUint64(s.rule[:0], math.Float64bits(threshold)), cut.Below}
}

// Neighbours returns the values next to a cut.
func (s *Thresholds) Neighbours(cut kernel.Cut) (lower, upper float32) {
	lower, upper = float32(math.Inf(-1)), float32(math.Inf(1))
	for first := 0; first < s.source.Examples(); first += partSize {
		low, high := s.passes.Neighbours(s.part(cut.Feature, first), cut.Pivot)
		lower, upper = max(lower, low), min(upper, high)
	}
	return lower, upper
}

// Midpoint is more than lower and at most upper, even where the sum overflows or rounds down.
func Midpoint(lower, upper float64) float64 {
	middle := (lower + upper) / 2
	if math.IsInf(middle, 0) {
		middle = float64(lower/2) + float64(upper/2)
	}
	if middle > lower {
		return middle
	}
	return upper
}

// RoundedUp is the float32 threshold that puts the same float32 values below.
func RoundedUp(threshold float64) float32 {
	rounded := float32(threshold)
	if float64(rounded) < threshold {
		return math.Nextafter32(rounded, float32(math.Inf(1)))
	}
	return rounded
}

func (s *Thresholds) Divide(split Split, below passes.Bits) error {
	if err := split.CheckThreshold(); err != nil {
		return err
	}
	s.MarkBelow(split.Candidate, RoundedUp(split.Threshold()), below)
	return nil
}

// MarkBelow puts the examples whose value is less than the pivot into a set that is empty.
func (s *Thresholds) MarkBelow(feature int, pivot float32, below passes.Bits) {
	for first := 0; first < s.source.Examples(); first += partSize {
		s.passes.MarkBelow(below[first/passes.Group:], s.part(feature, first), pivot)
	}
}

// part returns up to partSize values, which are valid until the next call.
func (s *Thresholds) part(feature, first int) []float32 {
	n := min(partSize, s.source.Examples()-first)
	s.source.ValuesFrom(feature, first, s.values[:simd.Padded(n)])
	return s.values[:n]
}

// CheckThreshold reports whether the rule, which may come from another rank or a file, is a threshold.
func (split Split) CheckThreshold() error {
	if len(split.Rule) != 8 {
		return errors.New("a round's threshold is damaged")
	}
	return nil
}

// Threshold reads the rule of a split of numbers. It is 0 for the split that splits nothing.
func (split Split) Threshold() float64 {
	if split.Candidate < 0 {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(split.Rule))
}

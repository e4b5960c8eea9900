package search

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/sched/farm"
)

// Thresholds is the Searcher of numeric features. Its rule is a threshold, as a little-endian float64.
type Thresholds struct {
	*kernel.Searcher
	// Threshold places the threshold of a cut, given the feature's values. The default is halfway
	// between the two values next to the cut.
	Threshold func(cut kernel.Cut, values []float32) float64

	source kernel.Source
	round  int
	values []float32
	rule   [8]byte
}

// NewThresholds searches the values of a source.
func NewThresholds(source kernel.Source, opts kernel.Options) *Thresholds {
	values := make([]float32, simd.Padded(source.Examples()))
	return &Thresholds{Searcher: kernel.NewSearcher(source, opts), Threshold: halfway, source: source, values: values}
}

func (s *Thresholds) Len() int { return s.source.Features() }

func (s *Thresholds) ShareBounds(exchange farm.Exchange) { s.Searcher.ShareBounds(offering(exchange)) }

func (s *Thresholds) enter(round int, weights []int32) {
	if round != s.round {
		s.round = round
		s.SetWeights(weights)
	}
}

func (s *Thresholds) Prepare(round int, weights, features []int32) {
	s.enter(round, weights)
	s.Searcher.Prepare(features)
}

func (s *Thresholds) Best(round int, weights, features []int32) Split {
	s.enter(round, weights)
	cut := s.Search(features)
	if cut.Feature < 0 || s.Beaten() {
		return noSplit
	}
	threshold := s.Threshold(cut, s.valuesOf(cut.Feature))
	return Split{cut.Feature, binary.LittleEndian.AppendUint64(s.rule[:0], math.Float64bits(threshold)), cut.Below}
}

func halfway(cut kernel.Cut, values []float32) float64 {
	lower, upper := float32(math.Inf(-1)), float32(math.Inf(1))
	for _, value := range values {
		if value > lower && value < cut.Pivot {
			lower = value
		} else if value < upper && value >= cut.Pivot {
			upper = value
		}
	}
	return Midpoint(float64(lower), float64(upper))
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

func (s *Thresholds) Divide(split Split, below []bool) error {
	if err := split.CheckThreshold(); err != nil {
		return err
	}
	threshold := split.Threshold()
	for i, value := range s.valuesOf(split.Candidate) {
		below[i] = float64(value) < threshold
	}
	return nil
}

func (s *Thresholds) valuesOf(feature int) []float32 {
	s.source.Values(feature, s.values)
	return s.values[:s.source.Examples()]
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

package search

import (
	"encoding/binary"
	"errors"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/sched/farm"
)

// CodeSets is the Searcher of categorical features. Its rule is the CodeSet that goes below,
// as eight little-endian uint32.
type CodeSets struct {
	*kernel.SetSearcher
	source kernel.CodeSource
	passes passes.ISA
	round  int
	codes  []uint8 // of the latest winner
	rule   [kernel.Codes / 8]byte
}

// NewCodeSets searches the codes of a source.
func NewCodeSets(source kernel.CodeSource, opts kernel.Options) *CodeSets {
	return &CodeSets{SetSearcher: kernel.NewSetSearcher(source, opts), source: source, passes: passes.For(opts.ISA)}
}

func (s *CodeSets) Passes() passes.ISA { return s.passes }

func (s *CodeSets) Len() int { return s.source.Features() }

func (s *CodeSets) ShareBounds(exchange farm.Exchange) { s.SetSearcher.ShareBounds(offering(exchange)) }

func (s *CodeSets) enter(round int, weights []int32) {
	if round != s.round {
		s.round = round
		s.SetWeights(weights)
	}
}

func (s *CodeSets) Prepare(round int, weights, features []int32) {
	s.enter(round, weights)
	s.SetSearcher.Prepare(features)
}

func (s *CodeSets) Best(round int, weights, features []int32) Split {
	s.enter(round, weights)
	cut := s.Search(features)
	if cut.Feature < 0 || s.Beaten() {
		return NoSplit
	}
	for i, word := range cut.Set {
		binary.LittleEndian.PutUint32(s.rule[4*i:], word)
	}
	return Split{cut.Feature, s.rule[:], cut.Below}
}

func (s *CodeSets) Divide(split Split, below passes.Bits) error {
	if s.codes == nil {
		s.codes = make([]uint8, s.source.Examples())
	}
	s.source.Codes(split.Candidate, s.codes)
	return DivideByCodes(s.codes, split, below)
}

// DivideByCodes is Searcher.Divide for a rule that is a set of codes, given the code of each example.
func DivideByCodes(codes []uint8, split Split, below passes.Bits) error {
	if len(split.Rule) != kernel.Codes/8 {
		return errors.New("a round's set of codes is damaged")
	}
	set := passes.Bits(split.Rule) // Little-endian words have their bits in this order.
	for i, code := range codes {
		below.AddIf(i, set.At(int(code)) == 1)
	}
	return nil
}

// Codes reads the rule of a split of codes. It is empty for the split that splits nothing.
func (split Split) Codes() *kernel.CodeSet {
	set := new(kernel.CodeSet)
	_, _ = binary.Decode(split.Rule, binary.LittleEndian, set) // It fails only without a rule.
	return set
}

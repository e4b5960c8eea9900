package search

import (
	"encoding/binary"
	"errors"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/sched/farm"
)

// CodeSets is the Searcher of categorical features. Its rule is the CodeSet that goes below,
// as eight little-endian uint32.
type CodeSets struct {
	*kernel.SetSearcher
	source kernel.CodeSource
	round  int
	rule   [kernel.Codes / 8]byte
}

// NewCodeSets searches the codes of a source.
func NewCodeSets(source kernel.CodeSource, opts kernel.Options) *CodeSets {
	return &CodeSets{SetSearcher: kernel.NewSetSearcher(source, opts), source: source}
}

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
		return noSplit
	}
	for i, word := range cut.Set {
		binary.LittleEndian.PutUint32(s.rule[4*i:], word)
	}
	return Split{cut.Feature, s.rule[:], cut.Below}
}

func (s *CodeSets) Divide(split Split, below []bool) error {
	return DivideByCodes(s.source, split, below)
}

// DivideByCodes is Searcher.Divide for a rule that is a set of codes.
func DivideByCodes(source kernel.CodeSource, split Split, below []bool) error {
	if len(split.Rule) != kernel.Codes/8 {
		return errors.New("a round's set of codes is damaged")
	}
	set, codes := split.Codes(), make([]uint8, len(below))
	source.Codes(split.Candidate, codes)
	for i, code := range codes {
		below[i] = set.Has(code)
	}
	return nil
}

// Codes reads the rule of a split of codes. It is empty for the split that splits nothing.
func (split Split) Codes() *kernel.CodeSet {
	set := new(kernel.CodeSet)
	_, _ = binary.Decode(split.Rule, binary.LittleEndian, set) // It fails only without a rule.
	return set
}

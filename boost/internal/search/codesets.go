package search

import (
	"encoding/binary"
	"errors"

	"github.com/gridboost/gridboost/boost/internal/kernel"
)

// CodeSets is the Searcher of categorical features. Its rule is the CodeSet that goes below,
// as eight little-endian uint32.
type CodeSets struct {
	*kernel.SetSearcher
	source kernel.CodeSource
	round  int
}

// NewCodeSets searches the codes of a source.
func NewCodeSets(source kernel.CodeSource, opts kernel.Options) *CodeSets {
	return &CodeSets{SetSearcher: kernel.NewSetSearcher(source, opts), source: source}
}

func (s *CodeSets) Len() int { return s.source.Features() }

func (s *CodeSets) Best(round int, weights, features []int32) Split {
	if round != s.round {
		s.round = round
		s.SetWeights(weights)
	}
	cut := s.Search(features)
	if cut.Feature < 0 {
		return noSplit
	}
	rule, _ := binary.Append(nil, binary.LittleEndian, cut.Set) // It cannot fail on an array.
	return Split{cut.Feature, rule, cut.Below}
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

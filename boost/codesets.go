package boost

import (
	"encoding/binary"
	"errors"

	"github.com/gridboost/gridboost/boost/internal/kernel"
)

// CodeSet has bit c%32 of word c/32 set for each code c in it.
type CodeSet = kernel.CodeSet

// codeSets is the Learner of categorical features. Its rule is the CodeSet that goes below.
type codeSets struct {
	*kernel.SetSearcher
	source kernel.CodeSource
	round  int
}

func newCodeSets(source kernel.CodeSource, opts kernel.Options) *codeSets {
	return &codeSets{SetSearcher: kernel.NewSetSearcher(source, opts), source: source}
}

func (s *codeSets) Len() int { return s.source.Features() }

func (s *codeSets) Search(round *Round, features []int32) (Split, error) {
	if round.Number != s.round {
		s.round = round.Number
		s.SetWeights(round.Weights)
	}
	cut := s.SetSearcher.Search(features)
	if cut.Feature < 0 {
		return NoSplit, nil
	}
	rule, err := binary.Append(nil, binary.LittleEndian, cut.Set)
	return Split{cut.Feature, rule, cut.Below}, err
}

func (s *codeSets) Sides(split Split, below []bool) error {
	if len(split.Rule) != kernel.Codes/8 {
		return errors.New("a round's set of codes is damaged")
	}
	set, codes := codeSetOf(split), make([]uint8, len(below))
	s.source.Codes(split.Candidate, codes)
	for i, code := range codes {
		below[i] = set.Has(code)
	}
	return nil
}

func codeSetOf(split Split) *CodeSet {
	set := new(CodeSet)
	_, _ = binary.Decode(split.Rule, binary.LittleEndian, set) // NoSplit has no rule, and the empty set
	return set
}

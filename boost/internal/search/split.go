package search

import (
	"encoding/binary"
	"errors"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched/farm"
)

// Split converts to boost.Split. Its Rule goes into checkpoints, so each encoding of it is a stored format.
type Split struct {
	Candidate int
	Rule      []byte
	Below     kernel.Tally
}

// NoSplit splits nothing.
var NoSplit = Split{Candidate: -1}

// splitHeader is the size of the candidate and the tally, as three little-endian int32.
const splitHeader = 12

// Encode returns the split as a round's result: its header, then its rule.
func (split Split) Encode(memory *slab.Slab[byte]) []byte {
	b := memory.Take(splitHeader + len(split.Rule))
	for i, number := range [...]int64{int64(split.Candidate), split.Below.Pos, split.Below.Neg} {
		binary.LittleEndian.PutUint32(b[4*i:], uint32(number))
	}
	copy(b[splitHeader:], split.Rule)
	return b
}

// Fetcher is a Searcher whose rank may lack the features' values, and fetches those that it searches from rank 0.
// The rules that Best finds are live: they carry the side of each example. Divide takes live and stored rules.
type Fetcher interface {
	// Err is why Best or Prepare has failed, if one has.
	Err() error
	// Stored returns a split that Divide has taken with its stored rule, or without a rule on a rank that lacks
	// the values.
	Stored(split Split) (Split, error)
}

var errDamaged = errors.New("a round's result is damaged")

// DecodeSplit undoes Encode. The rule is a part of b.
func DecodeSplit(b []byte) (Split, error) {
	if len(b) < splitHeader {
		return NoSplit, errDamaged
	}
	number := func(i int) int64 { return int64(int32(binary.LittleEndian.Uint32(b[4*i:]))) }
	return Split{int(number(0)), b[splitHeader:], kernel.Tally{Pos: number(1), Neg: number(2)}}, nil
}

// offering joins the kernel to the runtime's exchange. An offer is a split without its rule, which is
// all that Merge needs to compare it.
func offering(exchange farm.Exchange) kernel.Exchange {
	var memory slab.Slab[byte]
	return func(own kernel.Cut, offer bool) (kernel.Tally, bool) {
		var encoded []byte
		if offer {
			encoded = Split{Candidate: own.Feature, Below: own.Below}.Encode(&memory)
		}
		best, err := DecodeSplit(exchange(encoded))
		return best.Below, err == nil
	}
}

// Package bytepool is the family of features whose values are stored as bytes, such as channel features.
// A tree is offered a random share of them, and the search tries every threshold of each.
package bytepool

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched/farm"
)

// Bank is the search.Family of some examples.
type Bank struct {
	Features int
	// Of each Share neighbouring features, a tree is offered one. Those groups are the candidates.
	Share int
	// Blocks have the examples in order. Each has the values of its own, feature by feature.
	Blocks [][]uint8
}

// Candidates is the number of features that a tree is offered.
func (b *Bank) Candidates() int { return (b.Features + b.Share - 1) / b.Share }

func (b *Bank) column(block, feature int) []uint8 {
	examples := len(b.Blocks[block]) / b.Features
	return b.Blocks[block][feature*examples:][:examples]
}

// ruleBytes is the size of a rule: the feature as a little-endian uint32, and the least value that is not below.
const ruleBytes = 5

// Stump implements search.Family.
func (*Bank) Stump(split search.Split) search.Stump {
	if split.Candidate < 0 {
		return search.Stump{}
	}
	return search.Stump{Index: int(binary.LittleEndian.Uint32(split.Rule)), Threshold: float64(split.Rule[4])}
}

// Searcher is a search.Searcher that prepares nothing.
type Searcher struct {
	bank     *Bank
	opts     kernel.Options
	exchange farm.Exchange
	tree     uint64
	searched int

	// These are of the latest round. Active has the examples with some weight, by block.
	round     int
	objective kernel.Objective
	active    [][]example
	best      []cut // by thread
	rule      [ruleBytes]byte
}

// example has a weight of the positive class in the lower half of packed, and one of the negative in the upper.
type example struct {
	packed uint64
	index  int
}

type cut struct {
	candidate, feature, threshold int
	below                         kernel.Tally
}

// NewSearcher implements search.Family with a *Searcher.
func (b *Bank) NewSearcher(opts kernel.Options) search.Searcher {
	active, best := make([][]example, len(b.Blocks)), make([]cut, max(opts.Threads, 1))
	return &Searcher{bank: b, opts: opts, active: active, best: best}
}

// Offer draws the features for the next searches from a number, which stands for the seed and the tree.
func (s *Searcher) Offer(tree uint64) { s.tree = tree }

func (s *Searcher) featureOf(candidate int) int {
	var random rand.PCG
	random.Seed(s.tree, uint64(candidate))
	first := candidate * s.bank.Share
	return first + int(random.Uint64()%uint64(min(s.bank.Share, s.bank.Features-first)))
}

func (s *Searcher) Len() int                           { return s.bank.Candidates() }
func (s *Searcher) Passes() passes.ISA                 { return passes.For(s.opts.ISA) }
func (s *Searcher) Survivors() int                     { return s.searched }
func (s *Searcher) ShareBounds(exchange farm.Exchange) { s.exchange = exchange }
func (*Searcher) Prepare(int, []int32, []int32)        {}
func (*Searcher) Release([]int32)                      {}

func (s *Searcher) setWeights(weights []int32) {
	var total uint64
	for block := range s.active {
		count := len(s.bank.Blocks[block]) / s.bank.Features
		if s.active[block] == nil {
			s.active[block] = make([]example, count)
		}
		active, kept := s.active[block][:count], 0
		for i, w := range weights[:count] {
			packed := uint64(max(w, -w)) << (uint32(w) >> 31 * 32 & 63)
			if active[kept], total = (example{packed, i}), total+packed; w != 0 {
				kept++
			}
		}
		s.active[block], weights = active[:kept], weights[count:]
	}
	s.objective = kernel.Objective{Loss: s.opts.Loss, Total: unpacked(total)}
}

func unpacked(packed uint64) kernel.Tally {
	return kernel.Tally{Pos: int64(uint32(packed)), Neg: int64(packed >> 32)}
}

// together is the number of features whose histograms share one pass over the examples.
const together = 4

// Best implements search.Searcher.
func (s *Searcher) Best(round int, weights, candidates []int32) search.Split {
	if round != s.round {
		s.round = round
		s.setWeights(weights)
	}
	for thread := range s.best {
		s.best[thread] = cut{candidate: -1}
	}
	parallel.For(len(s.best), (len(candidates)+together-1)/together, func(thread, i int) {
		s.search(&s.best[thread], candidates[i*together:min((i+1)*together, len(candidates))])
		if thread == 0 && s.exchange != nil {
			s.exchange(nil)
		}
	})
	best := s.best[0]
	for _, other := range s.best[1:] {
		if s.better(other, best) {
			best = other
		}
	}
	if s.searched += len(candidates); best.candidate < 0 {
		return search.NoSplit
	}
	binary.LittleEndian.PutUint32(s.rule[:], uint32(best.feature))
	s.rule[4] = uint8(best.threshold)
	return search.Split{Candidate: best.candidate, Rule: s.rule[:], Below: best.below}
}

func (s *Searcher) better(a, b cut) bool {
	order := s.objective.Compare(a.below, b.below)
	return order < 0 || order == 0 && a.candidate < b.candidate
}

type histogram [256]uint64

func (s *Searcher) search(best *cut, candidates []int32) {
	var histograms [together]histogram
	var features [together]int
	for i, candidate := range candidates {
		features[i] = s.featureOf(int(candidate))
	}
	for block, active := range s.active {
		column := func(i int) []uint8 { return s.bank.column(block, features[i]) }
		if len(candidates) == together {
			countTogether(&histograms, active, column(0), column(1), column(2), column(3))
			continue
		}
		for i := range candidates {
			count(&histograms[i], active, column(i))
		}
	}
	for i, candidate := range candidates {
		s.tryThresholds(best, cut{candidate: int(candidate), feature: features[i]}, &histograms[i])
	}
}

func count(h *histogram, active []example, values []uint8) {
	for _, e := range active {
		h[values[e.index]] += e.packed
	}
}

func countTogether(h *[together]histogram, active []example, a, b, c, d []uint8) {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	for _, e := range active {
		h[0][a[e.index]] += e.packed
		h[1][b[e.index]] += e.packed
		h[2][c[e.index]] += e.packed
		h[3][d[e.index]] += e.packed
	}
}

// tryThresholds places each halfway between two neighbouring values that have some weight, and rounds it up.
func (s *Searcher) tryThresholds(best *cut, c cut, h *histogram) {
	estimate := func(below kernel.Tally) float32 {
		above := s.objective.Total.Minus(below)
		return s.opts.Loss.Estimate(float32(below.Pos), float32(below.Neg), float32(above.Pos), float32(above.Neg))
	}
	const tolerance = 1 + 4*simd.Tolerance
	limit, below, last := estimate(best.below)*tolerance, uint64(0), 0
	for value, packed := range h {
		if packed == 0 {
			continue
		}
		if c.below, c.threshold = unpacked(below), (last+value+1)/2; estimate(c.below) <= limit && s.better(c, *best) {
			*best, limit = c, estimate(c.below)*tolerance
		}
		below, last = below+packed, value
	}
}

// Divide implements search.Searcher.
func (s *Searcher) Divide(split search.Split, below passes.Bits) error {
	if len(split.Rule) != ruleBytes || binary.LittleEndian.Uint32(split.Rule) >= uint32(s.bank.Features) {
		return errors.New("a round's threshold is damaged")
	}
	feature, threshold, first := s.bank.Stump(split).Index, split.Rule[4], 0
	for block := range s.bank.Blocks {
		values := s.bank.column(block, feature)
		markBelow(below, first, values, threshold)
		first += len(values)
	}
	return nil
}

// markBelow takes the examples from first on. Where they fill a byte of the set, it compares eight in one word.
func markBelow(below passes.Bits, first int, values []uint8, threshold uint8) {
	const ones, highs, gather = 0x0101010101010101, 0x8080808080808080, 0x0002040810204081
	limits := ones * uint64(threshold)
	for i := 0; i < len(values); i++ {
		if (first+i)%passes.Group != 0 || i+passes.Group > len(values) {
			below.AddIf(first+i, values[i] < threshold)
			continue
		}
		// The subtraction compares the lower seven bits, and no byte borrows from the next.
		word := binary.LittleEndian.Uint64(values[i:])
		less := (^word&limits | ^(word^limits)&^((word|highs)-limits&^highs)) & highs
		below[(first+i)/passes.Group], i = uint8(less*gather>>56), i+passes.Group-1
	}
}

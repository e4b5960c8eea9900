package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// overflow bounds the features for which the store has no room. They take turns in a few spare tiles, where they are
// coded afresh in every round. That costs a fraction of searching them.
type overflow struct {
	*store
	bytes int64
	// approx takes only fresh steps, and has reached the round's weights if advanced is set.
	approx   approximation
	advanced bool
	// asked is the latest features, and ordered has them ascending, as neighbours are computed from the same data.
	asked, ordered []int32
	// bins keeps those of the first turns, so that they need not be chosen again. It may grow to binsBytes.
	bins      []byte
	binsBytes int
	binsAge   int
}

// binsRounds is how long the overflow keeps bins, which suit the weights less and less.
const binsRounds = 16

// makeOverflow takes up to a quarter of the budget from the store, which may have to give up some blocks.
func (s *Searcher) makeOverflow() {
	st, slots, share := s.store, simd.TileWidth, s.opts.Memory/8
	if coarsest.bytesFor(st.examples, slots) > share {
		slots = simd.StripWidth
	}
	size := coarsest.bytesFor(st.examples, slots)
	wanted := min(len(st.unprepared), len(s.threads)*codingBatch*simd.TileWidth)
	count := min(int64((wanted+slots-1)/slots), share/size)
	o := &overflow{store: newStore(coarsest, st.examples, count*size)}
	if s.threads[0].combiner != nil && count > 0 {
		o.binsBytes = min(len(st.asked)*(skipBytes+treeBytes), int(share))
	}
	o.bytes = count*size + int64(o.binsBytes)*9/8 // The bins are on the heap, where garbage adds an eighth.
	for i := len(st.blocks) - 1; i >= 0 && st.spare < o.bytes; i-- {
		if b := st.blocks[i]; b != nil {
			st.release(b.features)
		}
	}
	for st.spare, s.overflow = st.spare-o.bytes, o; count > 0; count-- {
		o.reserve(slots)
	}
}

// searchUnprepared searches features that are in no block of the store.
func (s *Searcher) searchUnprepared(features []int32) {
	if o := s.overflow; o != nil && len(o.blocks) > 0 && len(features) >= simd.Lanes {
		if !o.advanced {
			o.approx.advance(&s.round, coarsest.planes(), true)
			o.advanced = true
		}
		if o.binsAge++; o.binsAge == binsRounds || !slices.Equal(features, o.asked) {
			o.asked, o.ordered = append(o.asked[:0], features...), append(o.ordered[:0], features...)
			o.bins, o.binsAge = slices.Grow(o.bins[:0], o.binsBytes), 0
			slices.Sort(o.ordered)
		}
		for features, at := o.ordered, 0; len(features) > 0; {
			features, at = s.takeTurn(features, at)
		}
		return
	}
	s.whole = features
	parallel.While(len(s.threads), len(features), s.refineUnprepared)
}

// takeTurn searches as many of the features as the spare tiles hold. Their bins start at a place in overflow.bins.
// It returns the same for the next turn.
func (s *Searcher) takeTurn(features []int32, at int) (rest []int32, next int) {
	o := s.overflow
	o.wanted, next = o.wanted[:0], at
	for _, b := range o.blocks {
		count, bins := min(len(features), len(b.bounds)), b.binsMemory()
		if count == 0 {
			break
		}
		b.features, features, b.wanted = append(b.features[:0], features[:count]...), features[count:], b.wanted[:0]
		for index := range count {
			b.wanted = append(b.wanted, uint16(index))
		}
		if b.binned = next+len(bins) <= len(o.bins); b.binned {
			copy(bins, o.bins[next:])
		}
		o.wanted, next = append(o.wanted, b), next+len(bins)
	}
	s.fill(o.store, o.wanted)
	for _, b := range o.wanted {
		if bins := b.binsMemory(); at == len(o.bins) && at+len(bins) <= o.binsBytes {
			o.bins = append(o.bins, bins...)
		}
		at += len(b.binsMemory())
	}
	s.searchBlocks(o.store, &o.approx)
	return features, next
}

// refineWhole searches the ith feature that has no bound.
func (s *Searcher) refineWhole(thread, i int) bool {
	s.threads[thread].refine(int(s.whole[i]))
	if thread == 0 {
		s.round.open()
	}
	return true
}

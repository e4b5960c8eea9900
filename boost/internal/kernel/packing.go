package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// pendingBlocks is how many blocks' worth of coded features may be pending, as a block takes only one thread to fill.
// With fewer threads they are packed sooner, which spares the memory of their columns.
const pendingBlocks = 4

// codingBatch is how many tiles a thread codes together, span by span.
const codingBatch = 8

// Prepare does the costly part of preparing distinct features that a later Search will ask for, in time proportional
// to their number. It follows SetWeights.
func (s *Searcher) Prepare(features []int32) {
	if s.store != nil {
		s.settleForm()
		s.addPending(features)
	}
	s.round.poll(0)
}

func (s *Searcher) addPending(features []int32) {
	st := s.store
	for _, feature := range features {
		_, placed := st.places[feature]
		if _, waits := st.columns[feature]; !placed && !waits {
			st.pending, st.columns[feature] = append(st.pending, feature), nil
		}
	}
	if width := st.form.width(); st.form == sorted || len(st.pending) >= min(pendingBlocks, len(s.threads))*width {
		s.pack(st.pending[:len(st.pending)/width*width])
	}
	if st.form == sorted || !st.roomForColumns(len(st.pending)) {
		return
	}
	var uncoded []int32
	var columns []*column
	for _, feature := range st.pending {
		if st.columns[feature] == nil {
			st.columns[feature] = newColumn(st.form.planes(), st.examples)
			uncoded, columns = append(uncoded, feature), append(columns, st.columns[feature])
		}
	}
	since := s.round.clock()
	s.round.draw()
	parallel.For(len(s.threads), (len(uncoded)+simd.Lanes-1)/simd.Lanes, func(thread, i int) {
		c, first, end := borrowCoder(st.form.planes(), st.examples), i*simd.Lanes, min((i+1)*simd.Lanes, len(uncoded))
		defer coders.Put(c)
		s.threads[thread].codeColumns(c, uncoded[first:end], columns[first:end])
	})
	s.resolution.coded(len(uncoded), s.round.clock()-since)
}

// roomForColumns reports whether the budget holds so many features twice: as columns, and in the blocks to come.
func (s *store) roomForColumns(features int) bool {
	return 2*s.form.bytesFor(s.examples, features) <= s.spare
}

// pack moves features into new blocks, as far as the budget allows.
func (s *Searcher) pack(features []int32) {
	st := s.store
	var added []*block
	for len(features) > 0 {
		b := st.add(features)
		if b == nil {
			break
		}
		added, features = append(added, b), features[len(b.features):]
	}
	if len(added) > 0 {
		s.fill(st, added)
	}
}

// fill computes the blocks' contents, with the columns of those features that were pending.
func (s *Searcher) fill(st *store, blocks []*block) {
	r, since, features, uncoded := &s.round, s.round.clock(), 0, 0
	for _, b := range blocks {
		features += len(b.features)
		for _, feature := range b.features {
			if feature >= 0 && st.columns[feature] == nil {
				uncoded++
			}
		}
	}
	r.draw()
	combiner, size := s.threads[0].combiner, 1
	bySpan := st.form != sorted && combiner != nil && (s.spansPay(uncoded) || r.drawnTable != nil)
	if bySpan {
		if r.drawnTable == nil {
			r.drawnTable = combiner.Table().Subset(r.drawn[:])
		}
		size = min((len(blocks)+len(s.threads)-1)/len(s.threads), codingBatch*simd.TileWidth*len(blocks)/features)
	}
	parallel.For(len(s.threads), (len(blocks)+size-1)/size, func(thread, i int) {
		switch t := s.threads[thread]; {
		case st.form == sorted:
			t.sortBlock(blocks[i])
		case bySpan:
			t.codeBySpan(blocks[i*size:min((i+1)*size, len(blocks))], st.columns, r.drawnTable)
		default:
			t.codeBlock(blocks[i], st.columns)
		}
	})
	if st.form != sorted {
		s.resolution.coded(uncoded, r.clock()-since)
	}
	st.pending = slices.DeleteFunc(st.pending, func(feature int32) bool {
		_, placed := st.places[feature]
		if placed {
			delete(st.columns, feature)
		}
		return placed
	})
}

// spansPay reports whether coding span by span saves the cost of gathering the drawn examples. That cost is the same
// for every worker, and too high for one with a small share of the pool.
func (s *Searcher) spansPay(uncoded int) bool {
	const leastValues = 1 << 24
	return uncoded >= manyFeatures && (s.round.exchange == nil || s.opts.Share*s.source.Examples() >= leastValues)
}

// repack makes the features of the sparse blocks pending. Their codes are kept if there is room.
func (s *Searcher) repack() {
	st := s.store
	var sparse []*block
	for _, b := range st.blocks {
		if b.sparse() {
			sparse = append(sparse, b)
		}
	}
	for _, b := range sparse {
		features, columns := slices.Clone(b.features), []*column(nil)
		if st.form != sorted && st.roomForColumns(len(st.pending)+len(features)) {
			columns = b.tile.unpack(s.opts.ISA, len(features), st.examples)
		}
		st.release(features)
		for i, feature := range features {
			if feature < 0 {
				continue
			}
			if st.pending, st.columns[feature] = append(st.pending, feature), nil; columns != nil {
				st.columns[feature] = columns[i]
			}
		}
		if width := st.form.width(); len(st.pending) >= len(s.threads)*width {
			s.pack(st.pending[:len(st.pending)/width*width])
		}
		s.round.poll(0)
	}
}

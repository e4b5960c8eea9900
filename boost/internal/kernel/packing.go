package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// pendingBlocks is how many blocks' worth of coded features may be pending, as a block takes only one thread to fill.
// With fewer threads they are packed sooner, which spares the memory of their columns.
const pendingBlocks = 4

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
	for _, feature := range st.pending {
		if st.columns[feature] == nil {
			uncoded, st.columns[feature] = append(uncoded, feature), newColumns(st.form.parts(), st.examples)
		}
	}
	groups, drawn := slices.Collect(slices.Chunk(uncoded, simd.Lanes)), s.round.drawnExamples()
	parallel.For(len(s.threads), len(groups), func(thread, i int) {
		c := borrowCoder(st.examples)
		defer coders.Put(c)
		for _, feature := range groups[i] {
			c.enqueue(feature, st.columns[feature])
		}
		s.threads[thread].codeQueued(c, drawn)
	})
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
		s.fill(added)
	}
}

// fill computes the blocks' contents, with the columns of those features that were pending.
func (s *Searcher) fill(blocks []*block) {
	st, drawn := s.store, s.round.drawnExamples()
	parallel.For(len(s.threads), len(blocks), func(thread, i int) {
		if t := s.threads[thread]; st.form == sorted {
			t.sortBlock(blocks[i])
		} else {
			t.codeBlock(blocks[i], st.columns, drawn)
		}
	})
	st.pending = slices.DeleteFunc(st.pending, func(feature int32) bool {
		_, placed := st.places[feature]
		if placed {
			delete(st.columns, feature)
		}
		return placed
	})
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
		features, columns := slices.Clone(b.features), []column(nil)
		if st.form != sorted && st.roomForColumns(len(st.pending)+len(features)) {
			columns = b.tile.unpack(s.opts.ISA, len(features)*st.form.parts(), st.examples)
		}
		st.release(features)
		for i, feature := range features {
			if feature < 0 {
				continue
			}
			if st.pending, st.columns[feature] = append(st.pending, feature), nil; columns != nil {
				st.columns[feature] = columns[i*st.form.parts():][:st.form.parts()]
			}
		}
		if width := st.form.width(); len(st.pending) >= len(s.threads)*width {
			s.pack(st.pending[:len(st.pending)/width*width])
		}
		s.round.poll(0)
	}
}

package kernel

import (
	"sync"

	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// CodeSource provides categorical features. It serves several goroutines at once.
type CodeSource interface {
	Examples() int
	Features() int
	// Codes fills dst, whose length is Examples().
	Codes(feature int, dst []uint8)
}

// interleave is how many features are counted in one pass. Neighbouring examples often share a code, so their
// additions to its counter form a dependency chain, which the other features' additions can overlap.
const interleave = 4

type weightedExample struct {
	example uint32
	weight  int32
}

// SetSearcher is a Searcher of categorical features, which it splits by sets of codes.
type SetSearcher struct {
	searchState
	source    CodeSource
	members   [2][]weightedExample // of each class, without those that weigh nothing
	asked     []int32
	searchNth func(thread, i int) bool // made once, as a closure for each search would be allocated

	mutex  sync.Mutex
	codes  map[int32][]uint8 // of the prepared features
	budget int64             // the bytes left for more codes
	best   SetCut
}

// NewSetSearcher prepares nothing yet.
func NewSetSearcher(source CodeSource, opts Options) *SetSearcher {
	s := &SetSearcher{source: source, codes: map[int32][]uint8{}, budget: opts.Memory}
	s.init(nil, opts)
	s.searchNth = s.searchGroup
	return s
}

// MeasureSets is Measure for a SetSearcher.
func MeasureSets(examples, _, held int, opts Options) Footprint {
	const perExample, perFeature = 16, 96
	return Footprint{
		Fixed:    int64(examples)*int64(perExample+interleave*opts.Threads) + perFeature*int64(held),
		Prepared: int64(held) * allocated(examples),
	}
}

// allocated allows for Go's size classes.
func allocated(bytes int) int64 { return int64(bytes + bytes/4) }

// SetWeights starts a round, as in Searcher.
func (s *SetSearcher) SetWeights(weights []int32) {
	s.round.Total, s.members = Tally{}, [2][]weightedExample{s.members[0][:0], s.members[1][:0]}
	for i, w := range weights {
		if s.round.Total.Add(w); w != 0 {
			class := uint32(w) >> 31
			s.members[class] = append(s.members[class], weightedExample{uint32(i), max(w, -w)})
		}
	}
	s.round.reset()
	s.best = SetCut{Cut: Constant}
}

// Search returns the best cut of these distinct features and of those searched earlier in the round.
func (s *SetSearcher) Search(features []int32) SetCut {
	s.asked = append(s.asked[:0], features...)
	parallel.While(len(s.threads), (len(features)+interleave-1)/interleave, s.searchNth)
	s.round.open()
	return s.best
}

func (s *SetSearcher) searchGroup(thread, i int) bool {
	t, group := s.threads[thread], s.asked[i*interleave:min((i+1)*interleave, len(s.asked))]
	var codes [interleave][]uint8
	for lane := range codes {
		if codes[lane] = codes[0]; lane < len(group) {
			codes[lane] = s.codesOf(group[lane], &t.spareCodes[lane])
		}
	}
	var counts [interleave]histogram
	s.count(&counts, &codes)
	exhaustive := s.opts.Method == Scan || s.opts.Method == Reference
	for lane, feature := range group {
		if exhaustive || s.round.boundSets(&counts[lane]) <= s.round.limit() {
			t.refined++
			s.offer(s.round.bestSet(int(feature), &counts[lane]))
		}
	}
	if thread == 0 {
		s.round.open()
	}
	return true
}

// Prepare keeps the codes of features that a later Search will ask for, as far as the memory allows.
func (s *SetSearcher) Prepare(features []int32) {
	parallel.For(len(s.threads), len(features), func(thread, i int) {
		s.codesOf(features[i], &s.threads[thread].spareCodes[0])
		s.round.poll(thread)
	})
}

func (s *SetSearcher) count(counts *[interleave]histogram, codes *[interleave][]uint8) {
	for class, members := range s.members {
		if s.opts.Method == Reference {
			for lane := range counts {
				for _, m := range members {
					counts[lane][class][codes[lane][m.example]] += m.weight
				}
			}
			continue
		}
		var sums [interleave][Codes]int32
		countInterleaved(&sums, members, codes[0], codes[1], codes[2], codes[3])
		for lane := range counts {
			counts[lane][class] = sums[lane]
		}
	}
}

// countInterleaved is kept apart so that all it uses stays in registers.
//
//go:noinline
func countInterleaved(sums *[interleave][Codes]int32, members []weightedExample, a, b, c, d []uint8) {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	for _, m := range members {
		i := int(m.example)
		sums[0][a[i]] += m.weight
		sums[1][b[i]] += m.weight
		sums[2][c[i]] += m.weight
		sums[3][d[i]] += m.weight
	}
}

func (s *SetSearcher) offer(cut SetCut) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.round.Better(cut.Cut, s.best.Cut) {
		s.best = cut
	}
	if cut.Feature >= 0 {
		s.round.offer(cut.Cut)
	}
}

// codesOf keeps a feature's codes if the budget allows, and otherwise leaves them in spare.
func (s *SetSearcher) codesOf(feature int32, spare *[]uint8) []uint8 {
	n := s.source.Examples()
	s.mutex.Lock()
	codes, prepared := s.codes[feature]
	if !prepared && s.budget >= allocated(n) {
		codes = make([]uint8, n)
		s.codes[feature], s.budget = codes, s.budget-allocated(n)
	}
	s.mutex.Unlock()
	if codes == nil {
		if *spare == nil {
			*spare = make([]uint8, n)
		}
		codes = *spare
	}
	if !prepared {
		s.source.Codes(int(feature), codes)
	}
	return codes
}

// Release frees what was prepared for the features.
func (s *SetSearcher) Release(features []int32) {
	for _, feature := range features {
		if s.codes[feature] != nil {
			delete(s.codes, feature)
			s.budget += allocated(s.source.Examples())
		}
	}
}

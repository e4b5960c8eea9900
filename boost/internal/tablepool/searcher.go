package tablepool

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// Searcher searches numbers for a threshold and categories for a set, and takes the better split.
// It is a search.Fetcher. The kernel prepares only features whose columns are held, as it may ask for them at any time.
type Searcher struct {
	*search.Thresholds
	table      *columns
	categories *search.CodeSets // nil if no column has categories
	loss       simd.Loss
	err        error

	// The features of the latest search stay divided until others are asked for, or some are released.
	asked                              []int32
	divided                            bool
	held, others, numeric, categorical []int32

	// The best splits of a round get their live rules at once, as their columns may be gone by its end.
	round          int
	byCut, byCodes search.Split
}

// NewSearcher implements search.Family with a *Searcher.
func (f *Family) NewSearcher(opts kernel.Options) search.Searcher {
	table := &columns{
		Family: f, byNumber: map[int32]*column{}, spare: f.columnBudget(opts),
		threads: make([]thread, max(opts.Threads, 1)), poll: func() {},
	}
	opts.Memory -= table.spare
	s := &Searcher{Thresholds: search.NewThresholds(table, opts), table: table, loss: opts.Loss}
	if f.categorical > 0 {
		opts.Memory = 0 // Codes need no preparing beyond being held.
		s.categories = search.NewCodeSets(table, opts)
	}
	return s
}

// columnBudget is the part of the memory that holds columns. If an equal share of the features does not fit, columns
// and the kernel get room for equally many. Otherwise each gets half of the surplus, as a worker may be dealt more.
func (f *Family) columnBudget(opts kernel.Options) int64 {
	workers := max(f.place.Workers, 1)
	share := f.candidatesOf((f.columns + workers - 1) / workers)
	wanted, prepared := f.bytesFor(share), kernel.Measure(f.rows, f.Features(), share, opts).Prepared
	if surplus := opts.Memory - wanted - prepared; surplus >= 0 {
		return min(wanted+surplus/2, f.bytesFor(f.Features()))
	}
	return int64(float64(opts.Memory) * float64(wanted) / float64(wanted+prepared))
}

func (s *Searcher) ShareBounds(exchange farm.Exchange) {
	s.table.poll = func() { exchange(nil) }
	if s.Thresholds.ShareBounds(exchange); s.categories != nil {
		s.categories.ShareBounds(exchange)
	}
}

// Err implements search.Fetcher.
func (s *Searcher) Err() error { return s.err }

// hold loads the features' columns as far as they fit. It puts each feature into s.numeric or s.categorical if its
// column is held, and else into s.others.
func (s *Searcher) hold(features []int32) (ok bool) {
	if s.err == nil && (!s.divided || !slices.Equal(features, s.asked)) {
		s.asked, s.divided, s.held, s.others = append(s.asked[:0], features...), true, s.held[:0], s.others[:0]
		s.err = s.table.hold(features, &s.held, &s.others)
		s.numeric, s.categorical = s.partition(s.held, s.numeric[:0], s.categorical[:0])
		slices.Sort(s.others) // The two candidates of a column can then share one fetch.
	}
	return s.err == nil
}

// partition appends each feature to one of two lists.
func (s *Searcher) partition(features, numeric, categorical []int32) (_, _ []int32) {
	for _, feature := range features {
		if s.table.candidates[feature].kind == categories {
			categorical = append(categorical, feature)
		} else {
			numeric = append(numeric, feature)
		}
	}
	return numeric, categorical
}

func (s *Searcher) Prepare(round int, weights, features []int32) {
	if s.hold(features) {
		s.Thresholds.Prepare(round, weights, s.numeric)
	}
}

func (s *Searcher) Best(round int, weights, features []int32) search.Split {
	if !s.hold(features) {
		return search.NoSplit
	}
	if s.Enter(round, weights); round != s.round {
		s.round, s.byCut.Candidate, s.byCodes.Candidate = round, -1, -1
	}
	s.noteCut(s.Search(s.numeric))
	s.searchCodes(weights, s.categorical)
	for batch := range slices.Chunk(s.others, s.table.batchSize()) {
		s.err = s.table.borrow(batch, func() {
			numeric, categorical := s.partition(batch, nil, nil)
			s.noteCut(s.SearchOnce(numeric))
			s.searchCodes(weights, categorical)
		})
		if s.err != nil {
			return search.NoSplit
		}
	}
	return s.better(weights)
}

// better chooses between the round's best threshold and its best set.
func (s *Searcher) better(weights []int32) search.Split {
	a, b := s.byCut, s.byCodes
	if a.Candidate < 0 || s.Beaten() {
		a = search.NoSplit
	}
	if b.Candidate < 0 || s.categories.Beaten() {
		return a
	}
	objective := kernel.Objective{Loss: s.loss}
	for _, w := range weights {
		objective.Total.Add(w)
	}
	if cmp.Or(objective.Compare(a.Below, b.Below), a.Candidate-b.Candidate) < 0 {
		return a
	}
	return b
}

// noteCut gives the round's best cut its live rule, if it is new.
func (s *Searcher) noteCut(cut kernel.Cut) {
	if cut.Feature < 0 || s.Beaten() || cut.Feature == s.byCut.Candidate && cut.Below == s.byCut.Below {
		return
	}
	lower, upper := s.Neighbours(cut)
	ranks := s.table.of(cut.Feature).ranks
	head, below := s.startRule(&s.byCut, cut.Feature, cut.Below)
	binary.LittleEndian.PutUint32(head, uint32(slices.Index(ranks, lower)))
	binary.LittleEndian.PutUint32(head[4:], uint32(slices.Index(ranks, upper)))
	s.MarkBelow(cut.Feature, cut.Pivot, below)
}

// searchCodes searches categories, and gives the round's best set its live rule, if it is new.
func (s *Searcher) searchCodes(weights, features []int32) {
	if len(features) == 0 {
		return
	}
	split := s.categories.Best(s.round, weights, features)
	if split.Candidate < 0 || split.Candidate == s.byCodes.Candidate {
		return
	}
	head, below := s.startRule(&s.byCodes, split.Candidate, split.Below)
	copy(head, split.Rule)
	_ = s.categories.Divide(split, below) // It fails only for a rule from elsewhere.
}

// startRule renews a split with an empty live rule, whose parts it returns.
func (s *Searcher) startRule(split *search.Split, feature int, tally kernel.Tally) (head []byte, below passes.Bits) {
	size := s.table.candidates[feature].storedRule()
	rule := append(split.Rule[:0], make([]byte, size+(s.table.rows+passes.Group-1)/passes.Group)...)
	*split = search.Split{Candidate: feature, Rule: rule, Below: tally}
	return rule[:size], rule[size:]
}

// Divide takes the sides from a live rule, and asks rank 0 for those of a stored one.
func (s *Searcher) Divide(split search.Split, below passes.Bits) error {
	size := s.table.candidates[split.Candidate].storedRule()
	if len(split.Rule) == size+len(below) {
		copy(below, split.Rule[size:])
		return nil
	}
	ask := s.table.place.Fetch
	if s.table.Source != nil {
		ask = s.table.Serve
	}
	request := binary.LittleEndian.AppendUint32([]byte{wantSides}, uint32(split.Candidate))
	sides, err := ask(append(request, split.Rule...))
	copy(below, sides)
	return err
}

// Stored implements search.Fetcher.
func (s *Searcher) Stored(split search.Split) (search.Split, error) {
	if split.Candidate < 0 {
		return split, nil
	}
	c := s.table.candidates[split.Candidate]
	switch {
	case s.table.Source == nil:
		split.Rule = nil
	case c.kind == categories || len(split.Rule) == c.storedRule():
		split.Rule = slices.Clone(split.Rule[:c.storedRule()])
	default:
		threshold, err := s.table.threshold(c.column, split.Rule)
		split.Rule = binary.LittleEndian.AppendUint64(nil, math.Float64bits(threshold))
		return split, err
	}
	return split, nil
}

func (s *Searcher) Release(features []int32) {
	s.Thresholds.Release(features)
	s.table.release(features)
	s.divided = false
}

// TiedColumns names the other columns whose best split was as good as this one in the latest search.
// It needs kernel.Options.Ties.
func (s *Searcher) TiedColumns(objective kernel.Objective, split search.Split) (names []string) {
	var columns []int32
	winner := s.table.candidates[split.Candidate].column
	add := func(best kernel.Tally, features []int) {
		for _, f := range features {
			if column := s.table.candidates[f].column; column != winner && objective.Compare(best, split.Below) == 0 {
				columns = append(columns, column)
			}
		}
	}
	if add(s.Ties()); s.categories != nil {
		add(s.categories.Ties())
	}
	slices.Sort(columns)
	for _, column := range slices.Compact(columns) {
		names = append(names, s.table.Table.Columns[column].Name)
	}
	return names
}

package tablepool

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// Cells are fetched in pieces of these many bytes. Rank 0 may have one under way to every worker, so among many
// workers they are smaller.
const smallestPiece, largestPiece, allPieces = 64 << 10, 1 << 20, 4 << 20

// column is a column as the kernel sees it.
type column struct {
	ranks []float32 // that of a missing value is NaN
	codes []uint8   // in place of the ranks
	// users says which of its candidates the column is held for. The second puts missing values below.
	users [2]bool
}

// columns is the kernel's source on one rank. It has the columns that the rank holds, and a batch of others that are
// borrowed for one search. Only Values, ValuesFrom and Codes may be called concurrently.
type columns struct {
	*Family
	byNumber map[int32]*column
	spare    int64 // what is left of the budget for held columns
	threads  []thread
	borrowed []column
	fetched  []float64
	// poll lets the rank pass its messages during a long load.
	poll func()
}

// thread is the working memory of one goroutine.
type thread struct {
	ranker kernel.Ranker
	buffer []float64
	err    error
}

func (c candidate) user() int {
	if c.kind == missingBelow {
		return 1
	}
	return 0
}

// hold loads the features' columns as far as the budget allows. It appends each feature to held or to others.
func (c *columns) hold(features []int32, held, others *[]int32) error {
	var added []int32
	for _, feature := range features {
		candidate := c.candidates[feature]
		col := c.byNumber[candidate.column]
		if bytes := c.columnBytes(candidate.kind); col == nil && bytes <= c.spare {
			col, added = new(column), append(added, feature)
			c.byNumber[candidate.column], c.spare = col, c.spare-bytes
		}
		if col == nil {
			*others = append(*others, feature)
			continue
		}
		col.users[candidate.user()], *held = true, append(*held, feature)
	}
	// Stored cells are read fastest in their order.
	slices.Sort(added)
	for batch := range slices.Chunk(added, c.batchSize()) {
		if err := c.load(batch); err != nil {
			return err
		}
	}
	return nil
}

// release frees the columns that are held for no other features than these.
func (c *columns) release(features []int32) {
	for _, feature := range features {
		candidate := c.candidates[feature]
		col := c.byNumber[candidate.column]
		if col == nil {
			continue
		}
		if col.users[candidate.user()] = false; col.users == [2]bool{} {
			delete(c.byNumber, candidate.column)
			c.spare += c.columnBytes(candidate.kind)
		}
	}
}

// borrow calls search while it has the columns of at most batchSize features, none of which it holds.
func (c *columns) borrow(features []int32, search func()) error {
	if c.borrowed == nil {
		c.borrowed = make([]column, c.batchSize())
	}
	added := make([]int32, 0, len(features))
	for _, feature := range features {
		if number := c.candidates[feature].column; c.byNumber[number] == nil {
			c.byNumber[number], added = &c.borrowed[len(added)], append(added, feature)
		}
	}
	err := c.load(added)
	if err == nil {
		search()
	}
	for _, feature := range added {
		delete(c.byNumber, c.candidates[feature].column)
	}
	return err
}

func (c *columns) pieceCells() int {
	return max(smallestPiece, min(allPieces/max(c.place.Workers, 1), largestPiece)) / 8
}

// batchSize is the number of columns in a piece, but at least one for each thread.
func (c *columns) batchSize() int { return min(max(c.pieceCells()/c.rows, len(c.threads)), c.columns) }

// load fills the columns of a batch of features, which have one each.
func (c *columns) load(features []int32) (err error) {
	if c.Source == nil {
		if err := c.fetch(features); err != nil {
			return err
		}
	}
	parallel.While(len(c.threads), len(features), func(thread, i int) bool {
		t, candidate := &c.threads[thread], c.candidates[features[i]]
		var cells []float64
		if c.Source == nil {
			cells = c.fetched[i*c.rows:][:c.rows]
		} else if cells, t.err = c.Column(int(candidate.column), &t.buffer); t.err != nil {
			return false
		}
		if col := c.byNumber[candidate.column]; candidate.kind == categories {
			col.codes = slices.Grow(col.codes[:0], c.rows)[:c.rows]
			encode(col.codes, cells)
		} else {
			col.ranks = slices.Grow(col.ranks[:0], c.rows)[:c.rows]
			t.ranker.Rank(col.ranks, cells)
		}
		return true
	})
	for i := range c.threads {
		err = cmp.Or(err, c.threads[i].err)
	}
	c.poll()
	return err
}

// fetch puts the cells of the features' columns into c.fetched, one after the other.
func (c *columns) fetch(features []int32) error {
	total := len(features) * c.rows
	c.fetched = slices.Grow(c.fetched[:0], total)[:total]
	for from := 0; from < total; from += c.pieceCells() {
		to, request := min(from+c.pieceCells(), total), []byte{wantCells}
		for at := from; at < to; {
			number, row := c.candidates[features[at/c.rows]].column, at%c.rows
			count := min(c.rows-row, to-at)
			request = binary.LittleEndian.AppendUint64(request, uint64(number)*uint64(c.rows)+uint64(row))
			request, at = binary.LittleEndian.AppendUint64(request, uint64(count)), at+count
		}
		reply, err := c.place.Fetch(request)
		if err != nil {
			return err
		}
		copy(floatbytes.Of(c.fetched[from:to]), reply)
	}
	return nil
}

func (c *columns) of(feature int) *column { return c.byNumber[c.candidates[feature].column] }

// Values implements kernel.Source. A missing value gets a rank beyond all others on its side.
func (c *columns) Values(feature int, dst []float32) { c.ValuesFrom(feature, 0, dst) }

// ValuesFrom implements search.Source.
func (c *columns) ValuesFrom(feature, first int, dst []float32) {
	kind, ranks := c.candidates[feature].kind, c.of(feature).ranks[first:]
	if ranks = ranks[:copy(dst, ranks)]; kind == numbers {
		return
	}
	missing := float32(2 * kernel.MaxRank)
	if kind == missingBelow {
		missing = -missing
	}
	for i, rank := range ranks {
		if rank != rank {
			dst[i] = missing
		}
	}
}

// Codes implements kernel.CodeSource.
func (c *columns) Codes(feature int, dst []uint8) { copy(dst, c.of(feature).codes) }

package tablepool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
)

// missingCode is the category of a missing value.
const missingCode = table.MaxCategories

// Cells gives a table's cells, wherever they are. It is safe for concurrent use.
type Cells struct {
	Table *table.Table
	// Stored is as in boost.Rows.
	Stored io.ReaderAt
}

// Read returns so many cells from the first on, which must not be changed. Those that are not in memory are read
// into the buffer, which grows if it must.
func (c Cells) Read(first int64, count int, buffer *[]float64) ([]float64, error) {
	if c.Stored == nil {
		return c.Table.Cells[first:][:count], nil
	}
	*buffer = slices.Grow((*buffer)[:0], count)[:count]
	if n, err := c.Stored.ReadAt(floatbytes.Of(*buffer), 8*first); n < 8*count {
		return nil, fmt.Errorf("reading the table's stored cells at byte %d: %w", 8*first+int64(n), err)
	}
	return *buffer, nil
}

// Column is Read for a whole column.
func (c Cells) Column(column int, buffer *[]float64) ([]float64, error) {
	return c.Read(int64(column)*int64(c.Table.Rows), c.Table.Rows, buffer)
}

// Source is a table on the rank that has its cells, which must not change.
type Source struct {
	Cells
	// Kinds has a byte for each column, from which any rank can make the Bank.
	Kinds []byte
	bank  *Bank
	err   error // of Stump
}

// NewSource looks for missing values, in one pass that also copies the cells' bytes to the writer.
func NewSource(cells Cells, w io.Writer) (*Source, error) {
	s := &Source{Cells: cells, Kinds: make([]byte, len(cells.Table.Columns))}
	var buffer []float64
	for j, column := range s.Table.Columns {
		values, err := s.Column(j, &buffer)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(floatbytes.Of(values)); err != nil {
			return nil, err
		}
		if len(column.Categories) > 0 {
			s.Kinds[j] = categories
		} else if slices.ContainsFunc(values, table.IsMissing) {
			s.Kinds[j] = missingAbove
		}
	}
	s.bank = NewBank(s.Table.Rows, s.Kinds)
	return s, nil
}

// Candidates lists those of the table.
func (s *Source) Candidates() *Bank { return s.bank }

// Bytes is the memory that the source takes.
func (s *Source) Bytes() int64 {
	const columnBytes = 144 // a name, twice
	return 8*int64(len(s.Table.Cells)+s.Table.Rows) + columnBytes*int64(len(s.Kinds))
}

// The first byte of a request says what it is for. All numbers are little-endian.
const (
	// wantCells is followed by ranges, each a first cell and a count as uint64. The reply has the cells' bytes.
	wantCells = iota
	// wantSides is followed by a candidate as uint32 and its stored rule. The reply is the set that goes below.
	wantSides
)

// Serve is farm.App's Serve.
func (s *Source) Serve(request []byte) (reply []byte, err error) {
	if request[0] == wantSides {
		split := search.Split{Candidate: int(binary.LittleEndian.Uint32(request[1:])), Rule: request[5:]}
		_, below, err := s.divide(split)
		return below, err
	}
	ranges, total := slices.Collect(slices.Chunk(request[1:], 16)), uint64(0)
	for _, r := range ranges {
		total += binary.LittleEndian.Uint64(r[8:])
	}
	reply = make([]byte, 0, 8*total)
	var buffer []float64
	for _, r := range ranges {
		cells, err := s.Read(int64(binary.LittleEndian.Uint64(r)), int(binary.LittleEndian.Uint64(r[8:])), &buffer)
		if err != nil {
			return nil, err
		}
		reply = append(reply, floatbytes.Of(cells)...)
	}
	return reply, nil
}

// divide returns the column of a split with a stored rule, and the examples that go below.
func (s *Source) divide(split search.Split) (cells []float64, below passes.Bits, err error) {
	c, below := s.bank.candidates[max(split.Candidate, 0)], passes.NewBits(s.Table.Rows)
	if cells, err = s.Column(int(c.column), new([]float64)); err != nil || split.Candidate < 0 {
		return cells, below, err
	}
	if c.kind == categories {
		codes := make([]uint8, len(cells))
		encode(codes, cells)
		return cells, below, search.DivideByCodes(codes, split, below)
	}
	if err := split.CheckThreshold(); err != nil {
		return nil, nil, err
	}
	threshold := split.Threshold()
	for i, cell := range cells {
		below.AddIf(i, kernel.Finite(cell) < threshold)
		if c.kind == missingBelow {
			below.AddIf(i, table.IsMissing(cell))
		}
	}
	return cells, below, nil
}

func encode(codes []uint8, cells []float64) {
	for i, cell := range cells {
		if codes[i] = missingCode; !table.IsMissing(cell) {
			codes[i] = uint8(cell)
		}
	}
}

var errDamagedRule = errors.New("a round's rule is damaged")

// threshold goes back from the head of a live rule to the table's values. With only missing values on one side, which
// has no row, it is the largest number of that sign.
func (s *Source) threshold(column int32, head []byte) (float64, error) {
	var neighbours [2]float64
	var buffer []float64
	for side, beyond := range [...]float64{-math.MaxFloat64, math.MaxFloat64} {
		row := int(int32(binary.LittleEndian.Uint32(head[4*side:])))
		if row < 0 {
			return beyond, nil
		}
		if row >= s.Table.Rows {
			return 0, errDamagedRule
		}
		cell, err := s.Read(int64(column)*int64(s.Table.Rows)+int64(row), 1, &buffer)
		if err != nil {
			return 0, err
		}
		neighbours[side] = kernel.Finite(cell[0])
	}
	return search.Midpoint(neighbours[0], neighbours[1]), nil
}

// Stump implements search.Family. If the column has no missing values, they go where most examples do.
// If the cells cannot be read, the stump is incomplete and Err says why.
func (s *Source) Stump(split search.Split) search.Stump {
	c := s.bank.candidates[max(split.Candidate, 0)]
	column := s.Table.Columns[c.column]
	stump := search.Stump{Column: &column.Name, Missing: "above"}
	cells, below, err := s.divide(split)
	if err != nil {
		s.err = err
		return stump
	}
	if c.kind == categories {
		stump.Categories = []string{}
	} else {
		stump.Threshold = split.Threshold()
	}
	count := 0
	for i, cell := range cells {
		if below.At(i) == 0 {
			continue
		}
		count++
		if stump.Categories != nil && !table.IsMissing(cell) &&
			!slices.Contains(stump.Categories, column.Categories[int(cell)]) {
			stump.Categories = append(stump.Categories, column.Categories[int(cell)])
		}
	}
	slices.Sort(stump.Categories)
	if i := slices.IndexFunc(cells, table.IsMissing); i >= 0 && below.At(i) == 1 || i < 0 && 2*count > len(cells) {
		stump.Missing = "below"
	}
	return stump
}

// Err is the latest failure of Stump.
func (s *Source) Err() error { return s.err }

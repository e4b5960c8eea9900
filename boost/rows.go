package boost

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
)

// MaxClasses is the most classes that a table may have.
const MaxClasses = 1000

// Rows are labelled examples in a table.
type Rows struct {
	_ struct{} // literals must name their fields

	Table *table.Table
	// Classes names the labels. Of two, the second is the positive class. More are each trained against the rest.
	Classes []string
	// Labels index Classes.
	Labels []int
	// Weights, unless nil, say how much each example counts at the start. One of weight 0 plays no part in training.
	Weights []float64
	// Stored, unless nil, holds the cells in place of Table.Cells, which is then nil: column by column, as float64 in
	// the machine's byte order. It is for tables that do not fit into memory, and must allow concurrent reads.
	Stored io.ReaderAt
	// Validation, unless nil, has held-out rows of the same Classes, on which TrainTable measures each round and
	// calibrates the probabilities. Its columns are found by name.
	Validation *Rows
}

// Check reports what makes the rows unfit for training.
func (r *Rows) Check() error {
	present, err := r.check()
	if err == nil && present < 2 {
		return errors.New("training needs examples of two classes, with some weight")
	}
	return err
}

// check also counts the classes that have some weight.
func (r *Rows) check() (present int, _ error) {
	if r.Table == nil {
		return 0, errors.New("the rows have no table")
	}
	n := r.Table.Rows
	switch {
	case len(r.Labels) != n || r.Weights != nil && len(r.Weights) != n:
		return 0, fmt.Errorf("%d rows have %d labels and %d weights", n, len(r.Labels), len(r.Weights))
	case len(r.Classes) < 2 || len(r.Classes) > MaxClasses:
		return 0, fmt.Errorf("training needs 2 to %d classes, and there are %d", MaxClasses, len(r.Classes))
	}
	sums, total := make([]float64, len(r.Classes)), 0.0
	for i, label := range r.Labels {
		weight := 1.0
		if r.Weights != nil {
			weight = r.Weights[i]
		}
		if total += weight; label < 0 || label >= len(sums) || !(weight >= 0) || math.IsInf(total, 0) {
			return 0, fmt.Errorf("row %d has the label %d and the weight %v, and one of them is out of range",
				i+1, label, weight)
		}
		sums[label] += weight
	}
	for _, sum := range sums {
		present += bit(sum > 0)
	}
	if err := search.CheckSize(n, len(r.Table.Columns)); err != nil {
		return 0, err
	}
	if r.Stored != nil {
		return present, r.checkStored()
	}
	return present, r.Table.Check()
}

func (r *Rows) cells() tablepool.Cells { return tablepool.Cells{Table: r.Table, Stored: r.Stored} }

// Subset copies the rows with those numbers, in that order. Stored cells stay where they are.
func (r *Rows) Subset(rows []int) *Rows {
	subset := &Rows{Classes: r.Classes, Validation: r.Validation}
	if r.Stored == nil {
		subset.Table = r.Table.Subset(rows)
	} else {
		subset.Table = &table.Table{Columns: r.Table.Columns, Rows: len(rows)}
		subset.Stored = storedSubset{r.cells(), slices.Clone(rows)}
	}
	for _, row := range rows {
		if subset.Labels = append(subset.Labels, r.Labels[row]); r.Weights != nil {
			subset.Weights = append(subset.Weights, r.Weights[row])
		}
	}
	return subset
}

// withoutZeroWeights leaves out the rows that would otherwise still place thresholds, and count in the smoothing.
func (r *Rows) withoutZeroWeights() *Rows {
	if !slices.Contains(r.Weights, 0) {
		return r
	}
	var kept []int
	for row, weight := range r.Weights {
		if weight > 0 {
			kept = append(kept, row)
		}
	}
	return r.Subset(kept)
}

// rowsHeader is the first part of packed rows. Its JSON is hashed into a checkpoint's identity, so
// the names and the order of the fields must not change.
type rowsHeader struct {
	Table struct {
		Columns []columnHeader `json:"Columns"`
		Rows    int            `json:"Rows"`
		Cells   []float64      `json:"Cells"` // always null
	} `json:"Table"`
	Classes []string  `json:"Classes"`
	Labels  []int     `json:"Labels"`
	Weights []float64 `json:"Weights"`
}

type columnHeader struct {
	Name       string   `json:"Name"`
	Categories []string `json:"Categories,omitempty"`
}

// Pack lays the rows out as the data of a farm.App, for a Learner or a job of your own. It does
// not copy the cells, but reads all that are Stored. The layout is for the ranks of one job, and is not to be stored.
func (r *Rows) Pack() ([][]byte, error) {
	head, err := r.header(r.Table.Columns)
	cells := r.Table.Cells
	if err == nil && r.Stored != nil {
		cells, err = r.cells().Read(0, r.Table.Rows*len(r.Table.Columns), new([]float64))
	}
	return [][]byte{head, floatbytes.Of(cells)}, err
}

func (r *Rows) header(columns []table.Column) ([]byte, error) {
	h := rowsHeader{Classes: r.Classes, Labels: r.Labels, Weights: r.Weights}
	h.Table.Rows = r.Table.Rows
	for _, c := range columns {
		h.Table.Columns = append(h.Table.Columns, columnHeader(c))
	}
	return json.Marshal(h)
}

// hashedSource returns the table with the hash of Rows.Pack. It has the names as they were hashed, which a model gets.
// They differ from those given if they are not UTF-8.
func (r *Rows) hashedSource() (_ *tablepool.Source, sum string, err error) {
	header, err := r.header(r.Table.Columns)
	if err != nil {
		return nil, "", err
	}
	named, err := UnpackRows([][]byte{header, floatbytes.Of(r.Table.Cells)})
	if err != nil {
		return nil, "", err
	}
	hash := sha256.New()
	hash.Write(header)
	source, err := tablepool.NewSource(tablepool.Cells{Table: named.Table, Stored: r.Stored}, hash)
	return source, hex.EncodeToString(hash.Sum(nil)), err
}

// UnpackRows is the inverse of Pack. The cells share the memory of data.
func UnpackRows(data [][]byte) (*Rows, error) {
	if len(data) != 2 {
		return nil, fmt.Errorf("packed rows have 2 parts, not %d", len(data))
	}
	var h rowsHeader
	if err := json.Unmarshal(data[0], &h); err != nil {
		return nil, err
	}
	cells := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(data[1]))), len(data[1])/8)
	t := &table.Table{Rows: h.Table.Rows, Cells: cells}
	for _, c := range h.Table.Columns {
		t.Columns = append(t.Columns, table.Column(c))
	}
	return &Rows{Table: t, Classes: h.Classes, Labels: h.Labels, Weights: h.Weights}, nil
}

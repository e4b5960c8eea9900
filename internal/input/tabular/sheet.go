package tabular

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/host"
)

// kind says how a column's cells are read.
type kind uint8

const (
	guessed     kind = iota // numbers or text, as the cells show
	numeric                 // anything but numbers is an error
	categorical             // text, as a feature
	mixedText               // guessed to be text, though some cells are numbers
	verbatim                // text, as labels, ids or groups
	index                   // the unnamed first column of pandas and R
	ignored
)

func (k kind) holdsNumbers() bool { return k <= numeric }

// column is a feature, or a column of labels or the like.
type column struct {
	name  string
	texts []string // by row; nil if there are none, and "" for a cell that is a number or missing
	kind  kind
}

// sheet is a file's content, before any rows or columns are chosen.
type sheet struct {
	columns      []column
	rows, stride int
	cells        []float64 // column by column, stride apart; NaN for text
	lines        []int     // the line of each row, or of each column if transposed; nil for an array
	transposed   bool
	decimal      byte
	labels       []string // only a LIBSVM file has its own
	leftOut      []string // examples that --ignore named, if transposed
	notes        []string

	numbers map[string]int // the position of each column, by name
	copies  map[string]int // how many more columns had that name
}

// uncheckedBytes is the memory that is taken without asking whether there is room.
const uncheckedBytes = 64 << 20

// newSheet makes room for at most so many rows and columns.
func newSheet(rows, columns int) (*sheet, error) {
	const rowBytes, columnBytes, addressable = 80, 200, 1 << 44
	if rows < 1 || columns < 1 {
		return nil, errNoRows
	}
	if need := (8*float64(rows)+columnBytes)*float64(columns) + rowBytes*float64(rows); need > uncheckedBytes {
		if room := host.Probe().Memory; room > 0 && need > float64(room) || need > addressable {
			return nil, fmt.Errorf("%d rows of %d columns need %.1f GiB of memory, and %v is free",
				rows, columns, need/(1<<30), host.Bytes(room))
		}
	}
	return &sheet{columns: make([]column, 0, columns), stride: rows, cells: make([]float64, rows*columns),
		numbers: make(map[string]int, columns), copies: map[string]int{}, decimal: '.'}, nil
}

var errNoRows = errors.New("the table has no rows of data")

// add appends a column, and numbers its name if that is taken.
func (s *sheet) add(name string, kinds map[string]kind) *column {
	unique := name
	for s.find(unique) >= 0 {
		s.copies[name]++
		unique = name + "#" + strconv.Itoa(s.copies[name]+1)
	}
	if name != "" {
		s.numbers[unique] = len(s.columns)
	}
	s.columns = append(s.columns, column{name: unique, kind: kinds[unique]})
	return &s.columns[len(s.columns)-1]
}

func (s *sheet) note(format string, line int) { s.notes = append(s.notes, fmt.Sprintf(format, line)) }

// find returns a column's number, or -1.
func (s *sheet) find(name string) int {
	if j, found := s.numbers[name]; found {
		return j
	}
	return -1
}

func (s *sheet) values(j int) []float64 { return s.cells[j*s.stride:][:s.rows] }

// texts returns a column as text, with "" for a missing value.
func (s *sheet) texts(j int) []string {
	texts := make([]string, s.rows)
	copy(texts, s.columns[j].texts)
	for i, value := range s.values(j) {
		if texts[i] == "" {
			texts[i] = formatNumber(value)
		}
	}
	return texts
}

// row says where a row is in the file.
func (s *sheet) row(i int) string {
	switch {
	case s.transposed:
		return fmt.Sprintf("example %d", i+1)
	case s.lines == nil:
		return fmt.Sprintf("row %d", i)
	}
	return fmt.Sprintf("line %d", s.lines[i])
}

// place says where a cell is in the file.
func (s *sheet) place(i, j int) string {
	if s.transposed {
		return fmt.Sprintf("line %d (%q), %s", s.lines[j], s.columns[j].name, s.row(i))
	}
	return fmt.Sprintf("%s, column %q", s.row(i), s.columns[j].name)
}

// suggest helps to find a column that does not exist under this name.
func (s *sheet) suggest(name string) string {
	names := make([]string, len(s.columns))
	for j, c := range s.columns {
		if names[j] = c.name; name != "" && strings.EqualFold(c.name, name) {
			return fmt.Sprintf("there is one called %q", c.name)
		}
	}
	if name != "" && !s.transposed && len(s.columns) > 0 && slices.Contains(s.columns[0].texts, name) {
		return "a row is called so: give --features-in-rows if each row is a feature"
	}
	return "the columns are " + list(names)
}

// transposer stores rows a block at a time, so that it writes whole cache lines of each column.
type transposer struct {
	sheet *sheet
	block []float64
	held  int
}

func newTransposer(s *sheet) *transposer {
	const cached, fewestRows = 1 << 15, 8
	width := len(s.columns)
	return &transposer{sheet: s, block: make([]float64, width*min(s.stride, max(fewestRows, cached/width)))}
}

// next adds a row, for the caller to fill.
func (t *transposer) next() []float64 {
	width := len(t.sheet.columns)
	if t.held*width == len(t.block) {
		t.flush()
	}
	t.held++
	t.sheet.rows++
	return t.block[(t.held-1)*width:][:width]
}

func (t *transposer) flush() {
	s, width := t.sheet, len(t.sheet.columns)
	for j := range width {
		to := s.values(j)[s.rows-t.held:]
		for i := range to {
			to[i] = t.block[i*width+j]
		}
	}
	t.held = 0
}

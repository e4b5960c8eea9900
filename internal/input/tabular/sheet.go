package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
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
	name    string
	kind    kind
	hasText bool
}

// sheet is a file's content, before any rows or columns are chosen.
type sheet struct {
	columns        []column
	rows, mostRows int
	cells          cellStore // a cell that holds text is a NaN from textCell
	block          int       // how many cells to store at a time
	words          []string  // the texts that cells refer to
	lines          []int     // the line of each row, or of each column if transposed; nil for an array
	transposed     bool
	decimal        byte
	labels         []string  // only a LIBSVM file has its own
	weights        []float64 // nil unless a LIBSVM or ARFF file gives some
	leftOut        []string  // examples that --ignore named, if transposed
	notes          []string

	numbers map[string]int // the position of each column, by name
	copies  map[string]int // how many more columns had that name
}

// newSheet makes room for at most so many rows and columns, in place of the sheet of an earlier pass.
func (l *loader) newSheet(rows, columns int) (*sheet, error) {
	if rows < 1 || columns < 1 {
		return nil, errNoRows
	}
	if err := l.closeCells(); err != nil {
		return nil, err
	}
	cells, block, err := l.newCells(rows, columns)
	if err != nil {
		return nil, err
	}
	l.cells = cells
	return &sheet{columns: make([]column, 0, columns), mostRows: rows, cells: cells, block: block,
		numbers: make(map[string]int, columns), copies: map[string]int{}, decimal: '.'}, nil
}

// closeCells gives up the latest sheet's cells, and returns their failure if they had one.
func (l *loader) closeCells() (err error) {
	if l.cells != nil {
		l.cells.close()
		err, l.cells = l.cells.err(), nil
	}
	return err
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

// weigh gives a row the weight that the file states for it.
func (s *sheet) weigh(row int, weight float64) {
	if weight == 1 {
		return
	}
	if s.weights == nil {
		s.weights = slices.Repeat([]float64{1}, s.mostRows)
	}
	s.weights[row] = weight
}

func (s *sheet) note(format string, line int) { s.notes = append(s.notes, fmt.Sprintf(format, line)) }

// find returns a column's number, or -1.
func (s *sheet) find(name string) int {
	if j, found := s.numbers[name]; found {
		return j
	}
	return -1
}

// values returns a column's cells, which are valid until those of another column are asked for.
func (s *sheet) values(j int) []float64 { return s.cells.column(j, s.rows) }

// textBits start the NaNs that stand for text. Their other bits index sheet.words, so text takes no room beside the
// cells, wherever they are stored.
const textBits = 0x7ffc << 48

func textCell(word int) float64 { return math.Float64frombits(textBits | uint64(word)) }

// word returns the text in a cell of a column that has text, or "" if the cell is a number or missing.
func (s *sheet) word(cell float64) string {
	if word := math.Float64bits(cell) ^ textBits; word < uint64(len(s.words)) {
		return s.words[word]
	}
	return ""
}

// onlyTexts returns a column's texts, with "" for a cell that is a number or missing.
func (s *sheet) onlyTexts(j int) []string {
	texts := make([]string, s.rows)
	if s.columns[j].hasText {
		for i, cell := range s.values(j) {
			texts[i] = s.word(cell)
		}
	}
	return texts
}

// texts returns a column as text, with "" for a missing value.
func (s *sheet) texts(j int) []string {
	texts := s.onlyTexts(j)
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
	if name != "" && !s.transposed && len(s.columns) > 0 && slices.Contains(s.onlyTexts(0), name) {
		return "a row is called so: give --features-in-rows if each row is a feature"
	}
	return "the columns are " + list(names)
}

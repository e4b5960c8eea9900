package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

const (
	maxColumns     = 1 << 25
	maxLinesInCell = 200
	noSeparator    = '\n' // which no line holds
)

var errOpenQuote = errors.New("a quote is opened and never closed")

// recordReader splits lines into cells without copying them. encoding/csv makes a string of each
// record, and knows neither CR line ends, runs of blanks nor padding around quotes.
type recordReader struct {
	lines     *infile.Scanner
	separator byte
	line      int      // where the record starts
	cells     [][]byte // valid until the next record
}

// records starts at the given line.
func (t *textFile) records(separator byte, from int) (*recordReader, error) {
	lines, err := t.lines()
	if err != nil {
		return nil, err
	}
	for lines.Number < from-1 {
		if !lines.Scan() {
			break
		}
	}
	return &recordReader{lines: lines, separator: separator}, nil
}

// next goes to the next record that is not blank, or returns io.EOF.
func (r *recordReader) next() error {
	for r.lines.Scan() {
		r.line = r.lines.Number
		text := r.lines.Bytes()
		err := r.split(text)
		if errors.Is(err, errOpenQuote) {
			text = slices.Clone(text)
		}
		for errors.Is(err, errOpenQuote) && r.lines.Number-r.line < maxLinesInCell && r.lines.Scan() {
			if text = append(append(text, ' '), r.lines.Bytes()...); bytes.IndexByte(r.lines.Bytes(), '"') >= 0 {
				err = r.split(text)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", r.line, err)
		}
		if slices.ContainsFunc(r.cells, isFilled) {
			return nil
		}
	}
	if err := r.lines.Err(); err != nil {
		return err
	}
	return io.EOF
}

func isFilled(cell []byte) bool { return len(bytes.TrimFunc(cell, isPadding)) > 0 }

func (r *recordReader) split(text []byte) error {
	if len(text) > maxColumns && bytes.Count(text, []byte{r.separator}) > maxColumns {
		return fmt.Errorf("it has over %d cells", maxColumns)
	}
	if r.separator == ' ' || bytes.IndexByte(text, '"') >= 0 {
		return r.splitQuoted(text)
	}
	cells, start, separator := r.cells[:0], 0, r.separator
	for i, c := range text {
		if c == separator {
			cells, start = append(cells, text[start:i]), i+1
		}
	}
	r.cells = append(cells, text[start:])
	return nil
}

// splitQuoted takes a quote as special only at the start of a cell. Blanks as separators come in runs.
func (r *recordReader) splitQuoted(text []byte) error {
	r.cells = r.cells[:0]
	if r.separator == ' ' {
		text = bytes.TrimRight(text, " \t")
	}
	for {
		text = r.skipBlanks(text)
		if bytes.HasPrefix(text, []byte(`="`)) { // how exports keep Excel from reformatting a cell
			text = text[1:]
		}
		end := 0
		if len(text) > 0 && text[0] == '"' {
			cell, rest, closed := cutQuoted(text[1:])
			if !closed {
				return errOpenQuote
			}
			if text = rest; r.separator != ' ' {
				text = r.skipBlanks(text)
			}
			if len(text) > 0 && !r.separates(text[0]) {
				return fmt.Errorf("the quoted cell %.40q is followed by %.20q; write a quote within quotes twice", cell, text)
			}
			r.cells = append(r.cells, cell)
		} else {
			for end < len(text) && !r.separates(text[end]) {
				end++
			}
			r.cells = append(r.cells, text[:end])
		}
		if end == len(text) {
			return nil
		}
		text = text[end+1:]
	}
}

func (r *recordReader) separates(c byte) bool {
	return c == r.separator || c == '\t' && r.separator == ' '
}

func (r *recordReader) skipBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && r.separator != '\t') {
		text = text[1:]
	}
	return text
}

// cutQuoted cuts text at its first quote that is not doubled.
func cutQuoted(text []byte) (cell, rest []byte, closed bool) {
	for from := 0; ; from += 2 {
		at := bytes.IndexByte(text[from:], '"')
		if at < 0 {
			return nil, nil, false
		}
		doubled := from > 0
		if from += at; from+1 == len(text) || text[from+1] != '"' {
			if cell = text[:from]; doubled {
				cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
			}
			return cell, text[from+1:], true
		}
	}
}

package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"unicode"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

const (
	// MaxCells is the most cells that a record may have.
	MaxCells       = 1 << 25
	maxLinesInCell = 200
)

// Line is a line of a text, with its number from 1.
type Line struct {
	Number int
	Text   string
}

// Lines gives what trim leaves of each line, and skips the lines of which it leaves nothing.
func Lines(text string, trim func(line string) string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for number, line := range infile.Lines(text) {
			if line = trim(line); line != "" && !yield(Line{number, line}) {
				return
			}
		}
	}
}

// Reader reads records, whose quoted cells may span lines.
type Reader struct {
	Splitter
	// Line is where the record starts.
	Line  int
	lines *infile.Scanner
}

// NewReader starts at the line with the number from.
func NewReader(lines *infile.Scanner, separator byte, from int) *Reader {
	for lines.Number < from-1 && lines.Scan() {
	}
	return &Reader{Splitter: Splitter{Separator: separator}, lines: lines}
}

// Next goes to the next record that is not blank, or returns io.EOF.
func (r *Reader) Next() error {
	for r.lines.Scan() {
		r.Line = r.lines.Number
		text := r.lines.Bytes()
		err := r.splitRecord(text)
		if errors.Is(err, errOpenQuote) {
			text = slices.Clone(text)
		}
		for errors.Is(err, errOpenQuote) && r.lines.Number-r.Line < maxLinesInCell && r.lines.Scan() {
			if text = append(append(text, ' '), r.lines.Bytes()...); bytes.IndexByte(r.lines.Bytes(), '"') >= 0 {
				err = r.splitRecord(text)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", r.Line, err)
		}
		if r.Used() > 0 {
			return nil
		}
	}
	return cmp.Or(r.lines.Err(), io.EOF)
}

func (r *Reader) splitRecord(text []byte) error {
	if len(text) > MaxCells && bytes.Count(text, []byte{r.Separator}) > MaxCells {
		return fmt.Errorf("it has over %d cells", MaxCells)
	}
	return r.split(text)
}

// Used counts the record's cells up to the last one that holds more than padding.
func (r *Reader) Used() int {
	used := len(r.Cells)
	for used > 0 && len(bytes.TrimFunc(r.Cells[used-1], IsPadding)) == 0 {
		used--
	}
	return used
}

// IsPadding reports whether a character is white space, or an invisible mark that joined files leave behind.
func IsPadding(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a'
}

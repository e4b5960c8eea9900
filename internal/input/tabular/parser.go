package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

var errChanged = errors.New("the file changed while it was read")

// readDelimited reads CSV and its kin.
func (l *loader) readDelimited(text *textFile) (*sheet, error) {
	sample, err := text.takeSample(l.dialect.separator, l.kinds)
	if err != nil {
		return nil, err
	}
	at, err := sample.layout(l.dialect, l.FeaturesInRows)
	if err != nil {
		return nil, err
	}
	return l.readCells(text, at)
}

// readCells reads the text again if its end overturns what the start suggested.
func (l *loader) readCells(text *textFile, at layout) (*sheet, error) {
	for mark := l.dialect.decimal; ; debug.FreeOSMemory() {
		p := &textParser{loader: l, text: text, layout: at, decimals: decimals{mark: mark}, known: map[string]int{}}
		if err := p.read(); err != nil {
			return nil, err
		}
		// Semicolons come from where 1.234 is over a thousand.
		unsure := p.mark == 0 && (strings.Contains(p.ambiguous, ",") || p.ambiguous != "" && at.separator == ';')
		if unsure && p.fractions {
			p.sheet.notes = append(p.sheet.notes, fmt.Sprintf(
				"line %d: the comma in the text %q is taken to mark thousands (--decimal says otherwise)",
				p.ambiguousLine, p.ambiguous))
		} else if unsure {
			return nil, fmt.Errorf("line %d: %q is ambiguous, as its mark may be for decimals or for thousands; "+
				"give --decimal point or --decimal comma", p.ambiguousLine, p.ambiguous)
		}
		if at.short && !l.FeaturesInRows && repeated(p.sheet.texts(0)) != nil {
			return nil, fmt.Errorf("line %d has one cell fewer than the rows, but their first cells repeat, "+
				"and so are not R's row names; is a heading missing, or a decimal comma not quoted?", at.line)
		}
		mark = cmp.Or(p.mark, '.')
		if again := l.findMixedColumns(p.sheet); !again && (mark == '.' || p.ambiguous == "") {
			p.sheet.decimal = mark
			p.noteLayout()
			return p.sheet, nil
		}
	}
}

// findMixedColumns marks the columns of varied text in which a few cells, such as ids or
// chromosomes, were taken for numbers and lost their spelling.
func (l *loader) findMixedColumns(s *sheet) (found bool) {
	for j, c := range s.columns {
		if c.kind != guessed || !c.hasText || c.name == "" {
			continue
		}
		words := slices.DeleteFunc(s.onlyTexts(j), func(text string) bool { return text == "" })
		numbers := countFunc(s.values(j), func(value float64) bool { return !math.IsNaN(value) })
		if numbers > 0 && len(words) > numbers && len(slices.Compact(words)) > 1 &&
			!slices.ContainsFunc(words, isMeasurement) {
			l.kinds[c.name], found = mixedText, true
		}
	}
	return found
}

// textParser is one pass over delimited text.
type textParser struct {
	loader *loader
	text   *textFile
	layout
	decimals
	records   *delimited.Reader
	commented bool // whether a comment has been met
	fractions bool // whether a workbook has stored a number with a decimal point
	sheet     *sheet
	known     map[string]int // the place of a cell's cleaned text in sheet.words, so that a category is stored once
}

func (p *textParser) read() (err error) {
	if p.records, err = p.text.records(p.layout); err == nil {
		err = p.records.Next()
	}
	if err == nil && p.loader.FeaturesInRows {
		err = p.readFeatures()
	} else if err == nil {
		err = p.readExamples()
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case p.sheet == nil || p.sheet.rows == 0:
		return errNoRows
	}
	return nil
}

// maxRecords bounds the records of a width by the lines, and by the separators that they take.
func (p *textParser) maxRecords(width int) int {
	lines := p.text.maxLines - p.line + 1
	if p.text.workbook {
		return min(lines, p.text.filledLines)
	}
	return min(lines, p.text.size/max(width-1, 1)+1)
}

// readExamples reads a table with a row for each example, up to io.EOF.
func (p *textParser) readExamples() (err error) {
	var names []string
	if p.header {
		names = p.headings(p.records)
	} else {
		for j := range p.width {
			names = append(names, strconv.Itoa(j))
		}
	}
	if p.sheet, err = p.loader.newSheet(p.maxRecords(len(names)), len(names)); err != nil {
		return err
	}
	s, named := p.sheet, false
	for _, name := range names {
		if c := s.add(name, p.loader.kinds); !named && name == "" {
			c.kind = index
		}
		named = named || name != ""
	}
	rows := newRowWriter(s)
	defer rows.flush()
	if p.header {
		err = p.records.Next()
	}
	for ; err == nil; err = p.records.Next() {
		if p.isComment(len(names)) {
			continue
		}
		cells, err := p.fit(len(names))
		if err != nil {
			return err
		}
		isName := func(cell []byte, name string) bool { return string(cell) == name }
		if p.header && len(names) > 1 && slices.EqualFunc(cells, names, isName) && !isNumber(names[1]) {
			s.note("line %d repeats the header, and is left out", p.records.Line)
			continue
		}
		s.lines = append(s.lines, p.records.Line)
		values := rows.next()
		for j, cell := range cells {
			c := &s.columns[j]
			value, plain := delimited.ParseNumber(cell, p.mark)
			if !plain || !c.kind.holdsNumbers() {
				value = p.parse(cell, c)
			}
			values[j] = value
		}
	}
	return err
}

func (p *textParser) isComment(width int) bool {
	cells := p.records.Cells
	comment := bytes.HasPrefix(cells[0], []byte("#")) && (len(cells) < width || p.records.Used() > width) &&
		!p.text.workbook
	if comment && !p.commented {
		p.commented = true
		p.sheet.note("lines that start with # and do not fit the table are left out, from line %d on", p.records.Line)
	}
	return comment
}

// fit returns the record's cells if they are as many as the table is wide.
func (p *textParser) fit(width int) ([][]byte, error) {
	cells := p.records.Cells
	for p.text.workbook && len(cells) < width {
		cells = append(cells, nil)
	}
	if len(cells) < width || p.records.Used() > width {
		return nil, fmt.Errorf("line %d has %s, but line %d has %d; "+
			"if the separator is not %q, or the table starts elsewhere, give --separator or --header-row",
			p.records.Line, plural.Count(len(cells), "cell"), p.line, width, rune(p.separator))
	}
	if len(p.sheet.lines) >= p.maxRecords(width) {
		return nil, errChanged
	}
	return cells[:width], nil
}

// parse reads any cell. Text goes into sheet.words, and gives a NaN that refers to it.
func (p *textParser) parse(cell []byte, c *column) float64 {
	const mostKnown = 1 << 16
	if len(cell) == 0 || c.kind == ignored {
		return math.NaN()
	}
	if p.text.workbook && c.kind.holdsNumbers() { // A stored number has a point, whatever mark the text cells have.
		if value, stored := delimited.ParseNumber(cell, '.'); stored {
			p.fractions = true
			return value
		}
	}
	if value, plain := delimited.ParseNumber(bytes.TrimSpace(cell), p.mark); plain && c.kind.holdsNumbers() {
		return value
	}
	s := p.sheet
	var text string
	word, known := p.known[string(cell)]
	if known {
		text = s.words[word]
	} else if text, word = cleanText(cell), len(s.words); len(p.known) < mostKnown {
		p.known[string(cell)], s.words = word, append(s.words, text)
	}
	if p.loader.dialect.isMissing(text, c.kind) {
		return math.NaN()
	}
	if c.kind.holdsNumbers() {
		if value, ok := p.decimals.parse(text, p.records.Line); ok {
			return value
		}
	}
	if word == len(s.words) {
		s.words = append(s.words, text)
	}
	c.hasText = true
	return textCell(word)
}

func (p *textParser) noteLayout() {
	s := p.sheet
	if p.titles > 0 && p.loader.dialect.headerLine <= 0 {
		s.note("the table is taken to start at line %d (--header-row says otherwise)", p.line)
	}
	if p.numbered {
		s.note("line %d has only numbers, but is taken for the header (--header-row says otherwise)", p.line)
	}
	if !p.header && !s.transposed && p.loader.dialect.headerLine == 0 {
		s.note("line %d is taken for data, "+
			"and the columns are numbered from 0 (--header-row says otherwise)", p.line)
	}
}

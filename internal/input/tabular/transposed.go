package tabular

import (
	"errors"
	"io"
	"strconv"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

// readFeatures reads a table with a row for each feature, up to io.EOF. Its header, which names
// the examples, becomes a column like the others.
func (p *textParser) readFeatures() (err error) {
	var headings []string
	width, firstValue := p.width, 1
	if p.header {
		headings = p.headings(p.records)
		width = len(headings)
	} else if isNumber(cleanText(p.records.Cells[0])) {
		firstValue = 0 // a bare matrix
	}
	var positions []int // the cells of a line that belong to examples
	var leftOut []string
	for j := firstValue; j < width; j++ {
		if p.header && (j <= p.rowMetadata || p.loader.kinds[headings[j]] == ignored) {
			leftOut = append(leftOut, headings[j])
		} else {
			positions = append(positions, j)
		}
	}
	if p.sheet, err = p.loader.newSheet(len(positions), p.maxRecords(width)+1); err != nil {
		return err
	}
	s := p.sheet
	s.rows, s.transposed, s.leftOut = len(positions), true, leftOut
	values := make([]float64, s.rows)
	if p.header {
		c := p.addFeature(headings[0])
		if c.kind == guessed {
			c.kind = index
		}
		p.fillFeature(c, values, func(i int) []byte { return []byte(headings[positions[i]]) })
		err = p.records.Next()
	}
	for ; err == nil; err = p.records.Next() {
		if p.isComment(width) {
			continue
		}
		cells, err := p.fit(width)
		if err != nil {
			return err
		}
		name := strconv.Itoa(len(s.columns))
		if firstValue > 0 {
			name = cleanText(cells[0])
		}
		c := p.addFeature(name)
		if c.kind == guessed && len(s.columns)-1 <= p.columnMetadata && p.header {
			c.kind = ignored
		}
		p.fillFeature(c, values, func(i int) []byte { return cells[positions[i]] })
	}
	onlyText := len(s.columns) > 1
	for j := 1; onlyText && j < len(s.columns); j++ {
		onlyText = s.columns[j].hasText && s.word(s.values(j)[0]) != ""
	}
	if onlyText && (p.mark != 0 || p.fractions) && errors.Is(err, io.EOF) {
		return errors.New("the first example holds only text; if it is a column of descriptions, name it with --ignore")
	}
	return err
}

func (p *textParser) addFeature(name string) *column {
	p.sheet.lines = append(p.sheet.lines, p.records.Line)
	return p.sheet.add(name, p.loader.kinds)
}

func (p *textParser) fillFeature(c *column, values []float64, cellOf func(example int) []byte) {
	for i := range values {
		cell := cellOf(i)
		value, plain := delimited.ParseNumber(cell, p.mark)
		if !plain || !c.kind.holdsNumbers() {
			value = p.parse(cell, c)
		}
		values[i] = value
	}
	p.sheet.cells.putColumn(len(p.sheet.columns)-1, values)
}

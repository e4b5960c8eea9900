package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// isARFF looks at the first line that is no comment.
func isARFF(text *textFile) bool {
	const keyword = "@relation"
	for lines, err := text.lines(); err == nil && lines.Scan(); {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && line[0] != '%' {
			return bytes.EqualFold(line[:min(len(line), len(keyword))], []byte(keyword))
		}
	}
	return false
}

// attribute is a column of an ARFF file.
type attribute struct {
	name    string
	values  map[string]bool // nil unless it is nominal
	omitted []byte          // what a sparse row means by leaving it out
}

// readARFF reads Weka's format. Only ? is a missing value there, unless --na names more.
func (l *loader) readARFF(text *textFile) (*sheet, error) {
	if l.FeaturesInRows {
		return nil, errors.New("--features-in-rows does not apply to an ARFF file")
	}
	lines, err := text.lines()
	if err != nil {
		return nil, err
	}
	attributes, err := readAttributes(lines)
	if err != nil {
		return nil, err
	}
	if l.dialect.na == nil {
		l.dialect.na = []string{}
	}
	s, err := l.newSheet(text.maxLines-lines.Number, len(attributes))
	if err != nil {
		return nil, err
	}
	l.addAttributes(s, attributes)
	p := &textParser{
		loader: l, text: text, sheet: s, decimals: decimals{mark: '.'},
		records: new(delimited.Reader), known: map[string]int{},
	}
	rows, cells := newRowWriter(s), make([][]byte, len(attributes))
	defer rows.flush()
	err = eachARFFLine(lines, func(tokens []token) (bool, error) {
		weight, err := readInstance(tokens, attributes, cells)
		if err != nil {
			return false, err
		} else if s.rows == s.mostRows {
			return false, errChanged
		}
		s.weigh(s.rows, weight)
		s.lines = append(s.lines, lines.Number)
		values := rows.next()
		for j, cell := range cells {
			values[j] = p.parse(cell, &s.columns[j])
		}
		return true, nil
	})
	if err == nil && s.rows == 0 {
		return nil, errNoRows
	}
	return s, err
}

// addAttributes makes categories of nominal attributes. As in Weka, the last holds the labels unless flags say where.
func (l *loader) addAttributes(s *sheet, attributes []attribute) {
	last := attributes[len(attributes)-1].name
	if l.labelled && l.Target == "" && l.Labels == "" && l.kinds[last] == guessed {
		l.Target, l.kinds[last] = last, verbatim
		l.warn("the last attribute, %q, is taken for the labels (--target says otherwise)", last)
	}
	for _, a := range attributes {
		if c := s.add(a.name, l.kinds); c.kind == guessed && a.values != nil && l.model == nil {
			c.kind = categorical
		}
	}
}

// readAttributes reads up to @data.
func readAttributes(lines *infile.Scanner) (attributes []attribute, err error) {
	complete := false
	err = eachARFFLine(lines, func(tokens []token) (bool, error) {
		switch keyword := strings.ToLower(string(tokens[0].text)); {
		case keyword == "@data":
			complete = true
		case keyword == "@attribute" && len(tokens) > 2:
			a, err := readAttribute(cleanText(tokens[1].text), tokens[2:])
			attributes = append(attributes, a)
			return true, err
		case keyword != "@relation":
			return false, fmt.Errorf("expected @attribute with a name and a type, or @data, not %.40q", tokens[0].text)
		}
		return !complete, nil
	})
	if err == nil && !complete {
		return nil, errors.New("it ends before @data")
	}
	return attributes, err
}

func readAttribute(name string, kind []token) (attribute, error) {
	a := attribute{name: name}
	switch word := strings.ToLower(string(kind[0].text)); {
	case kind[0].is("{") && len(kind) > 2 && kind[len(kind)-1].is("}"):
		a.values, a.omitted = map[string]bool{}, slices.Clone(kind[1].text)
		for _, value := range kind[1 : len(kind)-1] {
			a.values[string(value.text)] = true
		}
	case word == "numeric", word == "real", word == "integer":
		a.omitted = []byte("0")
	case word != "string" && word != "date":
		return a, fmt.Errorf("the type of %.40q is not numeric, string, date or a list of values in braces", name)
	}
	return a, nil
}

// readInstance fills cells from a dense or a sparse row, with nil for a missing value, and returns the row's weight.
func readInstance(tokens []token, attributes []attribute, cells [][]byte) (weight float64, err error) {
	weight = 1
	if n := len(tokens); n > 3 && tokens[n-3].is("{") && tokens[n-1].is("}") {
		if weight, err = parseWeight(string(tokens[n-2].text)); err != nil {
			return 0, err
		}
		tokens = tokens[:n-3]
	}
	set := func(j int, value token) error {
		if cells[j] = value.text; value.is("?") {
			cells[j] = nil
		} else if a := attributes[j]; a.values != nil && !a.values[string(value.text)] {
			return fmt.Errorf("%.40q is not among the values that are declared for %q", value.text, a.name)
		}
		return nil
	}
	if !tokens[0].is("{") {
		if len(tokens) != len(attributes) {
			return 0, fmt.Errorf("it has %s, but there are %d attributes; a missing value is ?, "+
				"and one with spaces needs quotes", plural.Count(len(tokens), "value"), len(attributes))
		}
		for j, value := range tokens {
			err = cmp.Or(err, set(j, value))
		}
		return weight, err
	}
	if len(tokens)%2 != 0 || !tokens[len(tokens)-1].is("}") {
		return 0, errors.New("a sparse row must be {index value, index value, ...}")
	}
	for j, a := range attributes {
		cells[j] = a.omitted
	}
	previous := -1
	for pair := range slices.Chunk(tokens[1:len(tokens)-1], 2) {
		j, bad := strconv.Atoi(string(pair[0].text))
		if bad != nil || j <= previous || j >= len(attributes) {
			return 0, fmt.Errorf("the index %.40q is wrong: indices rise from 0 to %d", pair[0].text, len(attributes)-1)
		}
		previous, err = j, cmp.Or(err, set(j, pair[1]))
	}
	return weight, err
}

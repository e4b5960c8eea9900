package tabular

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/input/delimited"
)

var boundOrUnit = regexp.MustCompile(`^[<>≤≥~]=? ?[-+]?[\d.,]*\d$|^[-+]?\d+[.,]\d+ ?[\pL°/]+$`)

// isMeasurement reports whether a text is meant as a number: 1,5 among points, <0.1, or 2.5 kg.
func isMeasurement(text string) bool { return isNumber(text) || boundOrUnit.MatchString(text) }

// features makes the table of the given rows, and keeps its cells in the sheet's store, which uses the sheet up.
func (l *loader) features(rows []int, idColumn int) (*table.Table, error) {
	s := l.sheet
	t := &table.Table{Rows: len(rows), Columns: make([]table.Column, 0, len(s.columns))}
	codes := l.dialect.missingNumbers()
	var categorized, unique []string
	for j, c := range s.columns {
		if j == idColumn || !l.isFeature(c) {
			continue
		}
		values := s.values(j)
		if c.name == "" {
			if i := slices.IndexFunc(s.texts(j), func(text string) bool { return text != "" }); i >= 0 {
				return nil, fmt.Errorf("%s: this feature has values but no name; give it one", s.place(i, j))
			}
			continue
		}
		if codes != nil {
			markMissing(values, codes)
		}
		isText, err := s.holdsText(j, rows)
		if err != nil {
			return nil, err
		}
		feature := table.Column{Name: c.name}
		if isText {
			texts := s.texts(j)
			if c.kind != categorical && allDiffer(pick(texts, rows)) {
				unique = append(unique, c.name)
				continue
			}
			feature.Categories = s.categorize(texts, rows, values)
			if len(feature.Categories) > table.MaxCategories && l.model == nil {
				return nil, fmt.Errorf("column %q has %d different texts, such as %.40q, "+
					"and the limit for categories is %d; leave it out with --ignore, or give it as --id or --group",
					c.name, len(feature.Categories), feature.Categories[0], table.MaxCategories)
			}
			if c.kind != categorical {
				categorized = append(categorized, c.name)
			}
		}
		if t.Columns = append(t.Columns, feature); len(rows) < s.rows {
			for to, from := range rows { // The rows ascend, so none is overwritten before it has moved.
				values[to] = values[from]
			}
		}
		s.cells.keep(values[:len(rows)])
	}
	l.noteColumns(categorized, unique)
	if len(t.Columns) == 0 && l.model == nil {
		return nil, errors.New("no column is left as a feature; if the cells were not told apart, give --separator")
	}
	return t, nil
}

func (l *loader) isFeature(c column) bool {
	if l.model != nil {
		return c.kind == numeric || c.kind == categorical
	}
	return c.kind < verbatim && (c.name != l.Weights || c.name == "")
}

func markMissing(values, codes []float64) {
	for i, value := range values {
		if slices.Contains(codes, value) {
			values[i] = math.NaN()
		}
	}
}

func (l *loader) noteColumns(categorized, unique []string) {
	if categorized != nil {
		l.warn("read as categories: %s", list(categorized))
	}
	if unique != nil {
		l.warn("left out for having a different text in each row, like an id: %s", list(unique))
	}
	if copies := slices.Sorted(maps.Keys(l.sheet.copies)); copies != nil {
		l.warn("duplicate column names, whose later copies get #2, #3 and so on: %s", list(copies))
	}
}

// holdsText tells a column of text from one of numbers, and refuses a mix.
func (s *sheet) holdsText(j int, rows []int) (bool, error) {
	c := s.columns[j]
	if !c.kind.holdsNumbers() || !c.hasText {
		return !c.kind.holdsNumbers(), nil
	}
	texts := s.onlyTexts(j)
	first := slices.IndexFunc(rows, func(i int) bool { return texts[i] != "" })
	if first < 0 {
		return false, nil
	}
	i, values := rows[first], s.values(j)
	text := texts[i]
	switch {
	case isNumber(text):
		return false, fmt.Errorf("%s: %.40q does not have the decimal mark %q of the other numbers; "+
			"correct it, or give --decimal or --categorical", s.place(i, j), text, rune(s.decimal))
	case c.kind == numeric:
		return false, fmt.Errorf("%s: %.40q is not a number; correct it, or give it as --na", s.place(i, j), text)
	case slices.ContainsFunc(rows, func(i int) bool { return !math.IsNaN(values[i]) }),
		2*countFunc(rows, func(i int) bool { return isMeasurement(texts[i]) }) > len(rows):
		return false, fmt.Errorf("%s: %.40q is not a number, in a column of numbers; "+
			"correct it, give it as --na, or name the column in --categorical or --ignore", s.place(i, j), text)
	}
	return true, nil
}

// categorize returns the sorted categories of some rows, and sets their values to indices into them.
func (s *sheet) categorize(texts []string, rows []int, values []float64) []string {
	spellings := map[string]string{}
	for _, i := range rows {
		if _, seen := spellings[texts[i]]; !seen && texts[i] != "" {
			spellings[texts[i]] = s.normalizeInteger(texts[i])
		}
	}
	categories := slices.AppendSeq([]string{}, maps.Values(spellings))
	slices.Sort(categories)
	categories = slices.Compact(categories)
	for _, i := range rows {
		if values[i] = math.NaN(); texts[i] != "" {
			at, _ := slices.BinarySearch(categories, spellings[texts[i]])
			values[i] = float64(at)
		}
	}
	return categories
}

var wholeWithDecimals = regexp.MustCompile(`^-?\d+[.,]0+$|^-?\d\.\d+e[-+]\d\d$`)

// normalizeInteger makes 2 of 2.0, which is how a column of codes is saved once it has a gap.
func (s *sheet) normalizeInteger(text string) string {
	if !wholeWithDecimals.MatchString(text) {
		return text
	}
	value, ok := delimited.ParseNumber([]byte(text), s.decimal)
	if !ok && !strings.HasSuffix(text, "000") { // which may be thousands
		value, ok = delimited.ParseNumber([]byte(strings.Replace(text, ",", ".", 1)), '.')
	}
	if !ok {
		return text
	}
	return formatNumber(value)
}

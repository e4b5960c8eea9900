package smps

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// line is a section's header, or a line of data in that section.
type line struct {
	number  int
	section string
	header  bool
	// fields lacks a header's first word.
	fields []string
}

// source is a file in one of the two layouts.
type source struct {
	path     string
	file     *infile.File
	sections []string
	fixed    bool
	reached  int // the last line read
}

// readFile splits fields at blanks. If that fails, names may hold blanks, so it tries the fixed columns.
func readFile[T any](path string, sections []string, read func(*source) (T, error)) (value T, err error) {
	file, err := infile.Open(path)
	if err != nil {
		return value, infile.Error(path, err)
	}
	defer file.Close()
	free := source{path: path, file: file, sections: sections}
	fixed := source{path: path, file: file, sections: sections, fixed: true}
	if value, err = read(&free); err != nil {
		if other, otherErr := read(&fixed); otherErr == nil || fixed.reached > free.reached {
			value, err = other, otherErr
		}
	}
	return value, infile.Error(path, err)
}

// each visits the lines up to ENDATA, and puts the place before an error.
func (s *source) each(visit func(line) error) error {
	content, err := s.file.Text()
	if err != nil {
		return err
	}
	scanner := infile.NewScanner(content)
	section := ""
	for scanner.Scan() {
		s.reached = scanner.Number
		text := scanner.Text()
		l := line{number: s.reached, section: section, fields: strings.Fields(text)}
		if comment := slices.Index(l.fields, "$"); comment >= 0 {
			l.fields = l.fields[:comment]
		}
		if len(l.fields) == 0 || text[0] == '*' || l.fields[0] == "*" {
			continue
		}
		word, indented := strings.ToUpper(l.fields[0]), text[0] == ' ' || text[0] == '\t'
		switch {
		case len(l.fields) == 1 && (word == "ENDATA" || word == "ENDDATA"):
			return nil
		case s.isHeader(word, len(l.fields), indented, section):
			section = word
			l.section, l.header, l.fields = word, true, l.fields[1:]
		case section == "":
			return fmt.Errorf("line %d: the file must start with %s, not %.20q", l.number, s.sections[0], l.fields[0])
		case !indented && slices.Contains(unsupportedSections, word):
			return fmt.Errorf("line %d: the section %s is not supported", l.number, word)
		case s.fixed:
			l.fields = byColumns(text, l.fields)
		}
		if err := visit(l); err != nil {
			return fmt.Errorf("line %d: %w", l.number, err)
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d bytes", s.reached+1, bufio.MaxScanTokenSize)
	case err != nil:
		return s.file.Explain(err)
	case section == "":
		return errors.New("the file is empty")
	}
	return fmt.Errorf("the file ends at line %d without ENDATA: it may be cut short", s.reached)
}

// unsupportedSections belong to extensions of the format.
var unsupportedSections = []string{
	"QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX", "CSECTION", "SOS", "INDICATORS", "LAZYCONS",
	"CHANCE", "ICC", "SIMPLE", "ROBUST", "PLINQUAD", "DISTRIB", "NODES",
}

// isHeader tells a header from data, which in the free layout may also start in the first column, and with RHS.
func (s *source) isHeader(word string, fields int, indented bool, section string) bool {
	switch {
	case !slices.Contains(s.sections, word):
		return false
	case fields == 1 || section == "":
		return true
	case word == "INDEP" || word == "BLOCKS" || word == "SCENARIOS":
		return fields <= 3
	}
	return fields == 2 && !indented
}

// byColumns returns the fields of the fixed layout that are not blank, or free if the text does not keep to it.
func byColumns(text string, free []string) []string {
	var fields []string
	padded, end := fmt.Sprintf("%-61s", text), 0
	for _, span := range [][2]int{{1, 3}, {4, 12}, {14, 22}, {24, 36}, {39, 47}, {49, 61}} {
		if strings.Trim(padded[end:span[0]], " ") != "" {
			return free
		}
		if field := strings.TrimSpace(padded[span[0]:span[1]]); field != "" {
			fields = append(fields, field)
		}
		end = span[1]
	}
	if strings.Contains(text, "\t") || len(padded) > end && padded[end] != ' ' || len(fields) == 0 {
		return free
	}
	return fields
}

// infinity is the size from which the format takes a bound to be none.
const infinity = 1e20

var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

// parseValue reads a number that may be infinite.
func parseValue(text string) (float64, error) {
	value, err := strconv.ParseFloat(fortranExponent.Replace(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || math.IsNaN(value) || strings.ContainsAny(text, "_xX") {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	if math.Abs(value) >= infinity {
		value = math.Copysign(math.Inf(1), value)
	}
	return value, nil
}

// pairs visits the one or two pairs of a row's name and a value that end a line.
func pairs(fields []string, visit func(row string, value float64) error) error {
	if len(fields) != 2 && len(fields) != 4 {
		return errors.New("expected a name, and then one or two pairs of a row and a value")
	}
	for pair := range slices.Chunk(fields, 2) {
		value, err := parseValue(pair[1])
		if err == nil {
			err = visit(pair[0], value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

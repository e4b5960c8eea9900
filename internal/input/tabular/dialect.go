package tabular

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

const noHeader = -1

// dialect is what the flags say about a file's spelling. Zero values are guessed.
type dialect struct {
	separator, decimal byte
	headerLine         int // from 1, or noHeader
	na                 []string
}

var (
	separatorNames = map[string]byte{"": 0, "tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';'}
	decimalNames   = map[string]byte{"": 0, ".": '.', "point": '.', "dot": '.', ",": ',', "comma": ','}

	// plainNA means a missing value anywhere; featureNA might also be a class or an id.
	plainNA   = []string{"na", "n/a", "nan", "null", "#n/a", "<na>", "?", `\n`}
	featureNA = []string{"none", "nil", "missing", "n.a.", "-nan", "#na", ".", "-", "--", "–", "—"}
)

func (src *Source) parseDialect() (d dialect, err error) {
	var known bool
	if d.separator, known = separatorNames[src.Separator]; !known {
		if len(src.Separator) != 1 || strings.ContainsAny(src.Separator, "\"\r\n") {
			return d, fmt.Errorf("--separator %q: give one character, tab or space", src.Separator)
		}
		d.separator = src.Separator[0]
	}
	if d.decimal, known = decimalNames[src.Decimal]; !known {
		return d, fmt.Errorf("--decimal %q: give point or comma", src.Decimal)
	}
	switch src.HeaderRow {
	case "":
	case "none", "0":
		d.headerLine = noHeader
	default:
		if d.headerLine, err = strconv.Atoi(src.HeaderRow); err != nil || d.headerLine < 1 {
			return d, fmt.Errorf("--header-row %q: give a line's number, or none", src.HeaderRow)
		}
	}
	if src.NA != nil {
		d.na = cleanAll(src.NA)
	}
	return d, nil
}

// isMissing reports whether a text stands for no value in a column of that kind.
func (d *dialect) isMissing(text string, k kind) bool {
	if text == "" || d.na != nil {
		return text == "" || slices.Contains(d.na, text)
	}
	text = strings.ToLower(text)
	return slices.Contains(plainNA, text) || k != verbatim && slices.Contains(featureNA, text)
}

// missingNumbers are the codes, such as -999, among the texts of --na.
func (d *dialect) missingNumbers() (codes []float64) {
	for _, text := range d.na {
		if value, ok := delimited.ParseNumber([]byte(text), '.'); ok {
			codes = append(codes, value)
		}
	}
	return codes
}

package tabular

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

var (
	// The first group of these patterns is the part with thousands separators.
	groupedWithPoint = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$`)
	groupedWithComma = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d*)?$`)

	plainSymbols = strings.NewReplacer("−", "-", "\u202f", " ", "\u2009", " ", "$", "", "€", "", "£", "", "¥", "")
	grouping     = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")
)

// parseFormatted also reads numbers as spreadsheets show them: 1,234.5, $3, 12%, (4), −5, TRUE and Inf.
func parseFormatted(text string, mark byte) (float64, bool) {
	switch strings.ToLower(text) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	}
	if !strings.ContainsAny(text, "0123456789") {
		return 0, false
	}
	text = strings.Trim(plainSymbols.Replace(text), " '")
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		text = "-" + strings.TrimSpace(text[1:len(text)-1])
	} else if unsigned, trailing := strings.CutSuffix(text, "-"); trailing {
		text = "-" + unsigned
	}
	exponent := ""
	if share, percent := strings.CutSuffix(text, "%"); percent {
		text, exponent = strings.TrimSpace(share), "e-2"
	}
	if value, ok := delimited.ParseNumber([]byte(text+exponent), mark); ok {
		return value, true
	}
	grouped := groupedWithPoint
	if mark == ',' {
		grouped = groupedWithComma
	}
	at := grouped.FindStringSubmatchIndex(text)
	if at == nil {
		return 0, false
	}
	return delimited.ParseNumber([]byte(text[:at[2]]+grouping.Replace(text[at[2]:at[3]])+text[at[3]:]+exponent), mark)
}

// isNumber reports whether a text is a number with either decimal mark.
func isNumber(text string) bool {
	if _, ok := parseFormatted(text, '.'); ok {
		return true
	}
	_, ok := parseFormatted(text, ',')
	return ok
}

func formatNumber(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value+0, 'f', -1, 64) // adding 0 turns -0 into 0
}

// decimals works out a file's decimal mark from its first number that can be read one way only.
type decimals struct {
	mark byte // 0 while it is not known
	// ambiguous is the first cell, such as 1,234, that was read while the mark was not known and depends on it.
	ambiguous     string
	ambiguousLine int
}

func (d *decimals) parse(text string, line int) (float64, bool) {
	if d.mark != 0 {
		return parseFormatted(text, d.mark)
	}
	point, withPoint := parseFormatted(text, '.')
	comma, withComma := parseFormatted(text, ',')
	switch {
	case withPoint && !withComma:
		d.mark = '.'
	case withComma && !withPoint:
		d.mark = ','
		return comma, true
	case withPoint && point != comma &&
		(d.ambiguous == "" || strings.Contains(text, ",") && !strings.Contains(d.ambiguous, ",")):
		d.ambiguous, d.ambiguousLine = text, line
	}
	return point, withPoint
}

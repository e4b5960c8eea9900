package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/sys/plural"
)

// number has three digits, or all those before the point.
func number(value float64) string {
	if value >= 999.5 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", value), ".")
}

func duration(seconds float64) string {
	switch {
	case seconds == 0:
		return "0 s"
	case seconds < 1e-3:
		return number(seconds*1e6) + " µs"
	case seconds < 1:
		return number(seconds*1e3) + " ms"
	}
	return number(seconds) + " s"
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// show gives the median, with the range if the repeats differ.
func (s spread) show(format func(float64) string) string {
	if format(s.Least) == format(s.Most) {
		return format(s.Median)
	}
	return fmt.Sprintf("%s (%s–%s)", format(s.Median), format(s.Least), format(s.Most))
}

// some lists the first few of what may be thousands.
func some(items []string, separator string) string { return plural.List(items, 6, separator) }

// drawable fits a record's text to a chart: XML forbids control characters, and the PDF writer
// garbles all but ASCII.
func drawable(text string, most int) string {
	letters := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, text))
	if len(letters) > most {
		return string(letters[:most-3]) + "..."
	}
	return string(letters)
}

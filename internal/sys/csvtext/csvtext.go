// Package csvtext keeps users' text from being run as a formula by a spreadsheet.
package csvtext

import (
	"strconv"
	"strings"
)

// Cell puts an apostrophe before text that starts like a formula and is not just a number or a sign.
func Cell(text string) string {
	if len(text) < 2 || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}

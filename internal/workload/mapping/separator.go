package mapping

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

var (
	quoted     = regexp.MustCompile(`"[^"]*"`)
	paddedMark = regexp.MustCompile(`\s*([,;])\s*`)
)

// chooseSeparator takes the one that most of the first lines hold, so that a name may hold the others.
func chooseSeparator(text string) string {
	const sampleLines, sampleBytes = 1000, 1 << 12 // of each line
	votes, sampled := map[string]int{}, 0
	for _, line := range filledLines(text) {
		for _, separator := range separatorsIn(line[:min(len(line), sampleBytes)]) {
			votes[separator]++
		}
		if sampled++; sampled == sampleLines {
			break
		}
	}
	// A tie goes to the first, which is the least likely to be part of a cell.
	return slices.MaxFunc([]string{"\t", ";", ",", " "}, func(a, b string) int { return votes[a] - votes[b] })
}

// separatorsIn leaves out what is quoted, padding and decimal commas. Spaces count only if nothing else does.
func separatorsIn(line string) (found []string) {
	line = paddedMark.ReplaceAllString(quoted.ReplaceAllString(strings.TrimSpace(line), "q"), "$1")
	for _, separator := range []string{"\t", ";"} {
		if strings.Contains(line, separator) {
			found = append(found, separator)
		}
	}
	for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '\t' || r == ';' }) {
		if strings.Contains(cell, ",") && (found == nil || !withComma.MatchString(cell)) {
			return append(found, ",")
		}
	}
	if found == nil && strings.Contains(line, " ") {
		return []string{" "}
	}
	return found
}

// split cuts a line into trimmed cells, and drops the empty ones at its end.
func split(line, separator string) (cells []string, err error) {
	switch {
	case strings.Contains(line, `"`):
		if separator == " " {
			line = strings.ReplaceAll(line, "\t", " ")
		}
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.TrimLeadingSpace, reader.LazyQuotes = rune(separator[0]), separator != "\t", true
		cells, err = reader.Read()
	case separator == " " || separator == "\t" && !strings.Contains(line, "\t"):
		return strings.Fields(line), nil
	case (separator == "\t" || !strings.Contains(line, separator)) && !slices.ContainsFunc(strings.Fields(line), isWord):
		return strings.Fields(line), nil // a line of sizes, or tabs and spaces that only align numbers
	default:
		cells = strings.Split(line, separator)
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, err
}

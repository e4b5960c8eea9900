package imageset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

var usualHeadings = []string{"label", "labels", "class", "target"}

// readLabels returns a file's labels in canonical spelling. The number of
// images only helps to recognise a header line; the caller compares the counts.
func readLabels(path string, images int) ([]string, error) {
	file, err := infile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parseLabels(file, images)
}

func parseLabels(file *infile.File, images int) ([]string, error) {
	labels, err := ndarray.Open(file)
	if err == nil {
		return labelset.FromArray(labels)
	}
	if !errors.Is(err, ndarray.ErrFormat) {
		return nil, err
	}
	text, err := file.ReadText(infile.NoLimit)
	if errors.Is(err, infile.ErrNotText) {
		return nil, errors.New("not a NumPy, IDX or text file")
	} else if err != nil {
		return nil, err
	}
	return textLabels(text, images)
}

// labelLine is a line of a text file that is not blank.
type labelLine struct {
	number int
	text   string
}

func textLabels(text string, images int) ([]string, error) {
	lines, firstGap := splitLines(text)
	if len(lines) == 0 {
		return nil, errors.New("the file holds no labels")
	}
	if hasHeader(lines, images) {
		lines = lines[1:]
	}
	labels := make([]string, len(lines))
	for i, line := range lines {
		label, err := line.label()
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.number, err)
		}
		labels[i] = label
	}
	switch {
	case len(labels) < images && firstGap > 0:
		return nil, fmt.Errorf("line %d is blank, which leaves %s for %s", firstGap, plural(len(labels), "label"), plural(images, "image"))
	case len(labels) == images+1:
		return nil, fmt.Errorf("%s for %s; if line %d (%.40q) is a header, remove it", plural(len(labels), "label"), plural(images, "image"), lines[0].number, lines[0].text)
	}
	return labels, nil
}

// splitLines also returns the number of the first blank line between two others, or 0.
func splitLines(text string) (lines []labelLine, firstGap int) {
	for number, line := range infile.Lines(text) {
		// Spreadsheets pad rows with empty cells.
		line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
		if line == "" {
			continue
		}
		if len(lines) > 0 && firstGap == 0 && lines[len(lines)-1].number < number-1 {
			firstGap = lines[len(lines)-1].number + 1
		}
		lines = append(lines, labelLine{number, line})
	}
	return lines, firstGap
}

// hasHeader reports whether the first line is a name that occurs only there,
// and is one line too many, a usual heading, or above nothing but numbers.
func hasHeader(lines []labelLine, images int) bool {
	first, rest := lines[0], lines[1:]
	if first.isNumber() {
		return false
	}
	aboveNumbers := len(rest) > 1
	for _, line := range rest {
		if line.text == first.text {
			return false
		}
		aboveNumbers = aboveNumbers && line.isNumber()
	}
	isHeading := len(rest) > 1 && slices.Contains(usualHeadings, strings.ToLower(strings.Trim(first.text, `"# `)))
	return len(rest) == images || isHeading || aboveNumbers
}

func (l labelLine) isNumber() bool {
	label, err := l.label()
	return err == nil && labelset.IsNumber(label)
}

func (l labelLine) label() (string, error) {
	for _, quote := range []string{`"`, `'`} {
		inner, opened := strings.CutPrefix(l.text, quote)
		inner, closed := strings.CutSuffix(inner, quote)
		if opened && closed && !strings.Contains(strings.ReplaceAll(inner, quote+quote, ""), quote) {
			return labelset.Canonical(strings.TrimSpace(strings.ReplaceAll(inner, quote+quote, quote)))
		}
	}
	if strings.ContainsAny(l.text, ",;\t") {
		return "", fmt.Errorf("%.40q has several columns; give one label a line, in quotes if it holds a comma", l.text)
	}
	return labelset.Canonical(l.text)
}

package imageset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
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

// mostLabels is where reading stops. Below it, a message can say how many labels there are.
func mostLabels(images int) int { return images + 1<<20 }

func tooManyLabels(images int) error {
	return fmt.Errorf("it has over %d labels, for %s", mostLabels(images), plural.Count(images, "image"))
}

func parseLabels(file *infile.File, images int) ([]string, error) {
	labels, err := ndarray.Open(file)
	if err == nil && labels.Count() > mostLabels(images) {
		return nil, tooManyLabels(images)
	} else if err == nil {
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

func textLabels(text string, images int) ([]string, error) {
	trim := func(line string) string { // Spreadsheets pad rows with empty cells.
		return strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	}
	var lines []delimited.Line
	for line := range delimited.Lines(text, trim) {
		if lines = append(lines, line); len(lines) > mostLabels(images) {
			return nil, tooManyLabels(images)
		}
	}
	if len(lines) == 0 {
		return nil, errors.New("the file holds no labels")
	}
	firstGap := 0 // the number of the first blank line between two others
	for i := 1; i < len(lines) && firstGap == 0; i++ {
		if next := lines[i-1].Number + 1; lines[i].Number > next {
			firstGap = next
		}
	}
	if hasHeader(lines, images) {
		lines = lines[1:]
	}
	labels := make([]string, len(lines))
	for i, line := range lines {
		label, err := parseLabel(line.Text)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		labels[i] = label
	}
	switch {
	case len(labels) < images && firstGap > 0:
		return nil, fmt.Errorf("line %d is blank, which leaves %s for %s",
			firstGap, plural.Count(len(labels), "label"), plural.Count(images, "image"))
	case len(labels) == images+1:
		return nil, fmt.Errorf("%s for %s; if line %d (%.40q) is a header, remove it",
			plural.Count(len(labels), "label"), plural.Count(images, "image"), lines[0].Number, lines[0].Text)
	}
	return labels, nil
}

// hasHeader reports whether the first line is a name that occurs only there,
// and is one line too many, a usual heading, or above nothing but numbers.
func hasHeader(lines []delimited.Line, images int) bool {
	first, rest := lines[0], lines[1:]
	if isNumber(first.Text) {
		return false
	}
	aboveNumbers := len(rest) > 1
	for _, line := range rest {
		if line.Text == first.Text {
			return false
		}
		aboveNumbers = aboveNumbers && isNumber(line.Text)
	}
	isHeading := len(rest) > 1 && slices.Contains(usualHeadings, strings.ToLower(strings.Trim(first.Text, `"# `)))
	return len(rest) == images || isHeading || aboveNumbers
}

func isNumber(line string) bool {
	label, err := parseLabel(line)
	return err == nil && labelset.IsNumber(label)
}

func parseLabel(line string) (string, error) {
	if label, quoted := delimited.Unquote(line); quoted {
		return labelset.Canonical(strings.TrimSpace(label))
	}
	if strings.ContainsAny(line, ",;\t") {
		return "", fmt.Errorf("%.40q has several columns; give one label a line, in quotes if it holds a comma", line)
	}
	return labelset.Canonical(line)
}

package imageset

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// maxExactInteger is where float64 stops telling whole numbers apart.
const maxExactInteger = 1 << 53

var usualHeadings = []string{"label", "labels", "class", "target"}

// readLabels returns a file's labels in canonical spelling. The number of
// images only helps to recognise a header line; the caller compares the counts.
func readLabels(path string, images int) ([]string, error) {
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.close()
	return parseLabels(file, images)
}

func parseLabels(file *input, images int) ([]string, error) {
	labels, err := readArrayHeader(file)
	if err == nil {
		return arrayLabels(labels)
	}
	if !errors.Is(err, errNotArray) {
		return nil, err
	}
	text, err := file.readAll()
	if err != nil {
		return nil, err
	}
	return textLabels(text, images)
}

// canonicalLabel gives 1, +1, 1.0 and True one spelling, so that a model's
// classes match whichever program wrote the labels.
func canonicalLabel(label string) (string, error) {
	switch strings.ToLower(label) {
	case "":
		return "", errors.New("the label is empty")
	case "false":
		return "0", nil
	case "true":
		return "1", nil
	}
	if !utf8.ValidString(label) {
		return "", errors.New("the label is not UTF-8 text")
	}
	if strings.ContainsFunc(label, unicode.IsControl) {
		return "", fmt.Errorf("the label %.40q holds a control character", label)
	}
	value, isNumber := labelValue(label)
	switch {
	case strings.EqualFold(label, "nan"):
		return "", errors.New("the label is NaN; every image needs a class")
	case !isNumber:
		return norm.NFC.String(label), nil // macOS spells é as two code points
	case math.IsInf(value, 0) || value != math.Trunc(value):
		return "", fmt.Errorf("the label %s is not a whole number or a name", label)
	case math.Abs(value) >= maxExactInteger:
		return label, nil
	}
	return strconv.FormatInt(int64(value), 10), nil
}

// labelValue reads decimal numbers only: "Inf", "1_2" and "0x1p2" are names.
func labelValue(label string) (float64, bool) {
	if strings.ContainsAny(label, "_xXnN") && label != "+Inf" && label != "-Inf" {
		return 0, false
	}
	value, err := strconv.ParseFloat(label, 64)
	return value, err == nil
}

func arrayLabels(a *array) ([]string, error) {
	isVector := len(a.shape) == 1 || len(a.shape) == 2 && min(a.shape[0], a.shape[1]) == 1
	switch {
	case len(a.shape) == 2 && !isVector:
		return nil, fmt.Errorf("the shape is %s, but labels must be (n) or (n, 1); for one-hot labels save argmax(axis=1)", a.shapeText())
	case !isVector:
		return nil, fmt.Errorf("the shape is %s, but labels must be (n) or (n, 1)", a.shapeText())
	}
	if err := checkMemory(a.count(), bookkeepingPerExample); err != nil {
		return nil, err
	}
	labels := make([]string, a.count())
	known := map[string]string{}
	err := a.each(1, func(i int, raw []byte) error {
		label, ok := known[string(raw)]
		if !ok {
			var err error
			if label, err = canonicalLabel(a.element.text(raw)); err != nil {
				return fmt.Errorf("index %d: %w", i, err)
			}
			known[string(raw)] = label
		}
		labels[i] = label
		return nil
	})
	return labels, err
}

func (e element) text(raw []byte) string {
	switch e.kind {
	case 'f':
		return strconv.FormatFloat(e.number(raw), 'g', -1, max(32, 8*e.size))
	case 'i':
		return strconv.FormatInt(e.signed(raw), 10)
	case 'S':
		return strings.TrimSpace(string(bytes.TrimRight(raw, "\x00")))
	case 'U':
		runes := make([]rune, len(raw)/4)
		for i := range runes {
			runes[i] = rune(e.order.Uint32(raw[4*i:]))
		}
		return strings.TrimSpace(strings.TrimRight(string(runes), "\x00"))
	}
	return strconv.FormatUint(e.bits(raw), 10)
}

// labelLine is a line of a text file that is not blank.
type labelLine struct {
	number int
	text   string
}

func textLabels(data []byte, images int) ([]string, error) {
	data, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("not a NumPy, IDX or text file")
	}
	lines, firstGap := splitLines(string(data))
	if len(lines) == 0 {
		return nil, errors.New("the file holds no labels")
	}
	if hasHeader(lines, images) {
		lines = lines[1:]
	}
	labels := make([]string, len(lines))
	for i, line := range lines {
		if labels[i], err = line.label(); err != nil {
			return nil, fmt.Errorf("line %d: %w", line.number, err)
		}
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
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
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
	_, isNumber := labelValue(label)
	return err == nil && isNumber
}

func (l labelLine) label() (string, error) {
	for _, quote := range []string{`"`, `'`} {
		inner, opened := strings.CutPrefix(l.text, quote)
		inner, closed := strings.CutSuffix(inner, quote)
		if opened && closed && !strings.Contains(strings.ReplaceAll(inner, quote+quote, ""), quote) {
			return canonicalLabel(strings.TrimSpace(strings.ReplaceAll(inner, quote+quote, quote)))
		}
	}
	if strings.ContainsAny(l.text, ",;\t") {
		return "", fmt.Errorf("%.40q has several columns; give one label a line, in quotes if it holds a comma", l.text)
	}
	return canonicalLabel(l.text)
}

package tabular

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/plural"
)

var (
	// gctStart is the version, the numbers of features and examples, and in 1.3 those of their kinds of metadata.
	gctStart = regexp.MustCompile(`^"?#1\.[23]"?[\t ,;]*\n[\t ]*(\d{1,9})[\t ,;]+(\d{1,9})` +
		`(?:[\t ,;]+(\d{1,9})[\t ,;]+(\d{1,9}))?[\t ,;]*\n`)
	// clsStart is the numbers of examples and classes, a 1, and the names of the classes.
	clsStart = regexp.MustCompile(`^[\t ]*(\d{1,9})[\t ]+\d+[\t ]+1[\t ]*\n#(.*)\n`)
)

// readGCT reads GenePattern's table, which has a line for each feature.
func (l *loader) readGCT(text *textFile) (*sheet, error) {
	const headerLine = 3
	sizes := []int{0, 0, 1, 0} // Version 1.2 has one column of descriptions.
	for i, size := range gctStart.FindStringSubmatch(text.firstLines(2))[1:] {
		if number, err := strconv.Atoi(size); err == nil {
			sizes[i] = number
		}
	}
	sample, err := text.takeSample(l.dialect.separator, l.kinds)
	if err != nil {
		return nil, err
	}
	l.FeaturesInRows = true
	at := layout{
		separator: sample.separator, line: headerLine, header: true, rowMetadata: sizes[2], columnMetadata: sizes[3],
	}
	s, err := l.readCells(text, at)
	if err != nil {
		return nil, err
	}
	features, examples := len(s.columns)-1-at.columnMetadata, s.rows+len(s.leftOut)-at.rowMetadata
	if features != sizes[0] || examples != sizes[1] {
		return nil, fmt.Errorf("line 2 promises %s of %s, but there are %d of %d",
			plural.Count(sizes[0], "feature"), plural.Count(sizes[1], "example"), features, examples)
	}
	return s, nil
}

// readCLS reads the labels that go with a GCT file. Each is a class's name, or stands for one.
func (l *loader) readCLS(text *textFile) (*labelFile, error) {
	content := cleanText([]byte(text.firstLines(math.MaxInt))) + "\n"
	start := clsStart.FindStringSubmatch(content)
	if start == nil {
		return nil, errors.New("line 2 names no classes")
	}
	names, labels := strings.Fields(start[2]), strings.Fields(content[len(start[0]):])
	if start[1] != strconv.Itoa(len(labels)) {
		return nil, fmt.Errorf("line 1 promises %s labels, but there are %d", start[1], len(labels))
	}
	f := &labelFile{columns: [][]string{labels}}
	if !slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(names, label) }) {
		return f, nil
	}
	var codes, numbers []string // The codes are in the order of their first use.
	for _, label := range labels {
		if slices.Contains(codes, label) {
			continue
		}
		if codes, numbers = append(codes, label), append(numbers, strconv.Itoa(len(codes))); len(codes) > len(names) {
			return nil, fmt.Errorf("line 2 names the classes %s, but the labels are more: %s", list(names), list(codes))
		}
	}
	isNumbered := !slices.ContainsFunc(codes, func(code string) bool { return !slices.Contains(numbers, code) })
	if isNumbered && !slices.Equal(codes, numbers) { // Programs differ in whether the number or the first use counts.
		codes = numbers
		l.warn("%s: the label 0 is taken for the class %q, though it is not the first to occur", l.Labels, names[0])
	}
	for i, label := range labels {
		labels[i] = names[slices.Index(codes, label)]
	}
	return f, nil
}

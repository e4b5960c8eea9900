package annotated

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// maxCoordinate is beyond any photo, and keeps areas from overflowing.
const maxCoordinate = 1 << 28

// readText returns a file's text. Its errors name the file.
func readText(path string) (string, error) {
	text, err := infile.ReadText(path, infile.NoLimit)
	return text, infile.Error(path, err)
}

// splitLines returns the lines of a list that are neither blank nor comments.
func splitLines(text string) []delimited.Line {
	text = strings.NewReplacer(infile.ByteOrderMark, "", "\x1a", "").Replace(text) // left within by joining files
	return slices.Collect(delimited.Lines(text, func(line string) string {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			return ""
		}
		return line
	}))
}

// withoutComment cuts a comment from the end of a line. A # within a name is not between blanks.
func withoutComment(text string) string {
	for _, mark := range []string{" # ", "\t# "} {
		text, _, _ = strings.Cut(text, mark)
	}
	return strings.TrimSpace(text)
}

func parseCoordinate(text string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(math.Abs(value) <= maxCoordinate) || strings.ContainsAny(text, "_xX") {
		return 0, fmt.Errorf("%.40q is not a coordinate", text)
	}
	return value, nil
}

func parseCoordinates(fields []string) (values []float64, err error) {
	values = make([]float64, len(fields))
	for i, field := range fields {
		if values[i], err = parseCoordinate(field); err != nil {
			return nil, err
		}
	}
	return values, nil
}

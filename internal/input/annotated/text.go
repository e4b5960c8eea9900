package annotated

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// maxCoordinate is beyond any photo, and keeps areas from overflowing.
const maxCoordinate = 1 << 28

// readText returns a file's text. Its errors name the file.
func readText(path string) (string, error) {
	text, err := infile.ReadText(path, infile.NoLimit)
	return text, infile.Error(path, err)
}

// line is a line of a list that is neither blank nor a comment.
type line struct {
	number int
	text   string
}

func splitLines(text string) (lines []line) {
	text = strings.NewReplacer("\ufeff", "", "\x1a", "").Replace(text) // left within by joining files
	for number, text := range infile.Lines(text) {
		if text = strings.TrimSpace(text); text != "" && text[0] != '#' {
			lines = append(lines, line{number, text})
		}
	}
	return lines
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

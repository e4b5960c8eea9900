package annotated

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxCoordinate is beyond any photo, and keeps areas from overflowing.
const maxCoordinate = 1 << 28

var errNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")

// readText returns a file's text without its byte-order mark.
func readText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeDevice != 0 {
		return "", at(path, errors.New("it is a device, not a file"))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", at(path, err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", at(path, errNotText)
	}
	return string(data), nil
}

// line is a line of a list that is neither blank nor a comment.
type line struct {
	number int
	text   string
}

func splitLines(text string) (lines []line) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(text)
	for i, text := range strings.Split(text, "\n") {
		if text = strings.TrimSpace(text); text != "" && text[0] != '#' {
			lines = append(lines, line{i + 1, text})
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

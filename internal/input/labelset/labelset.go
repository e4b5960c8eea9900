// Package labelset spells labels alike whatever wrote them, and reduces them to two classes.
package labelset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// BytesPerExample is roughly what an example's label, id and index take in memory.
const BytesPerExample = 64

// maxExactInteger is where float64 stops telling whole numbers apart.
const maxExactInteger = 1 << 53

// Canonical gives 1, +1, 1.0 and True one spelling, so that a model's
// classes match whichever program wrote the labels.
func Canonical(label string) (string, error) {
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

// IsNumber reports whether a label is a decimal number.
func IsNumber(label string) bool {
	_, is := labelValue(label)
	return is
}

// FromArray reads a vector of labels in canonical spelling.
func FromArray(a *ndarray.Array) ([]string, error) {
	isVector := len(a.Shape) == 1 || len(a.Shape) == 2 && min(a.Shape[0], a.Shape[1]) == 1
	switch {
	case len(a.Shape) == 2 && !isVector:
		return nil, fmt.Errorf("the shape is %s, but labels must be (n) or (n, 1); "+
			"for one-hot labels save argmax(axis=1)", a.ShapeText())
	case !isVector:
		return nil, fmt.Errorf("the shape is %s, but labels must be (n) or (n, 1)", a.ShapeText())
	}
	if err := infile.CheckMemory(a.Count(), BytesPerExample); err != nil {
		return nil, err
	}
	labels := make([]string, a.Count())
	known := map[string]string{}
	err := a.Each(1, func(i int, raw []byte) error {
		label, ok := known[string(raw)]
		if !ok {
			var err error
			if label, err = Canonical(a.Element.Text(raw)); err != nil {
				return fmt.Errorf("index %d: %w", i, err)
			}
			known[string(raw)] = label
		}
		labels[i] = label
		return nil
	})
	return labels, err
}

// Match returns the label that name spells, or name if there is none.
func Match(name string, distinct []string) string {
	wanted, err := Canonical(name)
	if err != nil || slices.Contains(distinct, name) {
		return name
	}
	for _, label := range distinct {
		if spelled, err := Canonical(label); err == nil && spelled == wanted {
			return label
		}
	}
	return name
}

// Distinct returns numbers in numeric order, then names in byte order.
func Distinct(labels []string) []string {
	seen := map[string]bool{}
	for _, label := range labels {
		seen[label] = true
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b string) int {
		valueA, numericA := labelValue(a)
		valueB, numericB := labelValue(b)
		switch {
		case numericA && numericB:
			return cmp.Or(cmp.Compare(valueA, valueB), strings.Compare(a, b))
		case numericA:
			return -1
		case numericB:
			return 1
		}
		return strings.Compare(a, b)
	})
}

// List shows the first few labels in a message.
func List(distinct []string) string {
	const most = 12
	var listed []string
	for _, label := range distinct[:min(len(distinct), most)] {
		if !IsNumber(label) {
			label = strconv.Quote(fmt.Sprintf("%.40s", label))
		}
		listed = append(listed, label)
	}
	if len(distinct) > most {
		listed = append(listed, "...")
	}
	return strings.Join(listed, ", ")
}

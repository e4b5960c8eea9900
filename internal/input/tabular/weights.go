package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

const balanced = "balanced"

// setWeights multiplies the file's own weights, or else those of --weights, by those of --class-weight.
func (l *loader) setWeights(r *boost.Rows, rows []int, labels *joined) error {
	if l.Weights == "" && l.ClassWeight == "" && l.sheet.weights == nil {
		return nil
	}
	r.Weights = slices.Repeat([]float64{1}, len(rows))
	if l.Weights != "" {
		column := l.metaColumn(l.Weights, labels)
		for i, row := range rows {
			var err error
			if r.Weights[i], err = parseWeight(column.texts[row]); err != nil {
				return column.errorAt(row, err)
			}
		}
	} else if l.sheet.weights != nil {
		r.Weights = pick(l.sheet.weights, rows)
	}
	factors, err := classFactors(l.ClassWeight, r)
	if err != nil {
		return fmt.Errorf("--class-weight: %w", err)
	}
	for i, label := range r.Labels {
		r.Weights[i] *= factors[label]
	}
	return nil
}

// dropZeroWeights finds the classes again without the rows of weight 0, as if the file lacked them.
// It returns the rows that stay.
func (l *loader) dropZeroWeights(r *boost.Rows, rows []int, names []string, labels *joined) ([]int, error) {
	kept := slices.DeleteFunc(labelset.All(len(rows)).Kept, func(i int) bool { return r.Weights[i] == 0 })
	if len(slices.Compact(pick(r.Labels, kept))) < 2 {
		return nil, errors.New("training needs examples of two classes, with some weight")
	}
	l.warn("left out %s of weight 0", plural.Count(len(rows)-len(kept), "row"))
	rows, r.Labels, r.Weights = pick(rows, kept), nil, pick(r.Weights, kept)
	if _, err := l.classify(r, pick(names, kept)); err != nil || l.ClassWeight != balanced {
		return rows, err
	}
	return rows, l.setWeights(r, rows, labels)
}

func parseWeight(text string) (float64, error) {
	for _, mark := range []byte(".,") {
		if weight, ok := delimited.ParseNumber([]byte(text), mark); ok && weight >= 0 && !math.IsInf(weight, 0) {
			return weight, nil
		}
	}
	return 0, fmt.Errorf("the weight %.40q is not a number from 0 up", text)
}

func classFactors(setting string, r *boost.Rows) ([]float64, error) {
	factors := slices.Repeat([]float64{1}, len(r.Classes))
	switch setting {
	case "":
		return factors, nil
	case balanced:
		sums, total := make([]float64, len(r.Classes)), 0.0
		for i, label := range r.Labels {
			sums[label] += r.Weights[i]
			total += r.Weights[i]
		}
		for class, sum := range sums {
			if sum > 0 {
				factors[class] = total / (float64(len(sums)) * sum)
			}
		}
		return factors, nil
	}
	for pair := range strings.SplitSeq(setting, ",") {
		at := strings.LastIndexByte(pair, '=')
		if at < 0 {
			return nil, fmt.Errorf("%q is neither balanced nor class=weight", pair)
		}
		name, err := labelset.Canonical(strings.TrimSpace(pair[:at]))
		class := slices.Index(r.Classes, name)
		if err != nil || class < 0 {
			return nil, fmt.Errorf("there is no class %q; the classes are %s", pair[:at], list(r.Classes))
		}
		if factors[class], err = parseWeight(strings.TrimSpace(pair[at+1:])); err != nil {
			return nil, err
		}
	}
	return factors, nil
}

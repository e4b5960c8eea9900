package selection

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// Usual stands for a number of folds or of features that was not given: 10, or what the data allows.
	Usual = -1

	usualNumber = 10
	maxFits     = 1_000_000
)

// Request says what to select and how to judge it. Its errors name the flags of the select command.
type Request struct {
	// Top is the number of distinct columns at which a fit ends, or zero for no limit.
	Top int
	// Rounds is the most rounds of a fit. Zero, with Top, means enough for it in all but odd cases.
	Rounds int
	// Folds is zero for no cross-validation, which is otherwise done Repeats times with other folds.
	Folds, Repeats           int
	Subsamples, Permutations int
	Seed                     uint64
}

// Check reports what is wrong with the request, as far as that shows without the data.
func (r Request) Check() error {
	folds := float64(r.Folds)
	if r.Folds == Usual {
		folds = usualNumber
	}
	switch fits := folds*float64(r.Repeats)*(1+float64(r.Permutations)) + float64(r.Subsamples); {
	case r.Folds == 1:
		return errors.New("--cv 1 leaves nothing to train on: give 2 or more folds, or 0 for no cross-validation")
	case r.Folds == 0 && (r.Permutations > 0 || r.Repeats > 1):
		return errors.New("--permutations and --repeats need cross-validation, which --cv 0 turns off")
	case fits > maxFits:
		return fmt.Errorf("--cv, --repeats, --stability and --permutations come to %.0f fits, and the limit is %d",
			fits, maxFits)
	}
	return nil
}

// fitTo fills in what was left open, and warns where the data allows less than usual.
func (r Request) fitTo(data *Data, groups []int) (_ Request, warnings []string, err error) {
	columns := len(data.Table.Columns)
	if r.Top == Usual {
		r.Top = min(usualNumber, columns)
	}
	if r.Top > columns {
		return r, nil, fmt.Errorf("--top %d is more than its %d feature columns", r.Top, columns)
	}
	if r.Rounds == 0 {
		r.Rounds = max(1000, 20*r.Top)
	}
	most, why := mostFolds(data, groups)
	switch {
	case most < 2 && r.Subsamples > 0:
		return r, nil, fmt.Errorf("--stability cannot halve the rows, as %s", why)
	case most < 2 && (r.Folds > 0 || r.Permutations > 0 || r.Repeats > 1):
		return r, nil, fmt.Errorf("it cannot be cross-validated, as %s: give --cv 0", why)
	case r.Folds > most:
		return r, nil, fmt.Errorf("--cv %d is too many folds, as %s: give at most --cv %d", r.Folds, why, most)
	case r.Folds != Usual:
	case most < 2:
		r.Folds, warnings = 0, []string{"there is no cross-validation, as " + why}
	case most < usualNumber:
		r.Folds, warnings = most, []string{fmt.Sprintf("cross-validation has %d folds, as %s", most, why)}
	default:
		r.Folds = usualNumber
	}
	return r, warnings, nil
}

// mostFolds gives each class as many rows as folds, each fold a group, and each class a group to train on.
func mostFolds(data *Data, groups []int) (most int, why string) {
	most = slices.Max(groups) + 1
	why = fmt.Sprintf("there are only %d groups", most)
	sizes, firstGroup, spread := make([]int, len(data.Classes)), map[int]int{}, map[int]bool{}
	for row, class := range data.Labels {
		if sizes[class]++; sizes[class] == 1 {
			firstGroup[class] = groups[row]
		}
		spread[class] = spread[class] || groups[row] != firstGroup[class]
	}
	for class, size := range sizes {
		switch name := data.Classes[class]; {
		case size == 1:
			return 1, fmt.Sprintf("class %q has only one row", name)
		case size > 0 && !spread[class]:
			return 1, fmt.Sprintf("all rows of class %q are in one group", name)
		case size > 0 && size < most:
			most, why = size, fmt.Sprintf("class %q has only %d rows", name, size)
		}
	}
	return most, why
}

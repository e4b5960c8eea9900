package selection

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/sched/farm"
)

const reportFormat = 1

// Report is the result of a selection. It depends on the data and the settings alone.
type Report struct {
	Format   int           `json:"format"`
	Examples int           `json:"examples"`
	Columns  int           `json:"columns"`
	Classes  []string      `json:"classes"`
	Variant  boost.Variant `json:"variant"`
	Seed     uint64        `json:"seed"`
	// Rounds is the number of stumps that the fit on all rows took.
	Rounds     int         `json:"rounds"`
	Features   []Feature   `json:"features"`
	CVError    *float64    `json:"cv_error,omitempty"`
	Validation *Validation `json:"cv,omitempty"`
	Stability  *Stability  `json:"stability,omitempty"`
	Baseline   *Baseline   `json:"permutations,omitempty"`
	Warnings   []string    `json:"warnings"`

	// Record, DataHash and Fits are for the run's record.
	Record   *farm.Record `json:"-"`
	DataHash string       `json:"-"`
	Fits     int          `json:"-"`
}

// Feature is a selected column, with the stump that first used it.
type Feature struct {
	Name  string `json:"name"`
	Round int    `json:"round"`
	// Threshold or Categories says what goes below.
	Threshold  *float64 `json:"threshold,omitempty"`
	Categories []string `json:"categories,omitzero"`
	// Direction is the side that votes for Class.
	Direction boost.Side `json:"direction"`
	Class     string     `json:"class"`
	// Missing is the side of the missing values, if the column has any.
	Missing boost.Side `json:"missing,omitempty"`
	Weight  float64    `json:"weight"`
	Error   float64    `json:"error"`
	Ties    []string   `json:"ties"`
	// FoldShare and Stability are the shares of the folds and of the subsamples that selected it too.
	FoldShare *float64 `json:"fold_share,omitempty"`
	Stability *float64 `json:"stability,omitempty"`
}

// Validation has the details of the cross-validation.
type Validation struct {
	Folds int `json:"folds"`
	// Errors has one for each repeat.
	Errors []float64 `json:"errors"`
	// BalancedError is the mean of the classes' errors.
	BalancedError float64 `json:"balanced_error"`
	// MajorityError is that of always naming the largest class.
	MajorityError float64 `json:"majority_error"`
	// Assignments has each row's fold, from 0, for each repeat.
	Assignments [][]int `json:"assignments"`
}

// Stability lists every column that a subsample selected, the most frequent first.
type Stability struct {
	Subsamples int     `json:"subsamples"`
	Features   []Share `json:"features"`
}

// Share says how often a column was selected.
type Share struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// Baseline is the cross-validated error on permuted labels.
type Baseline struct {
	Errors    []float64 `json:"errors"`
	MeanError float64   `json:"mean_error"`
	// PValue is the share of the labellings, the true one included, that do as well as the true one.
	PValue float64 `json:"p_value"`
}

// report takes the rows as they were loaded, because those that the ranks shared are gone when the farm ends.
func (j *job) report(rows *boost.Rows, warnings []string) *Report {
	j.rows = rows
	full, subsamples := j.outcomes[0], j.outcomes[1:j.firstFold()]
	folds := j.outcomes[j.firstFold():][:j.fitsPerValidation()]
	r := &Report{
		Format: reportFormat, Examples: j.rows.Table.Rows, Columns: len(j.rows.Table.Columns), Classes: j.rows.Classes,
		Variant: cmp.Or(j.training.Variant, boost.Discrete), Seed: j.Request.Seed, Rounds: full.Rounds,
		Features: []Feature{}, Warnings: append([]string{}, slices.Concat(warnings, j.dataWarnings(full))...),
	}
	inFolds, inSubsamples, columns := sharesOf(folds), sharesOf(subsamples), columnNumbers(j.rows)
	for _, pick := range full.Picks {
		f := featureOf(pick, j.rows, columns[*pick.Feature.Column])
		if len(folds) > 0 {
			f.FoldShare = new(inFolds[f.Name])
		}
		if len(subsamples) > 0 {
			f.Stability = new(inSubsamples[f.Name])
		}
		r.Features = append(r.Features, f)
	}
	if len(folds) > 0 {
		r.CVError, r.Validation = new(j.errorOf(folds)), j.validation(folds)
	}
	if len(subsamples) > 0 {
		r.Stability = &Stability{len(subsamples), ranked(inSubsamples, columns)}
	}
	if j.Request.Permutations > 0 {
		r.Baseline = j.baseline(*r.CVError, j.outcomes[j.firstFold()+len(folds):])
	}
	return r
}

func columnNumbers(rows *boost.Rows) map[string]int {
	numbers := make(map[string]int, len(rows.Table.Columns))
	for number, column := range rows.Table.Columns {
		numbers[column.Name] = number
	}
	return numbers
}

func featureOf(pick storedPick, rows *boost.Rows, column int) Feature {
	f := Feature{
		Name: *pick.Feature.Column, Round: pick.Round, Categories: pick.Categories, Direction: boost.Above,
		Class: *cmp.Or(pick.Class, &rows.Classes[1]), Weight: pick.Weight, Error: pick.Error,
		Ties: append([]string{}, pick.Ties...),
	}
	if pick.Categories == nil {
		f.Threshold = &pick.Threshold
	}
	if pick.Below > pick.Above {
		f.Direction = boost.Below
	}
	if slices.ContainsFunc(rows.Table.Values(column), table.IsMissing) {
		f.Missing = pick.Missing
	}
	return f
}

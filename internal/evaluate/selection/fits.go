package selection

import (
	"context"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/sched/farm"
)

// design numbers the fits: the one on all rows, those on subsamples, and then the folds of each
// cross-validation. The first of those has the true labels, and the others permuted ones.
type design struct {
	spec
	rows     *boost.Rows
	training boost.Training
}

// outcome is what the report needs of one fit. Checkpoints hold it, so its JSON names must stay as they are.
type outcome struct {
	Fit int `json:"Fit"`
	// Picks and Rounds are for the fit on all rows.
	Picks  []storedPick `json:"Picks,omitempty"`
	Rounds int          `json:"Rounds,omitempty"`
	// Columns are those that a subsample, or a fold with the true labels, selected.
	Columns []string `json:"Columns,omitempty"`
	// Wrong counts a fold's mistakes, by true class.
	Wrong []int `json:"Wrong,omitempty"`
}

// storedPick is a boost.Pick with the JSON names that checkpoints have. The stump is written as in a model.
type storedPick struct {
	boost.Stump
	Round  int      `json:"Round"`
	Weight float64  `json:"Weight"`
	Ties   []string `json:"Ties"`
}

func (d *design) fitsPerValidation() int { return d.Request.Folds * d.Request.Repeats }
func (d *design) firstFold() int         { return 1 + d.Request.Subsamples }
func (d *design) fits() int              { return d.firstFold() + d.fitsPerValidation()*(1+d.Request.Permutations) }

func (d *design) folds(rows *boost.Rows, repeat int) []int {
	return assignFolds(rows, d.Groups, d.Request.Folds, stream(d.Request.Seed, forFolds, repeat))
}

func (d *design) run(ctx context.Context, fit int, place farm.Place) (o outcome, err error) {
	switch {
	case fit == 0:
		model, picks, err := d.training.Select(ctx, d.rows, d.Request.Top, place)
		if err != nil {
			return o, err
		}
		o.Rounds = len(model.Stumps)
		for _, pick := range picks {
			o.Picks = append(o.Picks, storedPick(pick))
		}
	case fit < d.firstFold():
		subsample := fit - 1 // they come in pairs that share no row
		_, half := divide(assignFolds(d.rows, d.Groups, 2, stream(d.Request.Seed, forHalves, subsample/2)), subsample%2)
		_, o.Columns, err = d.learn(ctx, d.rows.Subset(half), place)
	default:
		o, err = d.validate(ctx, fit-d.firstFold(), place)
	}
	o.Fit = fit
	return o, err
}

// validate selects and trains without one fold, and tests on it.
func (d *design) validate(ctx context.Context, number int, place farm.Place) (o outcome, err error) {
	rows, permutation := d.rows, number/d.fitsPerValidation()
	if permutation > 0 {
		rows = permuted(rows, d.Groups, stream(d.Request.Seed, forPermutation, permutation))
	}
	train, test := divide(d.folds(rows, number/d.Request.Folds%d.Request.Repeats), number%d.Request.Folds)
	model, columns, err := d.learn(ctx, rows.Subset(train), place)
	if err != nil {
		return o, err
	}
	predictions, err := model.Predict(rows.Table.Subset(test))
	if o.Wrong = make([]int, len(rows.Classes)); permutation == 0 {
		o.Columns = columns
	}
	for i, p := range predictions {
		if label := rows.Labels[test[i]]; p.Class != label {
			o.Wrong[label]++
		}
	}
	return o, err
}

func (d *design) learn(ctx context.Context, rows *boost.Rows, place farm.Place) (*boost.Model, []string, error) {
	if class, alone := onlyClass(rows); alone {
		always := boost.Stump{Class: &rows.Classes[class], Below: 1, Above: 1}
		if len(rows.Classes) == 2 {
			always = boost.Stump{Below: float64(class), Above: float64(class)}
		}
		return &boost.Model{Head: boost.Head{Classes: rows.Classes}, Stumps: []boost.Stump{always}}, nil, nil
	}
	model, picks, err := d.training.Select(ctx, rows, d.Request.Top, place)
	var columns []string
	for _, pick := range picks {
		columns = append(columns, *pick.Feature.Column)
	}
	return model, columns, err
}

// onlyClass reports whether weights of zero or uneven groups have left nothing to tell apart.
func onlyClass(rows *boost.Rows) (class int, alone bool) {
	seen := false
	for row, label := range rows.Labels {
		if rows.Weights != nil && rows.Weights[row] == 0 {
			continue
		}
		if seen && label != class {
			return 0, false
		}
		class, seen = label, true
	}
	return class, true
}

package selection

import (
	"cmp"
	"slices"
)

// errorOf is the share of wrong predictions in some whole repeats.
func (d *design) errorOf(folds []outcome) float64 {
	wrong := 0
	for _, fold := range folds {
		for _, count := range fold.Wrong {
			wrong += count
		}
	}
	return float64(wrong) / float64(len(folds)/d.Request.Folds*len(d.rows.Labels))
}

func (d *design) validation(folds []outcome) *Validation {
	sizes, n := classSizes(d.rows), len(d.rows.Labels)
	v := &Validation{Folds: d.Request.Folds, MajorityError: float64(n-slices.Max(sizes)) / float64(n)}
	for repeat := range slices.Chunk(folds, d.Request.Folds) {
		v.Assignments = append(v.Assignments, d.folds(d.rows, len(v.Errors)))
		v.Errors = append(v.Errors, d.errorOf(repeat))
	}
	present := 0
	for class, size := range sizes {
		wrong := 0
		for _, fold := range folds {
			wrong += fold.Wrong[class]
		}
		if size > 0 {
			present++
			v.BalancedError += float64(wrong) / float64(size*d.Request.Repeats)
		}
	}
	v.BalancedError /= float64(present)
	return v
}

func (d *design) baseline(trueError float64, folds []outcome) *Baseline {
	b, asGood := &Baseline{MeanError: d.errorOf(folds)}, 1
	for permutation := range slices.Chunk(folds, d.fitsPerValidation()) {
		permutedError := d.errorOf(permutation)
		if b.Errors = append(b.Errors, permutedError); permutedError <= trueError {
			asGood++
		}
	}
	b.PValue = float64(asGood) / float64(1+len(b.Errors))
	return b
}

// sharesOf says which share of the fits selected each column.
func sharesOf(fits []outcome) map[string]float64 {
	shares := map[string]float64{}
	for _, fit := range fits {
		for _, name := range fit.Columns {
			shares[name]++
		}
	}
	for name := range shares {
		shares[name] /= float64(len(fits))
	}
	return shares
}

// ranked puts the largest share first, and equal ones in the order of the table.
func ranked(shares map[string]float64, columns map[string]int) []Share {
	list := make([]Share, 0, len(shares))
	for name, share := range shares {
		list = append(list, Share{name, share})
	}
	slices.SortFunc(list, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), columns[a.Name]-columns[b.Name])
	})
	return list
}

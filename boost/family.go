package boost

import (
	"cmp"
	"fmt"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/lbp"
	"github.com/gridboost/gridboost/sched/farm"
)

// LBP is the name of the feature set that is not a Haar set.
const LBP = "lbp"

// Family is a set of image features in one window, with the way to search it.
type Family struct {
	width, height int
	set, isa      string
	normalize     haar.Normalization
	options       kernel.Options
	haar          *haar.Pool // nil for LBP
	lbp           []lbp.Feature
}

// Family returns the features that the training would search in such a window.
func (t Training) Family(width, height int) (*Family, error) {
	f := &Family{width: width, height: height, set: cmp.Or(t.Features, "basic"), isa: t.ISA, normalize: cmp.Or(t.Normalize, haar.Variance)}
	if f.set == LBP && f.normalize == haar.Variance {
		f.normalize = haar.None // codes do not change with contrast
	}
	var errs [3]error
	f.options, errs[0] = t.kernelOptions()
	errs[1] = haar.CheckWindow(width, height, f.normalize)
	switch count := lbp.Count(width, height); {
	case f.set != LBP:
		f.haar, errs[2] = haar.NewPool(f.set, width, height)
	case count == 0:
		errs[2] = fmt.Errorf("no LBP feature fits into a window of %dx%d", width, height)
	case count > kernel.MaxFeatures:
		errs[2] = checkSize(0, count)
	case errs[1] == nil:
		f.lbp = lbp.Pool(width, height)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return f, checkSize(0, f.Len())
}

// Len is the number of features.
func (f *Family) Len() int {
	if f.haar == nil {
		return len(f.lbp)
	}
	return f.haar.Len()
}

// Plan fits so many examples into each place, beside so many bytes that the caller needs.
func (f *Family) Plan(examples int, reserved int64, places []farm.Place) (MemoryPlan, error) {
	return f.demand(examples, reserved).plan(places)
}

func (f *Family) demand(examples int, reserved int64) demand {
	reserved += int64(examples) * int64(f.width*f.height)
	if f.haar == nil {
		return demand{examples, f.Len(), reserved + lbp.BankBytes(f.width, f.height, examples), f.options, kernel.MeasureSets}
	}
	return demand{examples, f.Len(), reserved + f.haar.BankBytes(examples), f.options, kernel.Measure}
}

// Learner searches the features on images of the family's window. Of the place's memory it leaves
// so many bytes to the caller, as in Plan.
func (f *Family) Learner(images haar.Images, reserved int64, place farm.Place) (Learner, error) {
	options := f.options
	options.Threads, options.Memory = place.Threads, f.demand(images.Len(), reserved).at(place).forFeatures()
	if f.haar == nil {
		bank, err := lbp.NewBank(f.lbp, images.Pixels, f.width, f.height, f.isa)
		if err != nil {
			return nil, err
		}
		return newCodeSets(bank, options), nil
	}
	bank, err := haar.NewBank(f.haar, images, f.normalize, f.isa)
	if err != nil {
		return nil, err
	}
	return newStumps(bank, options), nil
}

// Stump spells out a split by one of the family's learners. It has no votes yet.
func (f *Family) Stump(split Split) Stump {
	feature := max(split.Candidate, 0)
	if f.haar == nil {
		return Stump{Feature: Feature{LBP: new(f.lbp[feature])}, Codes: codeSetOf(split)}
	}
	return Stump{Feature: Feature{Rects: f.haar.Append(nil, feature), Tilted: f.haar.Tilted(feature)}, Threshold: thresholdOf(split)}
}

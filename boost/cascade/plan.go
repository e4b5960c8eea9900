package cascade

import (
	"cmp"
	"errors"
	"fmt"
	"image"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/families"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// Plan is the job's size.
type Plan struct {
	// Memory counts the backgrounds that a worker may keep as Fixed.
	Memory boost.MemoryPlan
	// Positives and Negatives are the most for one stage.
	Positives, Negatives int
	// Faint counts the positives that are left out, as a Haar detector rejects their contrast.
	Faint int
	// Windows counts the positions in the backgrounds, at all sizes.
	Windows int64
}

// newPool returns the features of a window, and how to search them.
func (t Training) newPool(window image.Point) (search.ImagePool, kernel.Options, error) {
	options, errOptions := search.OptionsNamed(string(t.Variant), t.Kernel, t.ISA)
	pool, err := families.NewPool(t.Features, haar.Variance, window.X, window.Y)
	return pool, options, cmp.Or(errOptions, err)
}

// prepare checks the positives and the backgrounds' sizes against the settings, and returns the pixels of the
// positives that training uses.
func (t Training) prepare(data *Data, sizes []image.Point, places []farm.Place) ([]uint8, error) {
	window, given := data.window(), data.Positives.Len()*t.copies()
	if err := haar.CheckWindow(window.X, window.Y, haar.None); err != nil {
		return nil, err
	}
	total := countLevels(sizes, window, t.Mirror)
	plan := Plan{Windows: total.positions}
	switch {
	case given == 0:
		return nil, errors.New("there are no positives")
	case t.Positives > given:
		return nil, fmt.Errorf("%d positives are asked for, but there are only %d", t.Positives, given)
	case plan.Windows == 0:
		return nil, fmt.Errorf("none of the %d backgrounds is as large as the window of %dx%d",
			len(sizes), window.X, window.Y)
	case int64(t.Negatives) > plan.Windows:
		return nil, fmt.Errorf("%d negatives are asked for, but the backgrounds have only %d windows",
			t.Negatives, plan.Windows)
	case total.tiles > maxTiles:
		return nil, fmt.Errorf("the backgrounds have %d tiles of windows, and the limit is %d", total.tiles, maxTiles)
	}

	m, err := t.newMemory(data, sizes)
	if err != nil {
		return nil, err
	}
	fit, err := m.plan(places)
	if err != nil {
		return nil, err
	}
	if len(places) > 1 || len(data.Files) > 0 {
		fit.Fixed += m.room(fit) * 9 / 8
	}
	plan.Memory = boost.MemoryPlan(fit)

	all, evaluator := t.augmented(data.Positives), newEvaluator(newCascade(window, t.Recipe))
	pixels := make([]uint8, 0, len(all.Pixels))
	for i := range all.Len() {
		if evaluator.load(all.At(i)) {
			pixels = append(pixels, all.At(i)...)
		}
	}
	kept := len(pixels) / (window.X * window.Y)
	if plan.Faint = given - kept; kept == 0 {
		return nil, fmt.Errorf("all %d positives are too faint: "+
			"a Haar detector needs a standard deviation above 10 grey levels; LBP does not", given)
	}
	counts := t.withCounts(kept)
	if plan.Positives, plan.Negatives = counts.Positives, counts.Negatives; t.OnPlan != nil {
		t.OnPlan(plan)
	}
	return pixels, nil
}

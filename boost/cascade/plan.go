package cascade

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/families"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// Plan is the job's size.
type Plan struct {
	Memory boost.MemoryPlan
	// Positives and Negatives are the most for one stage.
	Positives, Negatives int
	// Faint counts the positives that are left out, as a Haar detector rejects their contrast.
	Faint int
	// Windows counts the positions in the backgrounds, at all sizes.
	Windows int64
}

// newPool returns the features of the positives' window, and how to search them.
func (t Training) newPool(data *Data) (search.ImagePool, kernel.Options, error) {
	options, errOptions := search.OptionsNamed(string(t.Variant), t.Kernel, t.ISA)
	pool, err := families.NewPool(t.Features, haar.Variance, data.Positives.Width, data.Positives.Height)
	return pool, options, cmp.Or(errOptions, err)
}

// Memory says how training on the data would fit into the places.
func (t Training) Memory(data *Data, places []farm.Place) (boost.MemoryPlan, error) {
	pool, options, err := t.newPool(data)
	if err != nil {
		return boost.MemoryPlan{}, err
	}
	counts := t.withCounts(data.Positives.Len() * t.copies())
	copiesBytes := int64(t.copies()-1) * int64(len(data.Positives.Pixels))
	demand := pool.Demand(counts.Positives + counts.Negatives).Plus(counts.heldBytes(data) + copiesBytes)
	plan, err := demand.Plan(options, places)
	return boost.MemoryPlan(plan), err
}

// prepare checks the data against the settings, and returns it with the positives that training uses.
func (t Training) prepare(data Data, places []farm.Place) (*Data, error) {
	window, given := data.window(), data.Positives.Len()*t.copies()
	if err := haar.CheckWindow(window.X, window.Y, haar.None); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(data.Backgrounds, func(b Background) bool { return b.Picture == nil }); i >= 0 {
		return nil, fmt.Errorf("background %d has no picture", i+1)
	}
	plan := Plan{Windows: countWindows(data.Backgrounds, window)}
	if t.Mirror {
		plan.Windows *= 2
	}
	switch {
	case given == 0:
		return nil, errors.New("there are no positives")
	case t.Positives > given:
		return nil, fmt.Errorf("%d positives are asked for, but there are only %d", t.Positives, given)
	case plan.Windows == 0:
		return nil, fmt.Errorf("none of the %d backgrounds is as large as the window of %dx%d",
			len(data.Backgrounds), window.X, window.Y)
	case int64(t.Negatives) > plan.Windows:
		return nil, fmt.Errorf("%d negatives are asked for, but the backgrounds have only %d windows",
			t.Negatives, plan.Windows)
	}

	var err error
	if plan.Memory, err = t.Memory(&data, places); err != nil {
		return nil, err
	}
	all, evaluator := t.augmented(data.Positives), newEvaluator(newCascade(window, t.Recipe))
	data.Positives.Pixels = make([]uint8, 0, len(all.Pixels))
	for i := range all.Len() {
		if evaluator.load(all.At(i)) {
			data.Positives.Pixels = append(data.Positives.Pixels, all.At(i)...)
		}
	}
	if plan.Faint = given - data.Positives.Len(); plan.Faint == given {
		return nil, fmt.Errorf("all %d positives are too faint: "+
			"a Haar detector needs a standard deviation above 10 grey levels; LBP does not", given)
	}
	counts := t.withCounts(data.Positives.Len())
	if plan.Positives, plan.Negatives = counts.Positives, counts.Negatives; t.OnPlan != nil {
		t.OnPlan(plan)
	}
	return &data, nil
}

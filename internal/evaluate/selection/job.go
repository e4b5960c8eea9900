package selection

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// job is a farm.Job whose items are the next batch of fits. A result is their outcomes, as lines of JSON.
type job struct {
	design
	ctx   context.Context
	place farm.Place
	// memory is the budget for all fits together. It holds maxConcurrent of them without slowing them down.
	memory        int64
	maxConcurrent int
	outcomes      []outcome
}

// tableShare is a rank's part of the one table that its host shares. Rank 0 also keeps the table as it was loaded.
func tableShare(rows *boost.Rows, place farm.Place) int64 {
	whole := 8 * int64(rows.Table.Rows) * int64(len(rows.Table.Columns))
	if place.Rank == 0 && place.Works && place.Sharers > 1 {
		return whole + whole/int64(place.Sharers)
	}
	return whole / int64(max(place.Sharers, 1))
}

// checkMemory refuses a place that has no room for its share of the table and the copy that a fit makes.
func checkMemory(training boost.Training, rows *boost.Rows, places []farm.Place) error {
	byShare := map[int64][]farm.Place{}
	for _, place := range places {
		share := tableShare(rows, place)
		byShare[share] = append(byShare[share], place)
	}
	for _, share := range slices.Sorted(maps.Keys(byShare)) {
		if _, err := training.PlanTable(rows, share, byShare[share]); err != nil {
			return err
		}
	}
	return nil
}

func openJob(ctx context.Context, training boost.Training, data [][]byte, place farm.Place) (j *job, err error) {
	j = &job{ctx: ctx, place: place}
	if err := json.Unmarshal(data[0], &j.spec); err != nil {
		return nil, err
	}
	if j.rows, err = boost.UnpackRows(data[1:]); err != nil {
		return nil, err
	}
	j.training, j.training.Rounds = training, j.Request.Rounds
	if !place.Works {
		return j, nil
	}
	place.Workers = 1 // a fit has all the features
	plan, err := training.PlanTable(j.rows, 0, []farm.Place{place})
	if err != nil {
		return nil, err
	}
	j.memory = plan.Budget - tableShare(j.rows, place)
	j.maxConcurrent = int(j.memory / (plan.Fixed + plan.Prepared))
	return j, nil
}

func (j *job) Plan() farm.Plan {
	left := j.fits() - len(j.outcomes)
	return farm.Plan{Done: left <= 0, Items: min(left, j.Batch)}
}

// Work runs fits side by side, which scales better than threads within a fit.
func (j *job) Work(items sched.Spans) ([]byte, error) {
	concurrent, place := max(1, min(j.maxConcurrent, j.place.Threads, items.Len())), j.place
	place.Threads, place.Memory = place.Threads/concurrent, j.memory/int64(concurrent)
	var fits []int
	for _, span := range items {
		for item := span.From; item < span.To; item++ {
			fits = append(fits, len(j.outcomes)+item)
		}
	}
	lines := make([][]byte, len(fits))
	err := parallel.Try(j.ctx, concurrent, len(fits), func(ctx context.Context, _, i int) error {
		o, err := j.run(ctx, fits[i], place)
		if err == nil {
			lines[i], err = json.Marshal(o)
		}
		return err
	})
	return bytes.Join(lines, []byte("\n")), err
}

func (j *job) Merge(a, b []byte) ([]byte, error) { return slices.Concat(a, []byte("\n"), b), nil }

// Apply takes a batch of any size, as a checkpoint may come from another number of ranks.
func (j *job) Apply(result []byte) error {
	first := len(j.outcomes)
	for line := range bytes.Lines(result) {
		var o outcome
		if err := json.Unmarshal(line, &o); err != nil {
			return err
		}
		j.outcomes = append(j.outcomes, o)
	}
	batch := j.outcomes[first:]
	slices.SortFunc(batch, func(a, b outcome) int { return a.Fit - b.Fit })
	for i, o := range batch {
		if o.Fit != first+i {
			return errors.New("a round's fits are not those that were due")
		}
	}
	return nil
}

func (j *job) Release(sched.Spans) {}

package boost

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// Pick is a selected column, with the stump that first used it.
type Pick struct {
	Stump
	// Round counts from 1.
	Round int
	// Weight is half the difference between its two votes, summed over all stumps on the column.
	Weight float64
	// Ties names the other columns that were exactly as good in that round.
	Ties []string
}

// Select boosts in this process until so many distinct columns are in use, or to the end if top is
// zero. A column that separates the classes perfectly leaves the pool, and selection goes on; of
// three or more classes, one that is separated from the rest is finished. The place gives the
// threads and the memory.
func (t Training) Select(
	ctx context.Context, rows *Rows, top int, place farm.Place,
) (model *Model, picks []Pick, err error) {
	if err := cmp.Or(t.Check(), rows.Check()); err != nil {
		return nil, nil, err
	}
	if t.Patience > 0 || t.Depth > 1 {
		return nil, nil, errors.New("selection takes neither patience nor trees")
	}
	rows = rows.withoutZeroWeights()
	t.Settings, _ = t.WithDefaults() // Check has reported any error.
	options, _ := t.kernelOptions()
	options.Ties, place.Works, place.Workers = true, true, 1
	source, err := tablepool.NewSource(rows.cells(), io.Discard)
	if err != nil {
		return nil, nil, err
	}
	data := t.tableDataset(rows, source.Candidates(), source, place)
	data.demand = rows.localDemand(source)
	j, err := newJob(data, t.Settings, options, place)
	if err != nil {
		return nil, nil, err
	}
	columns := j.learner.(builtIn).Searcher.(*tablepool.Searcher)
	all, numbers := sched.Spans{{To: j.searcher.Len()}}, map[string]int{}
	defer j.Release(all)
	model = &Model{Head: j.data.head}
	for !j.Plan().Done && (top == 0 || len(picks) < top) {
		j.continueIfPerfect = top > 0 && j.activeClasses() == 1 // Other classes may still need the column.
		result, err := j.Work(all)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, nil, err
		}
		var ties []string
		split, _ := decodeSplit(result) // Work has just encoded it.
		if split.Candidate >= 0 {
			ties = columns.TiedColumns(j.round.objective, search.Split(split))
		}
		if err := j.Apply(result); err != nil {
			return nil, nil, err
		}
		if len(j.votes) == len(model.Stumps) {
			continue // No stump beat chance.
		}
		s := j.stump(len(model.Stumps))
		if model.Stumps = append(model.Stumps, s); split.Candidate < 0 {
			continue
		}
		if _, known := numbers[*s.Feature.Column]; !known {
			numbers[*s.Feature.Column] = len(picks)
			picks = append(picks, Pick{Stump: s, Round: len(model.Stumps), Ties: ties})
		}
		picks[numbers[*s.Feature.Column]].Weight += float64(math.Abs(s.Above-s.Below) / 2)
	}
	return model, picks, source.Err()
}

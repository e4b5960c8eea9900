// Package selection picks a few columns of a table by boosting, and measures how far the pick can be trusted.
package selection

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Data is what to select from.
type Data struct {
	*boost.Rows
	// Groups, unless nil, names each row's group. A group is never split between training and test.
	Groups []string
}

// Selection describes a Run.
type Selection struct {
	Request
	Training boost.Training
	// OnProgress, if set, is called on rank 0 after each batch of fits.
	OnProgress func(done, fits int)
}

// spec is what the ranks need besides the rows.
type spec struct {
	Request Request
	// Groups numbers each row's group from 0. Without groups, each row is its own.
	Groups []int
	// Batch is the number of fits in a round of the farm. It follows the ranks, and changes no result.
	Batch int
}

// Run does all fits on the farm, and returns the report on rank 0, where it calls load.
func Run(ctx context.Context, c comm.Comm, s Selection, load func() (*Data, error)) (*Report, error) {
	// The farm ends an interrupted job itself, and would take a cancelled fit for a failure.
	fitting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	var j *job
	var loaded *boost.Rows
	var warnings []string
	var identity map[string]string
	record, err := farm.Run(ctx, c, s.Training.Farm, farm.App{
		ShareMemory: true,
		Load: func(places []farm.Place) ([][]byte, error) {
			data, err := load()
			if err != nil {
				return nil, err
			}
			b := spec{Groups: numberGroups(len(data.Labels), data.Groups), Batch: batchFor(places)}
			if err := checkMemory(s.Training, data.Rows, places); err != nil {
				return nil, farm.InputError{Err: err}
			}
			if b.Request, warnings, err = s.fitTo(data, b.Groups); err != nil {
				return nil, farm.InputError{Err: err}
			}
			parts, err := data.Pack()
			if err == nil {
				loaded, err = boost.UnpackRows(parts)
			}
			if err != nil {
				return nil, err
			}
			identity = s.identity(b, parts)
			head, err := json.Marshal(b)
			return append([][]byte{head}, parts...), err
		},
		Open: func(data [][]byte, place farm.Place) (_ farm.Job, err error) {
			j, err = openJob(fitting, s.Training, data, place)
			return j, err
		},
		Identity: func() map[string]string { return identity },
		Progress: func(float64) error {
			if s.OnProgress != nil {
				s.OnProgress(len(j.outcomes), j.fits())
			}
			return nil
		},
	})
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	report := j.report(loaded, warnings)
	report.Record, report.DataHash, report.Fits = record, identity["the data"], j.fits()
	return report, nil
}

// identity says which job a checkpoint belongs to. Its texts are a stored format, and must stay as they are.
func (s Selection) identity(b spec, rows [][]byte) map[string]string {
	hash := sha256.New()
	for _, part := range rows {
		hash.Write(part)
	}
	groups := make([]string, len(b.Groups))
	for row, group := range b.Groups {
		groups[row] = strconv.Itoa(group)
	}
	hash.Write([]byte("[" + strings.Join(groups, " ") + "]"))
	r := b.Request
	request := fmt.Sprintf("{Top:%d Rounds:%d Folds:%d Repeats:%d Subsamples:%d Permutations:%d Seed:%d}",
		r.Top, r.Rounds, r.Folds, r.Repeats, r.Subsamples, r.Permutations, r.Seed)
	return map[string]string{
		"the job": "select", "the data": fmt.Sprintf("%x", hash.Sum(nil)), "the request": request,
		"the variant": string(s.Training.Variant), "no-reuse": strconv.FormatBool(s.Training.NoReuse),
	}
}

// batchFor gives every thread a few fits, so that little time is lost at the end of a round.
func batchFor(places []farm.Place) int {
	const fitsPerThread = 8
	threads := 0
	for _, place := range places {
		if place.Works {
			threads += place.Threads
		}
	}
	return fitsPerThread * max(threads, 1)
}

func numberGroups(rows int, names []string) []int {
	groups, numbers := make([]int, rows), map[string]int{}
	for row := range groups {
		if groups[row] = row; names == nil {
			continue
		}
		name := names[row]
		if _, known := numbers[name]; !known {
			numbers[name] = len(numbers)
		}
		groups[row] = numbers[name]
	}
	return groups
}

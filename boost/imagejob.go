package boost

import (
	"encoding/json"
	"fmt"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/sched/farm"
)

// pack checks the examples, and lays them out for the other ranks: the empty model, labels, pixels.
func (r resolved) pack(e *Examples, places []farm.Place) ([][]byte, error) {
	if err := haar.CheckWindow(e.Width, e.Height, r.Normalize); err != nil {
		return nil, err
	}
	pool, err := haar.NewPool(r.Features, e.Width, e.Height)
	if err != nil {
		return nil, err
	}
	if len(e.Pixels) != len(e.Positive)*e.Width*e.Height {
		return nil, fmt.Errorf("%d pixels are not %d images of %dx%d", len(e.Pixels), len(e.Positive), e.Width, e.Height)
	}
	if err := checkSize(e.Len(), pool.Len()); err != nil {
		return nil, err
	}
	plan, err := r.planMemory(e.Images, pool, places)
	if err != nil {
		return nil, err
	}
	if r.OnPlan != nil {
		r.OnPlan(plan)
	}
	head, err := json.Marshal(Head{
		Format: modelFormat, Window: [2]int{e.Width, e.Height}, Normalize: r.Normalize,
		Classes: e.Classes[:], Variant: r.Variant, Features: r.Features,
	})
	return [][]byte{head, e.labels(), e.Pixels}, err
}

// imageJob is a Booster of Haar stumps.
type imageJob struct {
	*Booster
	head   Head
	pool   *haar.Pool
	stumps *stumps
}

func (r resolved) open(data [][]byte, place farm.Place) (job *imageJob, err error) {
	job = new(imageJob)
	if err := json.Unmarshal(data[0], &job.head); err != nil {
		return nil, err
	}
	images := haar.Images{Width: job.head.Window[0], Height: job.head.Window[1], Pixels: data[2]}
	if job.pool, err = haar.NewPool(r.Features, images.Width, images.Height); err != nil {
		return nil, err
	}
	bank, err := haar.NewBank(job.pool, images, r.Normalize, r.ISA)
	if err != nil {
		return nil, err
	}
	options := r.options
	options.Threads, options.Memory = place.Threads, r.rankMemory(images, job.pool, place).forFeatures()
	job.stumps = newStumps(bank, options)
	positive := make([]bool, len(data[1]))
	for i, label := range data[1] {
		positive[i] = label != 0
	}
	job.Booster, err = NewBooster(job.stumps, positive, r.Settings)
	return job, err
}

// Counts implements farm.Counter.
func (j *imageJob) Counts() map[string]int64 {
	return map[string]int64{"survivors": int64(j.stumps.searcher.Survivors())}
}

func (j *imageJob) model() *Model {
	m := &Model{Head: j.head, Stumps: make([]Stump, 0, len(j.votes))}
	for _, vote := range j.votes {
		m.Stumps = append(m.Stumps, Stump{
			Feature:   Feature{Rects: j.pool.Append(nil, max(vote.Split.Candidate, 0))},
			Threshold: thresholdOf(vote.Split), Below: vote.Below, Above: vote.Above, Error: vote.Error,
		})
	}
	return m
}

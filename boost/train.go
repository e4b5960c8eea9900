package boost

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Examples are labelled images.
type Examples struct {
	haar.Images
	Positive []bool
	// Classes names the negative and the positive class.
	Classes [2]string
}

func (e *Examples) labels() []byte {
	labels := make([]byte, len(e.Positive))
	for i, positive := range e.Positive {
		labels[i] = byte(bit(positive))
	}
	return labels
}

func (e *Examples) hash() string {
	h := sha256.New()
	fmt.Fprintf(h, "%dx%d\n", e.Width, e.Height)
	h.Write(e.labels())
	h.Write(e.Pixels)
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Training describes a run of TrainImages.
type Training struct {
	Settings
	// Features is a Haar set (paper, basic, core or all) or lbp; empty means basic.
	Features string
	// Normalize is haar.Variance if empty.
	Normalize haar.Normalization

	// Kernel is auto, fine, scan or reference; empty means auto. Like all that follows, it changes
	// the speed and not the model.
	Kernel string
	// ISA is auto, avx512, avx2 or go; empty means auto.
	ISA  string
	Farm farm.Config

	// OnPlan, if set, is called on rank 0 before the data is sent.
	OnPlan func(MemoryPlan)
	// OnRound, if set, is called on rank 0 after each round that gave a vote.
	OnRound func(round int, vote Vote, seconds float64)
}

// Result is what training leaves on rank 0.
type Result struct {
	Model  *Model
	Stop   Stop
	Votes  []Vote
	Record *farm.Record
	// ISA is the instruction set that rank 0 chose.
	ISA string
	// DataHash is the SHA-256 of the examples as they were trained on.
	DataHash string
}

// Check reports what is wrong with the settings, as far as that shows without the data.
func (t Training) Check() error {
	const side = 4 // any window will do for checking names
	_, errFamily := t.Family(side, side)
	_, err := t.WithDefaults()
	return cmp.Or(err, errFamily)
}

// TrainImages boosts stumps on image features. Every rank calls it; only rank 0 calls load, and
// only rank 0 gets a Result. For one process, pass local.New(1)[0].
func TrainImages(ctx context.Context, c comm.Comm, t Training, load func() (*Examples, error)) (*Result, error) {
	var job *imageJob
	var dataHash string
	var head Head
	invalid := t.Check() // a rank's processor may lack what the others' have
	if t.Settings, _ = t.WithDefaults(); t.Depth > 1 {
		invalid = errors.New("a model holds stumps, and no deeper trees")
	}
	record, err := farm.Run(ctx, c, t.Farm, farm.App{
		Load: func(places []farm.Place) ([][]byte, error) {
			if invalid != nil {
				return nil, invalid
			}
			examples, err := load()
			if err != nil {
				return nil, err
			}
			dataHash = examples.hash()
			data, packed, err := t.pack(examples, places)
			head = packed
			return data, err
		},
		Open: func(data [][]byte, place farm.Place) (_ farm.Job, err error) {
			if err = invalid; err == nil {
				job, err = t.open(data, place)
			}
			return job, err
		},
		Identity: func() map[string]string {
			return map[string]string{
				"the job": "train", "the data": dataHash, "the feature set": head.Features, "the normalization": string(head.Normalize),
				"the variant": string(t.Variant), "no-reuse": strconv.FormatBool(t.NoReuse), "the trimming": fmt.Sprint(t.Trim),
			}
		},
		Progress: func(seconds float64) error {
			if votes := job.Votes(); t.OnRound != nil && job.Stop() != StopChance {
				t.OnRound(len(votes), votes[len(votes)-1], seconds)
			}
			return nil
		},
	})
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	return &Result{Model: job.model(), Stop: job.Stop(), Votes: job.Votes(), Record: record, ISA: job.family.options.ISA.String(), DataHash: dataHash}, nil
}

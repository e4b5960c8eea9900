package cascade

import (
	"context"
	"image"

	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Ending is why training ended.
type Ending string

// The endings.
const (
	AllStages  Ending = "stages"                // as many as Settings.Stages
	TargetMet  Ending = "target-met"            // at most Settings.Target of background windows pass
	Exhausted  Ending = "backgrounds-exhausted" // too few background windows pass to train on
	NoProgress Ending = "no-progress"           // a stage rejects no negative
)

// Training describes a run of Train. Only its Settings change the cascade.
type Training struct {
	_ struct{} // literals must name their fields

	Settings
	// Kernel and ISA are as in boost.Training.
	Kernel, ISA string
	// Farm sets threads, memory, scheduling and checkpoints.
	Farm farm.Config
	// Decode turns the bytes of one of Data.Files into its picture. Every rank needs it, and it must give the same
	// pixels on each. It is called from several goroutines, and must not change or keep the bytes.
	Decode func(file []byte) (*image.Gray, error)

	// OnPlan, if set, is called on rank 0 before the data is sent.
	OnPlan func(Plan)
	// OnRound, if set, is called on rank 0 after each round, with the stage in training. While
	// negatives are being mined, it has none.
	OnRound func(stage StageReport, seconds float64)
	// OnStage, if set, is called on rank 0 when the cascade has grown. Its error ends the job.
	OnStage func(c *Cascade, stage StageReport) error
}

// Result is what training leaves on rank 0.
type Result struct {
	// Cascade has no stages if the first could not be trained.
	Cascade *Cascade
	Ending  Ending
	Stages  []StageReport
	// Acceptance estimates the share of the backgrounds' windows that the cascade accepts.
	Acceptance float64
	Record     *farm.Record
	// ISA and DataHash are as in boost.Result.
	ISA, DataHash string
}

// Train trains a cascade. Every rank calls it; only rank 0 calls load, and only rank 0 gets a Result.
// For one process, pass local.New(1)[0]. Data that cannot give what the settings ask for is a farm.InputError.
func Train(ctx context.Context, c comm.Comm, t Training, load func() (*Data, error)) (*Result, error) {
	var j *job
	var parts [][]byte
	var s server
	var invalid error
	var dataHash string
	t.Settings, invalid = t.WithDefaults()
	reported := 0 // stages
	record, err := farm.Run(ctx, c, t.Farm, farm.App{
		Load: func(places []farm.Place) ([][]byte, error) {
			if invalid != nil {
				return nil, invalid
			}
			data, err := load()
			if err != nil {
				return nil, err
			}
			parts, err = s.load(t, data, places)
			return parts, err
		},
		Convert:     backgrounds.Decode(t.Decode).Convert,
		Serve:       s.serve,
		ShareMemory: true,
		Identity: func() map[string]string {
			positives := digest.Of(parts[1])
			dataHash = digest.Of([]byte(positives + s.set.Digest))
			return t.identity(positives, s.set.Digest)
		},
		Open: func(parts [][]byte, place farm.Place) (farm.Job, error) {
			data, err := search.Shared(place, "dataset", 0, func() (dataset, error) { return t.openData(parts, place) })
			if err == nil {
				j, err = newJob(t, data, place, &s)
			}
			return j, err
		},
		Progress: func(seconds float64) error {
			if stages := len(j.reports); stages > reported && t.OnStage != nil {
				reported = stages
				if err := t.OnStage(j.cascade, j.reports[stages-1]); err != nil {
					return err
				}
			}
			if stage := j.report; t.OnRound != nil {
				if j.booster == nil {
					stage = StageReport{Stage: len(j.reports) + 1, Acceptance: j.acceptance}
				}
				t.OnRound(stage, seconds)
			}
			return nil
		},
	})
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	return &Result{
		Cascade: j.cascade, Ending: j.ending, Stages: j.reports, Acceptance: j.acceptance,
		Record: record, ISA: j.options.ISA.String(), DataHash: dataHash,
	}, nil
}

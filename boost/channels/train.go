package channels

import (
	"cmp"
	"context"
	"encoding/json"
	"image"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Photo is a picture to learn from, with or without objects.
type Photo struct {
	_ struct{} // literals must name their fields

	// Picture is nil for a file, which is decoded where it is needed and must not change during training.
	// Path is where rank 0 finds that, and Size is what Training.Decode gives.
	Picture image.Image
	Path    string
	Size    image.Point
	// Objects give the positives. No negative comes from them, or from Ignored. Both count from the top left.
	Objects, Ignored []image.Rectangle
	// IsCrop says that the whole picture is one object, which replaces Objects.
	IsCrop bool
	// NoNegatives is for a photo on which some objects may have no box.
	NoNegatives bool
}

// Data is what a detector learns from.
type Data struct {
	_ struct{} // literals must name their fields

	Photos []Photo
	// OnFiles, if set, is called once all files have been decoded, with the error of each of the Photos. Those whose
	// error is not nil are left out, unless it returns an error, which ends the job. Without it, any error does.
	OnFiles func(errs []error) error
}

// Training describes a run of Train. Only its Settings change the detector.
type Training struct {
	_ struct{} // literals must name their fields

	Settings
	// ISA is as in boost.Training.
	ISA string
	// Farm sets threads, memory, scheduling and checkpoints.
	Farm farm.Config
	// Decode turns the bytes of a file into its picture. Every rank needs it if there are files, and it must give the
	// same pixels on each. It is called from several goroutines, and must not change or keep the bytes.
	Decode func(file []byte) (image.Image, error)

	// OnPlan, if set, is called on rank 0 before the data is sent.
	OnPlan func(Plan)
	// OnRound, if set, is called on rank 0 after each round but the last. A pass has no trees at first.
	OnRound func(pass PassReport, seconds float64)
	// OnPass, if set, is called on rank 0 with the detector of each pass. Its error ends the job.
	OnPass func(d *Detector, pass PassReport) error
}

// Plan is what was chosen, and the job's size.
type Plan struct {
	_ struct{} // literals must name their fields

	Geometry Geometry
	Memory   boost.MemoryPlan
	// Photos counts them all, and Aside those that are kept for validation until the last pass.
	Photos, Aside int
	// Boxes counts those that give Copies positives each. Small ones are left out, and Misshapen ones are used
	// though a box of the window's shape cannot match them.
	Boxes, Copies, Small, Misshapen int
}

// Passes is the number of times that examples are added and the trees trained afresh.
const Passes = passes

// PassReport describes a pass, which counts from 1.
type PassReport struct {
	_ struct{} // literals must name their fields

	Pass      int `json:"pass"`
	Positives int `json:"positives"`
	Negatives int `json:"negatives"`
	Trees     int `json:"trees"`
}

// Result is what training leaves on rank 0.
type Result struct {
	Detector *Detector
	Passes   []PassReport
	Record   *farm.Record
	// ISA and DataHash are as in boost.Result.
	ISA, DataHash string
}

// Train trains a detector. Every rank calls it; only rank 0 calls load, and only rank 0 gets a Result.
// For one process, pass local.New(1)[0]. Data that cannot give a detector is a farm.InputError.
func Train(ctx context.Context, c comm.Comm, t Training, load func() (*Data, error)) (*Result, error) {
	var j *job
	var s server
	_, invalid := lanes.Named(t.ISA)
	invalid = cmp.Or(t.Check(), invalid)
	reported := 0 // passes
	record, err := farm.Run(ctx, c, t.Farm, farm.App{
		Load: func(places []farm.Place) ([][]byte, error) {
			if invalid != nil {
				return nil, invalid
			}
			data, err := load()
			if err != nil {
				return nil, err
			}
			return s.load(t, data, places)
		},
		Convert:     backgrounds.Decode(t.decodePacked).Convert,
		Serve:       s.serve,
		ShareMemory: true,
		Identity: func() map[string]string {
			settings, _ := json.Marshal(s.recipe) // Its numbers are finite.
			return map[string]string{
				"the job": "channels", "the photos": s.set.Digest, "the settings": digest.Of(settings),
			}
		},
		Open: func(parts [][]byte, place farm.Place) (farm.Job, error) {
			d, err := search.Shared(place, "dataset", 0, func() (dataset, error) { return openDataset(parts) })
			if err = cmp.Or(invalid, err); err == nil {
				j, err = newJob(t, d, place, &s)
			}
			return j, err
		},
		Progress: func(seconds float64) (err error) {
			if len(j.reports) > reported && t.OnPass != nil {
				reported = len(j.reports)
				err = t.OnPass(j.detector, j.reports[reported-1])
			}
			if t.OnRound != nil && j.phase != finished {
				t.OnRound(j.report(), seconds)
			}
			return err
		},
	})
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	return &Result{
		Detector: j.detector, Passes: j.reports, Record: record, ISA: j.options.ISA.String(), DataHash: s.set.Digest,
	}, nil
}

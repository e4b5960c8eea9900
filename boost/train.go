package boost

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strconv"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/families"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// LBP is the Features of a Training on local binary patterns. All other sets are of Haar features.
const LBP = "lbp"

// FeatureSets lists the names that Training.Features may have.
func FeatureSets() []string { return families.Sets() }

// Training describes a run of TrainImages or TrainTable. Every rank must have the same, and the zero value works.
type Training struct {
	_ struct{} // literals must name their fields

	Settings
	// Features is a Haar set (paper, basic, core or all) or lbp; empty means basic.
	Features string
	// Normalize is haar.Variance if empty.
	Normalize haar.Normalization

	// Kernel is auto, fine, scan or reference; empty means auto. Like all that follows, it changes
	// the speed and not the model.
	Kernel string
	// ISA is auto, avx512, avx2, neon or go; empty means auto.
	ISA string
	// Farm sets threads, memory, scheduling and checkpoints.
	Farm farm.Config

	// OnPlan, if set, is called on rank 0 before the data is sent.
	OnPlan func(MemoryPlan)
	// OnRound, if set, is called on rank 0 after each round that gave a vote. Rounds count from 1.
	OnRound func(round int, vote Vote, seconds float64)
}

// Result is what training leaves on rank 0. One that is interrupted after its set-up returns a Result
// beside the error, with the rounds so far, but without Model and Stop.
type Result struct {
	Model *Model
	Stop  Stop
	// Votes has the errors after each of the model's stumps, and after those that Patience has dropped.
	Votes []Vote
	// Record has the times, and what each rank did.
	Record *farm.Record
	// ISA is the instruction set that rank 0 chose.
	ISA string
	// DataHash is the SHA-256 of the examples as they were trained on.
	DataHash string
}

// Check reports what is wrong with the settings, as far as that shows without the data.
func (t Training) Check() error {
	const side = 4 // Any window will do for checking names.
	_, errPool := families.NewPool(t.Features, t.Normalize, side, side)
	_, errOptions := t.kernelOptions()
	_, err := t.WithDefaults()
	return cmp.Or(err, errOptions, errPool)
}

func (t Training) kernelOptions() (kernel.Options, error) {
	return search.OptionsNamed(string(t.Variant), t.Kernel, t.ISA)
}

// input is the examples as rank 0 has loaded them.
type input struct {
	kind     string
	parts    [][]byte
	demand   search.Demand
	identity map[string]string // of the data and its features
	table    *tablepool.Source // nil for images
	// takesTurns says that there are more than two classes.
	takesTurns bool
	validation *validation // nil without held-out examples
}

// serve is the farm.App's Serve.
func (in *input) serve(request []byte, patience int) ([]byte, error) {
	if request[0] == wantRoundsLeft {
		return in.validation.serve(patience), nil
	}
	return in.table.Serve(request)
}

// dataName is the name of the data's hash in a job's identity.
const dataName = "the data"

// The kind is sent ahead of the parts, because only rank 0 may be able to tell a table from images.
const imageKind, tableKind = "images", "table"

// open is given an empty input on all ranks but 0.
func (t Training) open(parts [][]byte, in *input, place farm.Place) (*dataset, error) {
	if string(parts[0]) == tableKind {
		return t.openTable(parts[1:], in.table, place)
	}
	return search.Shared(place, "dataset", 0, func() (*dataset, error) { return t.openImages(parts[1:], place) })
}

func (t Training) run(ctx context.Context, c comm.Comm, load func(Training) (*input, error)) (*Result, error) {
	// Bad settings are reported from inside farm.Run, so that the other ranks hear of them: one rank's
	// processor may lack an instruction set that the others have.
	invalid := t.Check()
	options, _ := t.kernelOptions()
	t.Settings, _ = t.WithDefaults()
	in := new(input)
	var j *job
	reported := 0 // votes
	record, err := farm.Run(ctx, c, t.Farm, farm.App{
		ShareMemory: true,
		Load: func(places []farm.Place) (_ [][]byte, err error) {
			if invalid != nil {
				return nil, invalid
			}
			if in, err = load(t); err != nil {
				return nil, err
			}
			if in.validation != nil {
				in.demand.Master += in.validation.bytes
			} else if t.Patience > 0 {
				return nil, errors.New("patience needs validation data")
			}
			plan, err := in.demand.Plan(options, places)
			if err == nil && t.OnPlan != nil {
				t.OnPlan(MemoryPlan(plan))
			}
			parts := append([][]byte{[]byte(in.kind)}, in.parts...)
			in.parts = nil // The farm may move them into shared memory.
			return parts, err
		},
		Open: func(parts [][]byte, place farm.Place) (farm.Job, error) {
			if invalid != nil {
				return nil, invalid
			}
			data, err := t.open(parts, in, place)
			if err == nil {
				j, err = newJob(data, t.Settings, options, place)
			}
			if err == nil {
				j.validation = in.validation
			}
			return j, err
		},
		Serve:    func(request []byte) ([]byte, error) { return in.serve(request, t.Patience) },
		Identity: func() map[string]string { return t.identity(in) },
		Progress: func(seconds float64) error {
			if t.OnRound != nil && len(j.votes) > reported && j.Stop() != StopChance {
				reported = len(j.votes)
				t.OnRound(reported, j.votes[reported-1], seconds)
			}
			return nil
		},
	})
	if partial := farm.RecordSoFar(err); partial != nil && partial.Setup > 0 {
		return &Result{
			Votes: j.votesUpTo(partial.Resumed + len(partial.Rounds)), Record: partial,
			ISA: options.ISA.String(), DataHash: in.identity[dataName],
		}, err
	}
	if err != nil || c.Rank() != 0 {
		return nil, err
	}
	model := j.model()
	if in.table != nil && in.table.Err() != nil {
		return nil, in.table.Err()
	}
	return &Result{
		Model: model, Stop: j.Stop(), Votes: j.votes,
		Record: record, ISA: options.ISA.String(), DataHash: in.identity[dataName],
	}, nil
}

// identity is stored in checkpoints, so neither its keys nor the text of its values may change.
func (s Settings) identity(in *input) map[string]string {
	identity := maps.Clone(in.identity)
	identity["the job"] = "train"
	identity["the variant"] = string(s.Variant)
	identity["no-reuse"] = strconv.FormatBool(s.NoReuse)
	if s.rate() != 1 {
		identity["the learning rate"] = digest.Share(s.LearningRate)
	}
	if s.Trim > 0 {
		identity["the trimming"] = digest.Share(s.Trim)
	}
	if s.Depth > 1 {
		identity["the depth"] = strconv.Itoa(s.Depth)
	}
	if s.Patience > 0 { // Without it, the validation data changes no result.
		identity["the patience"], identity["the validation data"] = strconv.Itoa(s.Patience), in.validation.hash
	}
	if in.takesTurns { // The target decides when a class stops taking turns, and so whose each later result is.
		if identity["?the target error"] = "none"; s.TargetError != nil {
			identity["?the target error"] = digest.Share(*s.TargetError)
		}
	}
	return identity
}

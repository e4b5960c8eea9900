// Package record is run.json, the record of one run. docs/formats.md describes its fields.
//
// [Watch] records a training, and [New] any other job of package farm. The command gridboost report draws the file.
// Structs may gain fields, so name the fields in their literals.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
	"github.com/gridboost/gridboost/internal/sys/jsonout"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// Format is the version that this build writes and reads.
const Format = 1

// Interrupted is the Stop of a run that a signal or its time limit has ended. It has no result, and no ModelHash.
const Interrupted = "interrupted"

// Run is the record. Times are wall-clock seconds, or virtual ones if it is Simulated.
type Run struct {
	_ struct{} // This makes literals name their fields.

	Format      int     `json:"format"`
	Wall        float64 `json:"wall_s"`
	Setup       float64 `json:"setup_s"`
	Imbalance   float64 `json:"imbalance"`
	Stop        string  `json:"stop"`
	ResumedFrom int     `json:"resumed_from"`
	Lost        []int   `json:"lost_ranks,omitempty"`

	POP POP `json:"pop"`
	// SetupParts is zero in older records.
	SetupParts SetupParts `json:"setup,omitzero"`

	// Simulated says that the ranks were virtual. Platform is what they ran on, and PlatformName tells it from others.
	Simulated    bool          `json:"simulated,omitempty"`
	PlatformName string        `json:"platform_name,omitempty"`
	Platform     *sim.Platform `json:"platform,omitempty"`

	Ranks       int             `json:"ranks"`
	Threads     int             `json:"threads"`
	MasterWorks bool            `json:"master_works"`
	Policy      string          `json:"policy"`
	Chunk       int             `json:"chunk"`
	Topology    string          `json:"topology"`
	Slow        []farm.Slowdown `json:"slow,omitempty"`
	Kernel      string          `json:"kernel"`
	ISA         string          `json:"isa"`
	MPI         string          `json:"mpi"`
	JobID       string          `json:"job_id"`
	Version     string          `json:"version"`
	Started     string          `json:"started"`

	CommandLine []string `json:"command_line,omitempty"`
	Commit      string   `json:"commit,omitempty"`
	// Processor lists the workers' processor models, and Binding says which processors they may use.
	Processor string `json:"processor,omitempty"`
	Binding   string `json:"binding,omitempty"`
	// RanksPerHost is the most ranks on one host, the master included. Simulated runs have none.
	RanksPerHost int    `json:"ranks_per_host,omitempty"`
	Transport    string `json:"transport,omitempty"`

	Examples  int    `json:"examples"`
	Features  int    `json:"features"`
	Variant   string `json:"variant"`
	DataHash  string `json:"data_sha256"`
	ModelHash string `json:"model_sha256"`

	// KeptRounds, if not 0, says that the model ends with this round, as the best on the validation data.
	KeptRounds int `json:"kept_rounds,omitempty"`

	// Message is rank 0's time for a request, and Worthwhile the number of workers worth using.
	Message    float64 `json:"message_s,omitempty"`
	Worthwhile int     `json:"worthwhile_workers,omitempty"`
	// Idle counts the workers that were left without items, as they would not have shortened a round.
	Idle int `json:"idle_workers,omitempty"`

	// Workload names the subcommand of run, if this was no training. Counts are its own figures.
	Workload string           `json:"workload,omitempty"`
	Counts   map[string]int64 `json:"counts,omitempty"`
	// Efficiency is the workers' time computing over their time in the job.
	Efficiency float64 `json:"efficiency,omitempty"`

	// Stages is for a cascade, whose rounds are searches and mining, and have no errors.
	Stages []cascade.StageReport `json:"stages,omitempty"`

	Rounds  []Round       `json:"rounds"`
	Master  farm.Worker   `json:"master"`
	Workers []farm.Worker `json:"workers"`
}

// SetupParts splits the time before the first round.
type SetupParts struct {
	Launch    float64 `json:"launch_s"`
	Reading   float64 `json:"reading_s"`
	Sending   float64 `json:"sending_s"`
	Preparing float64 `json:"preparing_s"`
}

// Round is one round of boosting.
type Round struct {
	Seconds    float64 `json:"seconds"`
	Error      float64 `json:"error"`
	TrainError float64 `json:"train_error"`
	// ValidationLoss is as in boost.Vote.
	ValidationLoss float64 `json:"validation_loss,omitempty"`
}

// Encode returns the file.
func (r *Run) Encode() ([]byte, error) {
	var line, file bytes.Buffer
	if err := jsonout.Write(&line, r); err != nil {
		return nil, err
	}
	err := json.Indent(&file, line.Bytes(), "", " ")
	return file.Bytes(), err
}

// Write saves the record.
func (r *Run) Write(path string) error {
	file, err := r.Encode()
	if err != nil {
		return err
	}
	return safefile.WriteBytes(path, file)
}

// Decode is the inverse of Encode.
func Decode(file []byte) (*Run, error) {
	r := new(Run)
	err := jsonfile.Decode(file, r)
	switch {
	case r.Format != Format && (err == nil || r.Format > Format):
		return nil, jsonfile.WrongFormat("run record", r.Format, Format)
	case err != nil && bytes.Contains(file, []byte(`"stumps"`)):
		return nil, errors.New("it is a model, not a run record: train writes one with --report")
	case err != nil && json.Valid(file) && !bytes.Contains(file, []byte(`"wall_s"`)):
		return nil, errors.New(`it is not a run record: it has no "wall_s"`)
	case err != nil && json.Valid(file):
		return nil, fmt.Errorf("it is not a run record, or a damaged one: %w", err)
	case err != nil:
		return nil, err
	case len(r.Workers) == 0:
		return nil, errors.New(`it is not a run record: it lists no "workers"`)
	}
	if r.POP == (POP{}) {
		r.derive()
	}
	return r, nil
}

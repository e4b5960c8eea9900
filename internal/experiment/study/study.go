// Package study runs one job under many settings, and keeps the runs in a folder.
// docs/studies.md describes the folder.
package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// Format is the version of study.json that this build writes and reads.
const Format = 1

const fileName = "study.json"

// Study is study.json.
type Study struct {
	Format int `json:"format"`
	Task
	// PerWorker is the number of examples for each worker in weak scaling, and zero in strong scaling.
	PerWorker int `json:"examples_per_worker,omitempty"`
	// Platform is the file that the simulated points run on, or empty for the built-in platform.
	Platform string `json:"platform,omitempty"`
	// Points lists all that were ever asked for.
	Points []Point `json:"points"`

	Folder string `json:"-"`
	// simulates is set if the command at hand asks for simulated points.
	simulates bool
}

// ErrNone is wrapped by the error about a folder that holds no study.
var ErrNone = errors.New("it is not a study: it has no " + fileName)

// Read reads the study in a folder.
func Read(folder string) (*Study, error) {
	s, err := infile.Parse(filepath.Join(folder, fileName), decode)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", folder, ErrNone)
	} else if err != nil {
		return nil, err
	}
	s.Folder = folder
	return s, nil
}

func decode(file []byte) (*Study, error) {
	s := new(Study)
	err := jsonfile.Decode(file, s)
	switch {
	case s.Format != Format && (err == nil || s.Format > Format):
		return nil, jsonfile.WrongFormat("study", s.Format, Format)
	case err != nil:
		return nil, err
	case len(s.Train) == 0 || s.PerWorker < 0:
		return nil, errors.New(`it is not a study: "train" is missing or "examples_per_worker" is negative`)
	}
	for i, p := range s.Points {
		if !plainName.MatchString(p.Name()) {
			return nil, fmt.Errorf("point %d has impossible settings: %q", i+1, p.Name())
		}
	}
	return s, nil
}

// Open returns the study in a folder if it was made for this task, or a new one if the folder is
// empty or absent. It writes nothing.
func Open(folder string, task Task, weak bool) (*Study, error) {
	s, err := Read(folder)
	switch {
	case errors.Is(err, ErrNone):
		entries, _ := os.ReadDir(folder) // Save tells why a folder cannot be used
		clashes := func(e fs.DirEntry) bool { return e.Name() == runsName || e.Name() == ReportName }
		if slices.ContainsFunc(entries, clashes) {
			return nil, fmt.Errorf("%w, yet it holds %s or %s: choose another --out", err, runsName, ReportName)
		}
		return &Study{Format: Format, Task: task, Folder: folder}, nil
	case err != nil:
		return nil, err
	case s.differenceFrom(task) != "":
		return nil, fmt.Errorf("%s was made for %s: choose another --out", folder, s.differenceFrom(task))
	case weak != s.Weak():
		return nil, fmt.Errorf("%s cannot hold both strong and weak scaling: choose another --out", folder)
	}
	s.Train = task.Train // The file lacks the secrets of URLs.
	return s, nil
}

// DefaultTopology is auto, unless the folder holds a study that began with master, which was once the default.
func DefaultTopology(folder string) farm.Topology {
	if s, err := Read(folder); err == nil { // Open reports a study that cannot be read.
		for _, p := range s.Points {
			if topology := farm.Topology(p.Topology); topology == farm.Master || topology == farm.Auto {
				return topology
			}
		}
	}
	return farm.Auto
}

// Simulate prepares for simulated points. It refuses another platform than that of those so far.
func (s *Study) Simulate(file string) error {
	if file != s.Platform && slices.ContainsFunc(s.Points, func(p Point) bool { return p.Simulated }) {
		return fmt.Errorf("%s was made for another --platform (%s): choose another --out",
			s.Folder, cmp.Or(s.Platform, "the built-in one"))
	}
	s.Platform, s.simulates = file, true
	return nil
}

// local reports whether a point runs as a plain process. The real base of simulated points does too,
// as another machine, or the time to start MPI, would distort their speed-ups.
func (s *Study) local(p Point) bool { return p.Simulated || s.simulates && p.Ranks == 1 }

// Weak reports whether the examples grow with the workers.
func (s *Study) Weak() bool { return s.PerWorker > 0 }

// Workers is the number of ranks that search in a job of so many.
func (s *Study) Workers(ranks int) int {
	if ranks == 1 || slices.Contains(s.Train, "--master-works=true") {
		return ranks
	}
	return ranks - 1
}

// SizeWeakly sets the examples for each worker, once: those asked for, or else so many that the largest job has all.
func (s *Study) SizeWeakly(asked, available, mostRanks int) error {
	workers := s.Workers(mostRanks)
	s.PerWorker = cmp.Or(s.PerWorker, asked, max(imageset.FewestExamples, available/workers))
	if s.PerWorker*workers > available {
		return fmt.Errorf("--weak: %d workers with %d examples each need %d, and the data has %d",
			workers, s.PerWorker, s.PerWorker*workers, available)
	}
	return nil
}

// Save adds the points that are new, and writes the file.
func (s *Study) Save(points []Point) error {
	known := map[Point]bool{}
	for _, p := range s.Points {
		known[p] = true
	}
	for _, p := range points {
		if !known[p] {
			s.Points = append(s.Points, p)
		}
	}
	stored := *s
	stored.Task = s.withoutSecrets()
	file, err := json.MarshalIndent(stored, "", " ")
	if err != nil {
		return err
	}
	return safefile.WriteBytes(filepath.Join(s.Folder, fileName), append(file, '\n'))
}

// The folders within a study's, and the files in a point's.
const (
	ReportName = "report"
	runsName   = "runs"
	recordName = "run.json"
	logName    = "log"
	jobName    = "job"
)

func (s *Study) path(p Point, name string) string {
	return filepath.Join(s.Folder, runsName, p.Name(), name)
}

// Done reports whether the point has the record of a finished run, which is written after the result.
func (s *Study) Done(p Point) bool {
	run, err := record.Read(s.path(p, recordName))
	if err != nil { // A record that cannot be read is reported when it is needed.
		_, err = os.Stat(s.path(p, recordName))
		return err == nil
	}
	return !run.Interrupted()
}

// record leaves out the hash of a result that may vary, so that nothing compares it.
func (s *Study) record(p Point) (record.File, error) {
	run, err := record.ReadFile(s.path(p, recordName))
	if err == nil && s.ResultsVary {
		run.ModelHash = ""
	}
	return run, err
}

// Runs reads the records of the points that are done, and names the others.
func (s *Study) Runs() (runs []record.File, missing []string, err error) {
	for _, p := range s.Points {
		if !s.Done(p) {
			missing = append(missing, p.Name())
			continue
		}
		run, err := s.record(p)
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, run)
	}
	return runs, missing, nil
}

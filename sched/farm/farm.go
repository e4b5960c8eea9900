// Package farm is the master-worker runtime. Every rank of a [comm.Comm] makes the same call;
// rank 0 loads the data, sends it to the others, and deals out work on request.
//
// [RunTasks] runs a queue of tasks whose results may add more, and is the place to start.
// [Run] runs a [Job] that goes in rounds: each round's items are dealt in chunks, their results
// are merged into one, and every rank applies that. Either way a [Config] chooses the policy,
// the checkpoints and what to do about lost workers.
package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/etc"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// Place is a rank's share of its machine.
type Place struct {
	Rank int
	Host string
	// Works is false for a master that only deals.
	Works   bool
	Threads int
	// Memory is in bytes, or 0 if unknown.
	Memory int64
	// Workers is the number of ranks that work.
	Workers int
	// Sharers is the number of working ranks that hold one copy of what is shared with this rank.
	Sharers int

	driver *driver
}

// Virtual reports whether all ranks live in this process and share its memory, as under sim.Execute.
func (p Place) Virtual() bool { return p.driver != nil && p.driver.virtual != nil }

// App makes a Job. Load and Open are required, and may take long.
type App struct {
	// Load runs on rank 0, is told each rank's place, and returns the data that every rank needs.
	Load func(places []Place) ([][]byte, error)
	// Open runs on every rank. It must not change the data.
	Open func(data [][]byte, place Place) (Job, error)
	// Progress, if set, is called on rank 0 after each round. Its error ends the job.
	Progress func(seconds float64) error
	// Identity, if set, is called after Load. It names all that decides the job's results, so that
	// the checkpoint of another job is refused. The default is a hash of the data.
	// A name that begins with "?" is compared only if the checkpoint has it too, so it can be added later.
	Identity func() map[string]string
	// ShareMemory gives the ranks of a host one copy of the data, and of what Place.SharedBytes returns.
	// That memory is valid only until Run returns.
	ShareMemory bool
	// Serve, if set, answers Place.Fetch on rank 0, for data that only some ranks need. It runs beside
	// the Job's methods and holds up the rank's messages, so it must be brief and safe for concurrent use.
	Serve func(request []byte) (reply []byte, err error)
	// Convert, if set, is what Place.Map has the ranks do.
	Convert func(input []byte, place Place) (output []byte, err error)
}

// Topology says who picks a round's result. It is a string type that package sim shares, whose
// values are "auto", "master", "tree", "elect" and "space". Empty means Auto.
type Topology = protocol.Topology

// The topologies.
const (
	// Auto nests masters as deeply as the workers, hosts and sites call for, shares bounds within a round,
	// and lets workers idle that would not shorten it. There is one master for up to 8 workers at one site,
	// and wherever a policy, Retire, Workers or WorkersFile is chosen.
	Auto = protocol.Auto
	// Master has rank 0 merge all results and broadcast the outcome.
	Master = protocol.Master
	// Tree has a sub-master at each site.
	Tree = protocol.Tree
	// Elect freezes the placement once the items are dealt, and merges by an all-reduce.
	Elect = protocol.Elect
	// Space passes everything through a shared space, served by rank 0.
	Space = protocol.Space
)

// Slowdown makes a rank take Factor times as long, from round From on. Rounds count from 1.
type Slowdown struct {
	Rank   int     `json:"rank"`
	Factor float64 `json:"factor"`
	From   int     `json:"from_round"`
}

// Config says how to spread a job. None of it changes the job's results. The zero value works.
type Config struct {
	// Sched chooses the policy by which chunks are dealt.
	Sched    sched.Config
	Topology Topology
	// Sites overrides the sites that host names suggest.
	Sites []Site
	// Placement names a heuristic of package etc that maps Tasks to workers from their measured
	// times and their deadlines. Without one, each worker that asks gets the most urgent tasks.
	Placement string
	// Retire lets workers rest when more of them are not worth using, and calls them back when the load rises.
	Retire bool
	// MasterWorks gives rank 0 items too. A lone rank always has them.
	MasterWorks bool
	// Threads is the number for each rank; zero follows its share of the processors.
	Threads int
	// Memory is each rank's budget in bytes; zero follows its share of the host's memory.
	Memory int64
	// Slow holds ranks back, for experiments.
	Slow []Slowdown
	// StallTimeout is how long a rank may give no sign of life; zero means 30 seconds.
	StallTimeout time.Duration
	// Survive carries on without a worker that is silent for that long. The Comm must be a comm.Elastic,
	// unless its ranks cannot block each other.
	Survive bool
	// Workers is the number of workers to use, while the other ranks rest; zero means all.
	Workers int
	// WorkersFile is watched for a new such number. If the ranks are too few, more are spawned.
	WorkersFile string
	Checkpoints Checkpoints
	// Notice, if set, is told on rank 0 of what a user should know.
	Notice func(text string)
	// OnWarning, if set, is told on rank 0 of bad news, such as a lost worker. Without it, Notice is told.
	OnWarning func(Warning)
	// OnTrace, if set on rank 0, has all ranks traced, and is given the trace when the job has finished.
	OnTrace func(*Trace)
}

// Elastic reports whether ranks may go or come, so that the job needs a comm.Elastic.
func (c Config) Elastic() bool { return c.Survive || c.WorkersFile != "" }

func (c Config) topology() Topology { return cmp.Or(c.Topology, Auto) }

func (c Config) protocol() protocol.Config {
	return protocol.Config{
		Sched: c.Sched, Topology: c.topology(), MasterWorks: c.MasterWorks,
		PointToPoint: c.Elastic(), Retire: c.Retire, Flat: c.Workers > 0 || c.WorkersFile != "",
	}
}

// Check reports what is wrong with the configuration for a job of so many ranks.
func (c Config) Check(ranks int) error {
	for _, s := range c.Slow {
		if s.Rank >= ranks && !c.Elastic() {
			return fmt.Errorf("rank %d cannot be slowed: the ranks are 0 to %d", s.Rank, ranks-1)
		}
	}
	if c.Workers < 0 || c.Workers > maxWorkers {
		return fmt.Errorf("%d workers are out of range: the limit is %d", c.Workers, maxWorkers)
	}
	if c.Placement != "" && !slices.Contains(etc.Heuristics(), c.Placement) {
		return fmt.Errorf("unknown placement %q: choose from %s", c.Placement, strings.Join(etc.Heuristics(), ", "))
	}
	p := c.protocol()
	p.Retire = p.Retire || c.Workers > 0
	return p.Check()
}

var (
	// ErrElsewhere is what the other ranks return when rank 0 returns an error.
	ErrElsewhere = errors.New("rank 0 has ended the job")
	// ErrSilent is wrapped by the error about a rank that gave no sign of life.
	// The job cannot be closed in good order after it.
	ErrSilent = errors.New("no sign of life")
)

// InputError is a fault in what the user gave: the Config, the data or a file that either names.
// One that arises on a worker is still an InputError when rank 0 returns it.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }

// Run runs a job to its end, and returns its record on rank 0. An error on any rank ends all of
// them: rank 0 returns it, and the others return ErrElsewhere. An interrupted job that can be
// resumed returns a *SavedError. After an error, a call of the App or the Job that was under way
// may still be running.
func Run(ctx context.Context, c comm.Comm, config Config, app App) (*Record, error) {
	if err := config.Check(c.Size()); err != nil {
		if c.Rank() != 0 {
			return nil, ErrElsewhere
		}
		return nil, err
	}
	d := newDriver(ctx, c, config, app)
	defer context.AfterFunc(ctx, c.Wake)()
	defer d.end()
	if c.Rank() == 0 {
		return d.runMaster()
	}
	return nil, d.runWorker()
}

package farm_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/tally"
	"github.com/gridboost/gridboost/sched/internal/transfer"
	"github.com/gridboost/gridboost/sched/sim"
)

// pattern is bytes that differ with the seed.
func pattern(seed, size int) []byte {
	return bytes.Repeat([]byte{byte(seed), 1, 2, byte(seed >> 8), 4}, size/5+1)[:size]
}

// caller is a job that fetches in Work, and has a relayed value and a shared one after each round.
type caller struct {
	farm.Job
	place farm.Place
	round func() int
	fills *fills
}

// fills counts how often a value was built.
type fills struct{ relayed, shared atomic.Int32 }

func (c caller) Work(items sched.Spans) ([]byte, error) {
	reply, err := c.place.Fetch([]byte{byte(c.place.Rank)})
	if err == nil && !bytes.Equal(reply, pattern(c.place.Rank, 70_000)) {
		err = errors.New("the reply is another's")
	}
	if err != nil {
		return nil, err
	}
	return c.Job.Work(items)
}

func (c caller) Apply(result []byte) error {
	round := c.round()
	want := pattern(round, []int{0, transfer.PieceBytes + 7, 100}[round%3])
	fill := func(count *atomic.Int32) func([]byte) error {
		return func(memory []byte) error { count.Add(1); copy(memory, want); return nil }
	}
	relayed, err := c.place.RelayedBytes("relayed", round, len(want), fill(&c.fills.relayed))
	if err != nil {
		return err
	}
	shared, err := c.place.SharedBytes("shared", round, len(want), fill(&c.fills.shared))
	if err != nil {
		return err
	}
	if !bytes.Equal(relayed, want) || !bytes.Equal(shared, want) {
		return fmt.Errorf("round %d has a wrong value", round)
	}
	return c.Job.Apply(result)
}

// Compact marks the result, which the job ignores.
func (caller) Compact(result []byte) ([]byte, error) { return append(result[:8:8], "compact"...), nil }

// calling is the trial's App with a Load that maps, and with callers for jobs.
func (tr *trial) calling(shares bool) (farm.App, *fills) {
	inputs := short.Or(10, 40)
	app, counts := tr.app(), new(fills)
	open := app.Open
	tr.data = [][]byte{pattern(1, 3), nil, pattern(2, 100_000)}
	app.ShareMemory = shares
	app.Serve = func(request []byte) ([]byte, error) { return pattern(int(request[0]), 70_000), nil }
	app.Convert = func(input []byte, place farm.Place) ([]byte, error) {
		if tr.hook != nil {
			_ = tr.hook(place.Rank, 0)
		}
		return pattern(int(input[0]), 2000*int(input[0])), nil
	}
	app.Load = func(places []farm.Place) ([][]byte, error) {
		taken := 0
		err := places[0].Map(func(yield func([]byte, error) bool) {
			for i := 0; i < inputs && yield([]byte{byte(i)}, nil); i++ {
			}
		}, func(output []byte) error {
			if taken++; !bytes.Equal(output, pattern(taken-1, 2000*(taken-1))) {
				return fmt.Errorf("output %d is another's", taken)
			}
			return nil
		})
		if err == nil && taken != inputs {
			err = fmt.Errorf("%d outputs", taken)
		}
		return tr.data, err
	}
	app.Open = func(data [][]byte, place farm.Place) (farm.Job, error) {
		job, err := open(data, place)
		return caller{job, place, tr.jobs[place.Rank].Round, counts}, err
	}
	return app, counts
}

// mixedPlans has rounds that keep their items, whose Apply runs on the driver's goroutine, and others.
func mixedPlans() []farm.Plan {
	return append(tally.Steady(90, 2), farm.Plan{Items: 90, Affine: true}, farm.Plan{Items: 90, Keep: true})
}

func TestValuesAreBuiltOnceAndCallsAnswered(t *testing.T) {
	for _, topology := range []farm.Topology{farm.Auto, farm.Elect, farm.Space} {
		for _, ranks := range []int{1, 2, short.Or(4, 13)} {
			for _, shares := range []bool{false, runtime.GOOS == "linux"} {
				tr := newTrial(ranks, 0, 0)
				tr.plans, tr.config = mixedPlans(), farm.Config{Topology: topology, Threads: 1}
				app, counts := tr.calling(shares)
				if tr.run(t.Context(), app); errors.Join(tr.errs...) != nil {
					t.Fatal(topology, ranks, shares, tr.errs)
				}
				// A rank without items may fall behind, and then builds for itself.
				relayed, shared, rounds := int(counts.relayed.Load()), int(counts.shared.Load()), len(tr.plans)
				if topology == farm.Elect && ranks == 2 && (relayed != rounds || shares != (shared == rounds)) {
					t.Errorf("sharing %v: %d relayed and %d shared values were built", shares, relayed, shared)
				}
			}
		}
	}
}

func TestVirtualRanksCall(t *testing.T) {
	const workers = 20
	tr := newTrial(workers+1, 0, 0)
	tr.plans = mixedPlans()
	app, counts := tr.calling(true)
	platform := sim.Platform{Groups: []sim.Group{{Workers: workers}}, Latency: 1e-6, Message: 1e-6}
	err := sim.Execute(platform, func(c comm.Comm) error {
		_, err := farm.Run(t.Context(), c, farm.Config{}, app)
		return err
	})
	if err != nil || tr.jobs[workers].Digest != tally.Expected(tr.plans) {
		t.Fatal("another result, or", err)
	}
	if got := int(counts.relayed.Load()); got >= workers {
		t.Errorf("%d relayed values were built in %d rounds", got, len(tr.plans))
	}
}

func TestSharingSurvivesTheFirstWorker(t *testing.T) {
	for _, round := range []int{0, 2} { // Round 0 is the conversion.
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			t.Parallel()
			tr := surviving(4, 4)
			tr.hook = func(rank, now int) error {
				if rank == 1 && now == round {
					tr.comms[rank].Kill()
				}
				return nil
			}
			app, _ := tr.calling(true)
			tr.run(t.Context(), app)
			tr.survived(t, 1)
		})
	}
}

func TestCompactResultsAreSavedAndReplayed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	for _, rounds := range []int{3, 5} {
		tr := newTrial(4, 90, rounds)
		tr.config.Checkpoints.Path = path
		app, _ := tr.calling(true)
		if tr.run(t.Context(), app); errors.Join(tr.errs...) != nil || tr.jobs[3].Digest != tally.Expected(tr.plans) {
			t.Fatal("another result, or", tr.errs)
		}
		if file, _ := os.ReadFile(path); bytes.Count(file, []byte("compact")) != rounds {
			t.Errorf("the checkpoint of %d rounds is %q", rounds, file)
		}
	}
}

func TestARefusedCallEndsTheJob(t *testing.T) {
	refusal := farm.InputError{Err: errors.New("the file has changed")}
	for _, breaks := range []func(*farm.App){
		func(app *farm.App) { app.Serve = func([]byte) ([]byte, error) { return nil, refusal } },
		func(app *farm.App) { app.Convert = func([]byte, farm.Place) ([]byte, error) { return nil, refusal } },
	} {
		tr := newTrial(4, 90, 2)
		app, _ := tr.calling(true)
		breaks(&app)
		tr.run(t.Context(), app)
		if err := tr.errs[0]; !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), "has changed") {
			t.Errorf("got %v", tr.errs)
		}
	}
}

// noting is a job that notes who works on each item.
type noting struct {
	farm.Job
	note func(items sched.Spans)
}

func (n noting) Work(items sched.Spans) ([]byte, error) {
	n.note(items)
	return n.Job.Work(items)
}

func TestAffineRoundsGiveWorkersTheSameItems(t *testing.T) {
	const items = 2000
	// With a large grain, the last quarter is too little to be dealt on request.
	for _, c := range []struct{ ranks, grain, fixed int }{{4, 0, 1500}, {24, 0, 1500}, {24, 40, items}} {
		ranks, tr := c.ranks, newTrial(c.ranks, 0, 0)
		tr.plans, tr.config.Threads = slices.Repeat([]farm.Plan{{Items: items, Affine: true, Grain: c.grain}}, 2), 1
		var owners [2][items]int
		var mutex sync.Mutex
		app := tr.app()
		open := app.Open
		app.Open = func(data [][]byte, place farm.Place) (farm.Job, error) {
			job, err := open(data, place)
			return noting{job, func(spans sched.Spans) {
				mutex.Lock()
				defer mutex.Unlock()
				for _, span := range spans {
					for item := span.From; item < span.To; item++ {
						owners[tr.jobs[place.Rank].Round()][item] = place.Rank
					}
				}
			}}, err
		}
		if tr.run(t.Context(), app); errors.Join(tr.errs...) != nil {
			t.Fatal(tr.errs)
		}
		first, second := owners[0][:c.fixed], owners[1][:c.fixed]
		if !slices.Equal(first, second) || len(slices.Compact(first)) != ranks-1 {
			t.Errorf("%d ranks: the workers do not each have one range, the same in both rounds", ranks)
		}
	}
}

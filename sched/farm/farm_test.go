package farm_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/slowdown"
	"github.com/gridboost/gridboost/sched/internal/tally"
)

// hooked is a job that calls a hook before each piece of work.
type hooked struct {
	*tally.Job
	rank int
	hook func(rank, round int) error
}

func (h hooked) Work(items sched.Spans) ([]byte, error) {
	if h.hook != nil {
		if err := h.hook(h.rank, h.Round()+1); err != nil {
			return nil, err
		}
	}
	return h.Job.Work(items)
}

// trial is a job on ranks in this process.
type trial struct {
	comms    []*local.Comm
	config   farm.Config
	plans    []farm.Plan
	data     [][]byte
	hook     func(rank, round int) error
	contexts map[int]context.Context // These are for the ranks that have a context of their own.

	jobs   []*tally.Job
	errs   []error
	record *farm.Record
}

func newTrial(ranks, items, rounds int) *trial {
	return &trial{
		comms: local.New(ranks), plans: tally.Steady(items, rounds),
		jobs: make([]*tally.Job, ranks), errs: make([]error, ranks),
	}
}

func (tr *trial) app() farm.App {
	return farm.App{
		Load: func([]farm.Place) ([][]byte, error) { return tr.data, nil },
		Open: func(data [][]byte, place farm.Place) (farm.Job, error) {
			if !slices.EqualFunc(data, tr.data, bytes.Equal) {
				return nil, errors.New("the data has changed on its way")
			}
			tr.jobs[place.Rank] = tally.New(tr.plans)
			return hooked{tr.jobs[place.Rank], place.Rank, tr.hook}, nil
		},
	}
}

func (tr *trial) run(ctx context.Context, app farm.App) {
	var group sync.WaitGroup
	for rank, c := range tr.comms[1:] {
		group.Go(func() { _, tr.errs[rank+1] = farm.Run(cmp.Or(tr.contexts[rank+1], ctx), c, tr.config, app) })
	}
	tr.record, tr.errs[0] = farm.Run(cmp.Or(tr.contexts[0], ctx), tr.comms[0], tr.config, app)
	group.Wait()
}

func (tr *trial) succeed(t *testing.T) {
	t.Helper()
	if tr.run(t.Context(), tr.app()); errors.Join(tr.errs...) != nil {
		t.Fatal(tr.errs)
	}
	for rank, job := range tr.jobs {
		if job.Digest != tally.Expected(tr.plans) {
			t.Fatalf("rank %d has another result", rank)
		}
	}
}

func TestEveryLayoutFinishes(t *testing.T) {
	for _, topology := range []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space} {
		for _, policy := range sched.Policies() {
			for _, ranks := range []int{1, 2, short.Or(4, 7)} {
				t.Run(fmt.Sprint(topology, "/", policy, "/", ranks), func(t *testing.T) {
					const rounds = 5
					items := []int{3, 500}[len(policy)%2]
					tr := newTrial(ranks, items, rounds)
					tr.config = farm.Config{
						Topology: topology, Sched: sched.Config{Policy: policy}, MasterWorks: len(topology)%2 == 0,
					}
					tr.succeed(t)
					held := 0
					for _, w := range tr.record.Workers {
						held += w.Items
					}
					if held != items || len(tr.record.Rounds) != rounds {
						t.Errorf("the record has %d items and %d rounds", held, len(tr.record.Rounds))
					}
				})
			}
		}
	}
}

func TestDataOfAnySizeReachesAllRanks(t *testing.T) {
	tr := newTrial(3, 10, 1)
	tr.data = [][]byte{{}, bytes.Repeat([]byte{1, 2, 3}, 3<<20), {}, {7}}
	tr.succeed(t)
}

func (tr *trial) failed(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if tr.errs[0] == nil || !strings.Contains(tr.errs[0].Error(), part) {
			t.Errorf("rank 0 returned %v, which lacks %q", tr.errs[0], part)
		}
	}
	for rank, err := range tr.errs[1:] {
		if !errors.Is(err, farm.ErrElsewhere) && !errors.Is(err, local.ErrKilled) {
			t.Errorf("rank %d returned %v", rank+1, err)
		}
	}
}

func TestAnErrorOnOneRankEndsAll(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("no luck") },
		"panic": func() error { panic("no luck") },
	} {
		for _, topology := range []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space} {
			t.Run(name+"/"+string(topology), func(t *testing.T) {
				tr := newTrial(4, 90, 9)
				tr.config = farm.Config{Topology: topology, Sched: sched.Config{Policy: "static"}}
				tr.hook = func(rank, round int) error {
					if rank == 2 && round == 3 {
						return fail()
					}
					return nil
				}
				tr.run(t.Context(), tr.app())
				tr.failed(t, "rank 2 on ", "no luck")
			})
		}
	}
}

func TestErrorsBeforeTheFirstRound(t *testing.T) {
	tr := newTrial(3, 10, 2)
	app := tr.app()
	app.Load = func([]farm.Place) ([][]byte, error) { return nil, errors.New("no file") }
	tr.run(t.Context(), app)
	tr.failed(t, "no file")

	tr = newTrial(3, 10, 100_000) // Rank 1 could finish a short job before rank 2 has failed.
	app = tr.app()
	app.Open = func(_ [][]byte, place farm.Place) (farm.Job, error) {
		if place.Rank == 2 {
			return nil, errors.New("no room")
		}
		return tally.New(tr.plans), nil
	}
	tr.run(t.Context(), app)
	tr.failed(t, "rank 2 on ", "no room")
}

func TestASilentRankEndsTheJob(t *testing.T) {
	tr := newTrial(3, 90, 9)
	tr.config = farm.Config{StallTimeout: time.Second, Sched: sched.Config{Policy: "static"}}
	tr.hook = func(rank, round int) error {
		if rank == 1 && round == 2 {
			tr.comms[rank].Kill()
		}
		return nil
	}
	tr.run(t.Context(), tr.app())
	tr.failed(t, "rank 1 on ", "no sign of life")
}

func TestLongWorkIsNotSilence(t *testing.T) {
	tr := newTrial(2, 1, 1)
	tr.config.StallTimeout = time.Second
	tr.hook = func(int, int) error { time.Sleep(2 * time.Second); return nil }
	tr.succeed(t)
}

func TestCancellingEndsAllRanks(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tr := newTrial(3, 50, 1000)
	tr.hook = func(_, round int) error {
		if round == 3 {
			cancel()
		}
		return nil
	}
	if tr.run(ctx, tr.app()); slices.Contains(tr.errs, nil) || !strings.Contains(tr.errs[0].Error(), "canceled") {
		t.Errorf("the ranks returned %v", tr.errs)
	}
}

func TestSlowdowns(t *testing.T) {
	slow := []farm.Slowdown{
		{Rank: 1, Factor: 3, From: 10}, {Rank: 1, Factor: 1.5, From: 1}, {Rank: 2, Factor: 2, From: 1},
	}
	got := []float64{slowdown.Factor(slow, 1, 9), slowdown.Factor(slow, 1, 10), slowdown.Factor(slow, 0, 10)}
	if !slices.Equal(got, []float64{1.5, 3, 1}) {
		t.Errorf("factors %v", got)
	}
	if (farm.Config{Slow: slow}).Check(2) == nil {
		t.Error("a rank that does not exist was slowed")
	}
}

func TestImbalance(t *testing.T) {
	r := farm.Record{Workers: []farm.Worker{{Compute: 1}, {Compute: 1}, {Compute: 4}}}
	if got := r.Imbalance(); math.Abs(got-2) > 1e-15 {
		t.Errorf("got %v", got)
	}
}

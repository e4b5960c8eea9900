package farm_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/tally"
)

func surviving(ranks, rounds int) *trial {
	tr := newTrial(ranks, 90, rounds)
	tr.config = farm.Config{Survive: true, StallTimeout: time.Second, Sched: sched.Config{Policy: "static"}}
	return tr
}

func (tr *trial) survived(t *testing.T, lost ...int) {
	t.Helper()
	if tr.errs[0] != nil {
		t.Fatal(tr.errs[0])
	}
	held := 0
	for _, w := range tr.record.Workers {
		held += w.Items
	}
	if tr.jobs[0].Digest != tally.Expected(tr.plans) || !slices.Equal(tr.record.Lost, lost) || held != 90 {
		t.Errorf("another result, or lost ranks %v and %d items held", tr.record.Lost, held)
	}
}

func TestWorkersDie(t *testing.T) {
	for name, test := range map[string]struct {
		round   int
		failing []int
	}{
		"before the start": {0, []int{2}},
		"in round 1":       {1, []int{2}},
		"all but one":      {3, []int{1, 3}},
		"all":              {3, []int{1, 2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := surviving(4, 6)
			tr.hook = func(rank, round int) error {
				if round == test.round && slices.Contains(test.failing, rank) {
					tr.comms[rank].Kill()
				}
				return nil
			}
			_ = tr.hook(test.failing[0], 0)
			tr.run(t.Context(), tr.app())
			tr.survived(t, test.failing...)
		})
	}
}

func TestALostWorkerIsReadmitted(t *testing.T) {
	t.Parallel()
	tr, back := surviving(3, 12), make(chan struct{})
	tr.config.Notice = func(text string) {
		if strings.Contains(text, "is back") {
			close(back)
		}
	}
	tr.hook = func(rank, round int) error {
		switch {
		case rank == 2 && round == 2:
			tr.comms[2].SetDelay(0, 2*time.Second)
		case rank == 1 && round == 4:
			tr.comms[2].SetDelay(0, 0)
			<-back
		case rank == 1:
			time.Sleep(50 * time.Millisecond)
		}
		return nil
	}
	tr.run(t.Context(), tr.app())
	tr.survived(t)
}

func TestAnInterruptedWorkerLeaves(t *testing.T) {
	t.Parallel()
	tr := surviving(3, 6)
	ctx, cancel := context.WithCancelCause(t.Context())
	tr.config.StallTimeout, tr.contexts = time.Hour, map[int]context.Context{1: ctx}
	tr.hook = func(_, round int) error {
		if round == 2 {
			cancel(farm.ErrInterrupted)
		}
		return nil
	}
	tr.run(t.Context(), tr.app())
	tr.survived(t, 1)
}

func TestWorkersLeaveWhenTheMasterIsGone(t *testing.T) {
	t.Parallel()
	tr := surviving(3, 1000)
	tr.hook = func(int, int) error { tr.comms[0].Kill(); return nil }
	tr.run(t.Context(), tr.app())
	for _, err := range tr.errs[1:] {
		if err == nil || !strings.Contains(err.Error(), "no sign of life from rank 0") {
			t.Errorf("a worker returned %v", err)
		}
	}
}

func TestThePoolFollowsItsFile(t *testing.T) {
	t.Parallel()
	tr := newTrial(3, 90, 1000)
	tr.config = farm.Config{Workers: 1, WorkersFile: filepath.Join(t.TempDir(), "workers")}
	tr.jobs = append(tr.jobs, nil, nil)
	var spawned sync.WaitGroup
	tr.comms[0].OnSpawn(func(c *local.Comm) {
		spawned.Go(func() {
			if _, err := farm.Run(t.Context(), c, tr.config, tr.app()); err != nil {
				t.Error(err)
			}
		})
	})
	// Each pool size is asked for once the one before is reached. The rounds are slow until the last is.
	var mutex sync.Mutex
	sizes, working := []int{1, 2, 4, 3}, map[int]map[int]bool{}
	tr.hook = func(rank, round int) error {
		mutex.Lock()
		defer mutex.Unlock()
		if working[round] == nil {
			working[round] = map[int]bool{rank: true}
			if len(sizes) > 0 && len(working[round-1]) == sizes[0] {
				if sizes = sizes[1:]; len(sizes) > 0 {
					return os.WriteFile(tr.config.WorkersFile, []byte{'0' + byte(sizes[0]), '\r', '\n'}, 0o600)
				}
			}
			time.Sleep(time.Duration(min(len(sizes), 1)) * 30 * time.Millisecond)
		}
		working[round][rank] = true
		return nil
	}
	tr.run(t.Context(), tr.app())
	spawned.Wait()
	// The rounds are so short that rebalancing may leave a worker of the final pool without items.
	if tr.survived(t); len(sizes) > 0 || len(working[1]) != 1 || len(working[1000]) > 3 {
		t.Errorf("the sizes %v are left; ranks %v worked first and %v last", sizes, working[1], working[1000])
	}
}

func TestOnlyTheAutoAndMasterTopologiesSurvive(t *testing.T) {
	for _, topology := range []farm.Topology{farm.Tree, farm.Elect, farm.Space} {
		err := farm.Config{Topology: topology, Survive: true}.Check(3)
		if err == nil || !strings.Contains(err.Error(), "use the auto or master topology") {
			t.Errorf("%s: %v", topology, err)
		}
	}
}

package farm_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/tally"
)

// layout is a job's ranks. In all of these, rank 1 answers to rank 0, rank 2 to rank 1, and rank 3 to rank 2.
type layout struct {
	ranks int
	sites []farm.Site
}

var (
	oneSite  = layout{ranks: 80}
	twoSites = layout{23, []farm.Site{{Name: "a", Members: []string{"1-11"}}, {Name: "b", Members: []string{"12-22"}}}}
)

const nestedItems, nestedRounds = 2000, 8

// The stages of a rank's life. A positive stage is the start of that round.
const (
	beforeHello = -1
	inOpen      = 0
)

// nested is a trial of the auto topology. It runs on the clock of package synctest, which moves only when all
// ranks wait. Timeouts therefore take no time, and do not depend on the machine's load.
type nested struct {
	*trial
	// reached, if set, is called on a rank's own goroutines at each stage.
	reached func(rank, stage int)
	// sent, if set, is told of each message of the state machines, with the sender's round.
	sent func(from, to, round int, kind protocol.Kind)
	// newJob, if set, stands in for the tally.
	newJob            func(rank int) farm.Job
	warnings, notices []string
	giveUpAt          time.Time
}

func inBubble(t *testing.T, name string, l layout, test func(*testing.T, *nested)) {
	t.Run(fmt.Sprintf("%d ranks/%s", l.ranks, name), func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			n := &nested{trial: newTrial(l.ranks, nestedItems, nestedRounds), reached: func(int, int) {}}
			n.config = farm.Config{
				Sites: l.sites, Threads: 1, StallTimeout: 8 * time.Second,
				Notice:    func(text string) { n.notices = append(n.notices, text) },
				OnWarning: func(w farm.Warning) { n.warnings = append(n.warnings, w.Text) },
			}
			test(t, n)
			time.Sleep(time.Hour) // Work in the background may outlast a failed job.
		})
	})
}

// watchedRank is a rank's Comm and Job, which report to the trial.
type watchedRank struct {
	*local.Comm
	farm.Job
	nested *nested
	round  int
}

func (w *watchedRank) Send(to int, tag comm.Tag, data []byte) error {
	if w.nested.sent != nil && tag < 100 {
		w.nested.sent(w.Rank(), to, w.round, protocol.Kind(tag))
	}
	return w.Comm.Send(to, tag, data)
}

func (w *watchedRank) Recv(from int, tag comm.Tag, wait comm.Wait) (comm.Message, error) {
	if time.Sleep(time.Microsecond); time.Now().After(w.nested.giveUpAt) {
		return comm.Message{}, errors.New("the job hangs")
	}
	msg, err := w.Comm.Recv(from, tag, wait)
	if err == nil && w.round == 0 && msg.Tag >= 0 && msg.Tag < 100 && protocol.Kind(msg.Tag) != protocol.Ready {
		w.round = 1
		w.nested.reached(w.Rank(), 1)
	}
	return msg, err
}

func (w *watchedRank) Work(items sched.Spans) ([]byte, error) {
	time.Sleep(time.Duration(items.Len()) * time.Millisecond)
	return w.Job.Work(items)
}

func (w *watchedRank) Apply(result []byte) error {
	w.round = max(w.round, 1) + 1
	w.nested.reached(w.Rank(), w.round)
	return w.Job.Apply(result)
}

func (n *nested) run(ctx context.Context) {
	n.giveUpAt = time.Now().Add(3 * time.Minute)
	var group sync.WaitGroup
	for rank, c := range n.comms {
		w, app := &watchedRank{Comm: c, nested: n}, n.app()
		open := app.Open
		app.Open = func(data [][]byte, place farm.Place) (job farm.Job, err error) {
			if n.reached(rank, inOpen); n.newJob != nil {
				return n.newJob(rank), nil
			}
			w.Job, err = open(data, place)
			return w, err
		}
		own := ctx
		if n.contexts[rank] != nil {
			own = n.contexts[rank]
		}
		n.reached(rank, beforeHello)
		group.Go(func() {
			record, err := farm.Run(own, w, n.config, app)
			if n.errs[rank] = err; rank == 0 {
				n.record = record
			}
		})
	}
	group.Wait()
}

func (n *nested) kill(stage int, victims ...int) {
	n.reached = func(rank, reached int) {
		if reached >= stage && slices.Contains(victims, rank) {
			n.comms[rank].Kill()
		}
	}
}

// finished wants the right result and a record from every rank but the lost.
func (n *nested) finished(t *testing.T, lost ...int) {
	t.Helper()
	for rank, err := range n.errs {
		if slices.Contains(lost, rank) {
			continue
		}
		if err != nil {
			t.Fatalf("rank %d returned %v, after %q", rank, err, n.warnings)
		}
		if n.newJob == nil && n.jobs[rank].Digest != tally.Expected(n.plans) {
			t.Errorf("rank %d has another result, in round %d", rank, n.jobs[rank].Round())
		}
	}
	if !slices.Equal(n.record.Lost, lost) || len(n.record.Workers) != len(n.comms)-1-len(lost) {
		t.Errorf("ranks %v were lost and %d have records, after %q", n.record.Lost, len(n.record.Workers), n.warnings)
	}
}

// warnedOf wants one warning for each of the ranks, and no other.
func (n *nested) warnedOf(t *testing.T, ranks ...int) {
	t.Helper()
	named := make([]int, len(n.warnings))
	for i, text := range n.warnings {
		_, _ = fmt.Sscanf(text, "rank %d ", &named[i]) // Any other text counts as rank 0.
	}
	if slices.Sort(named); !slices.Equal(named, ranks) {
		t.Errorf("want warnings of ranks %v, got %q", ranks, n.warnings)
	}
}

func TestLevelsBoundEachRanksTraffic(t *testing.T) {
	for _, l := range []layout{{ranks: 10}, {ranks: 73}, oneSite, twoSites} {
		inBubble(t, "", l, func(t *testing.T, n *nested) {
			const round = nestedRounds - 1
			var mutex sync.Mutex
			links, peers := map[[2]int]int{}, make([]int, l.ranks)
			n.sent = func(from, to, during int, _ protocol.Kind) {
				mutex.Lock()
				defer mutex.Unlock()
				if during == round {
					links[[2]int{from, to}]++
				}
			}
			n.run(t.Context())
			n.finished(t)
			n.warnedOf(t)
			for link, count := range links {
				if link[0] < link[1] || links[[2]int{link[1], link[0]}] == 0 {
					peers[link[0]]++
					peers[link[1]]++
				}
				site := func(rank int) int { return (rank + 10) / 11 }
				betweenHeads := min(link[0], link[1]) == 0 && max(link[0], link[1])%11 == 1
				if l.sites != nil && site(link[0]) != site(link[1]) && (count != 1 || !betweenHeads) {
					t.Errorf("%d messages went from rank %d to rank %d", count, link[0], link[1])
				}
			}
			if slices.Min(peers) < 1 || slices.Max(peers) > 8+1 {
				t.Errorf("the ranks have these numbers of peers: %v", peers)
			}
			if l.ranks == oneSite.ranks || l.sites != nil {
				if links[[2]int{0, 1}] == 0 || links[[2]int{1, 2}] == 0 || links[[2]int{2, 3}] == 0 {
					t.Error("ranks 0 to 3 are not nested, as the other tests assume")
				}
			}
		})
	}
}

var stages = map[string]int{
	"before the hello": beforeHello, "in Open": inOpen, "in round 1": 1, "in round 3": 3,
	"in the last round": nestedRounds, "after the last round": nestedRounds + 1,
}

func TestLevelsSurvive(t *testing.T) {
	for who, victims := range map[string][]int{
		"a leaf": {3}, "an inner rank": {2}, "a top rank": {1}, "an inner rank and its worker": {2, 3},
		"two nested ranks": {1, 2}, "an inner rank and all its workers": {2, 3, 4},
	} {
		for when, stage := range stages {
			if testing.Short() && stage != 3 && who != "an inner rank" {
				continue
			}
			layouts := []layout{twoSites}
			if stage == 3 && len(victims) == 2 && !testing.Short() {
				layouts = append(layouts, oneSite)
			}
			for _, l := range layouts {
				inBubble(t, who+"/"+when, l, func(t *testing.T, n *nested) {
					n.config.Survive = true
					n.kill(stage, victims...)
					n.run(t.Context())
					n.finished(t, victims...)
					n.warnedOf(t, victims...)
				})
			}
		}
	}
}

func TestAStalledRankComesBackToTheLevels(t *testing.T) {
	for _, stalled := range []int{1, 2, 3} {
		inBubble(t, fmt.Sprint("rank ", stalled), twoSites, func(t *testing.T, n *nested) {
			n.config.Survive, n.plans = true, tally.Steady(nestedItems, 30)
			wentOn := make(chan struct{})
			n.reached = func(rank, stage int) {
				switch {
				case rank == stalled && stage == 3:
					<-wentOn
				case rank == 0 && stage == 5:
					close(wentOn)
				}
			}
			n.run(t.Context())
			n.finished(t)
			n.warnedOf(t, stalled)
			if strings.Count(strings.Join(n.notices, "\n"), "is back") != 1 {
				t.Errorf("the notices are %q", n.notices)
			}
		})
	}
}

func TestAnInterruptedRankLeavesTheLevels(t *testing.T) {
	for _, leaving := range []int{1, 2, 3} {
		for _, round := range []int{inOpen, 1, 3} {
			inBubble(t, fmt.Sprint("rank ", leaving, " at ", round), twoSites, func(t *testing.T, n *nested) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				n.config.Survive, n.config.StallTimeout = true, time.Hour
				n.contexts = map[int]context.Context{leaving: ctx}
				n.reached = func(rank, stage int) {
					if rank == leaving && stage == round {
						cancel(farm.ErrInterrupted)
					}
				}
				n.run(t.Context())
				n.finished(t, leaving)
				if n.warnedOf(t, leaving); n.errs[leaving] != nil {
					t.Error(n.errs[leaving])
				}
			})
		}
	}
}

func TestASilentRankEndsTheLevels(t *testing.T) {
	for _, victim := range []int{1, 2, 3} {
		for when, stage := range stages {
			inBubble(t, fmt.Sprint("rank ", victim, " ", when), twoSites, func(t *testing.T, n *nested) {
				n.kill(stage, victim)
				n.run(t.Context())
				n.failed(t, fmt.Sprintf("rank %d on ", victim), "no sign of life")
				n.warnedOf(t)
			})
		}
	}
}

func TestTheLevelsEndWithoutRankZero(t *testing.T) {
	for _, survive := range []bool{false, true} {
		for _, stage := range []int{inOpen, 3, nestedRounds + 1} {
			inBubble(t, fmt.Sprint(survive, " at ", stage), twoSites, func(t *testing.T, n *nested) {
				n.config.Survive = survive
				n.kill(stage, 0)
				n.run(t.Context())
				for rank, err := range n.errs[1:] {
					if !errors.Is(err, farm.ErrSilent) || !strings.Contains(err.Error(), "from rank 0") {
						t.Errorf("rank %d returned %v", rank+1, err)
					}
				}
			})
		}
	}
}

func TestAnErrorOnADeepRankIsSavedAndResumed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job")
	inBubble(t, "fail", twoSites, func(t *testing.T, n *nested) {
		n.config.Checkpoints.Path = path
		n.hook = func(rank, round int) error {
			if rank == 3 && round == 4 {
				return errors.New("no luck")
			}
			return nil
		}
		n.run(t.Context())
		n.failed(t, "rank 3 on ", "no luck")
	})
	inBubble(t, "resume", oneSite, func(t *testing.T, n *nested) {
		n.config.Checkpoints.Path = path
		n.run(t.Context())
		if n.finished(t); n.record.Resumed != 3 {
			t.Errorf("resumed after round %d", n.record.Resumed)
		}
	})
}

package farm_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/etc"
	"github.com/gridboost/gridboost/sched/farm"
)

// visits is the tasks that are done, in order.
type visits struct{ Nodes, Ranks []int }

type treeTasks = farm.Tasks[int, int, []int, visits]

// tree walks the binary tree of the nodes 1 to size.
func tree(size int) treeTasks {
	return treeTasks{
		Start: func(_ *visits, q *farm.Queue[int]) (int, error) { q.Add(1, farm.Terms{}); return size, nil },
		Work: func(size, node int) ([]int, error) {
			return slices.DeleteFunc([]int{2 * node, 2*node + 1}, func(child int) bool { return child > size }), nil
		},
		Done: func(v *visits, q *farm.Queue[int], o farm.Outcome[int, []int]) error {
			v.Nodes, v.Ranks = append(v.Nodes, o.Task), append(v.Ranks, o.Rank)
			for _, child := range o.Result {
				q.Add(child, farm.Terms{Priority: float64(child % 3), Deadline: time.Duration(child%5) * time.Second})
			}
			return nil
		},
	}
}

// before returns the tasks with a hook ahead of each one's work.
func before(tasks treeTasks, hook func(node int)) treeTasks {
	work := tasks.Work
	tasks.Work = func(size, node int) ([]int, error) { hook(node); return work(size, node) }
	return tasks
}

func runTasks(
	ctx context.Context, comms []*local.Comm, config farm.Config, tasksOf func(rank int) treeTasks,
) (*visits, *farm.Record, error) {
	var group sync.WaitGroup
	defer group.Wait()
	for _, c := range comms[1:] {
		group.Go(func() { _, _, _ = farm.RunTasks(context.WithoutCancel(ctx), c, config, tasksOf(c.Rank())) })
	}
	return farm.RunTasks(ctx, comms[0], config, tasksOf(0))
}

func same(tasks treeTasks) func(int) treeTasks { return func(int) treeTasks { return tasks } }

func (v *visits) eachOnce(t *testing.T, err error, size int) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for i, node := range slices.Sorted(slices.Values(v.Nodes)) {
		if node != i+1 {
			t.Fatalf("node %d was missed or done twice", min(node, i+1))
		}
	}
	if len(v.Nodes) != size {
		t.Fatalf("%d nodes were done, want %d", len(v.Nodes), size)
	}
}

func TestEveryTaskIsDoneOnce(t *testing.T) {
	configs := map[string]farm.Config{
		"threads":  {Threads: 3},
		"a pool":   {Workers: 1},
		"retiring": {Retire: true},
		"chunks":   {Sched: sched.Config{Chunk: 7}},
	}
	for _, policy := range sched.Policies() {
		configs[policy] = farm.Config{Sched: sched.Config{Policy: policy}, MasterWorks: len(policy)%2 == 0, Threads: 1}
	}
	for _, topology := range []farm.Topology{farm.Tree, farm.Elect, farm.Space} {
		configs[string(topology)] = farm.Config{Topology: topology}
	}
	for i, heuristic := range etc.Heuristics() {
		policy := []string{"auto", "gss"}[i%2]
		configs["placed by "+heuristic] = farm.Config{Placement: heuristic, Sched: sched.Config{Policy: policy}}
	}
	for name, config := range configs {
		for _, ranks := range []int{1, 4} {
			t.Run(fmt.Sprint(name, "/", ranks), func(t *testing.T) {
				t.Parallel()
				v, _, err := runTasks(t.Context(), local.New(ranks), config, same(tree(100)))
				v.eachOnce(t, err, 100)
			})
		}
	}
}

func slowTree(size int) treeTasks {
	return before(tree(size), func(int) { time.Sleep(2 * time.Millisecond) })
}

func TestTasksRunOnAcrossRounds(t *testing.T) {
	for _, topology := range []farm.Topology{farm.Master, farm.Space} {
		t.Run(string(topology), func(t *testing.T) {
			t.Parallel()
			// Node 3 is not done until node 2's whole subtree is, which takes several rounds.
			const size, below2 = 511, 255
			var others atomic.Int32
			tasks := before(slowTree(size), func(node int) {
				for others.Add(1); node == 3 && others.Load() < below2+2; {
					time.Sleep(time.Millisecond)
				}
			})
			config := farm.Config{Topology: topology, Threads: 1, Sched: sched.Config{Policy: "ss"}}
			v, record, err := runTasks(t.Context(), local.New(3), config, same(tasks))
			if v.eachOnce(t, err, size); len(record.Rounds) < 3 {
				t.Errorf("%d rounds", len(record.Rounds))
			}
		})
	}
}

func TestUrgentTasksGoFirst(t *testing.T) {
	tasks := tree(0)
	tasks.Start = func(_ *visits, q *farm.Queue[int]) (int, error) {
		for node, terms := range []farm.Terms{
			{}, {Priority: -1}, {Deadline: time.Hour}, {Priority: 2}, {Deadline: time.Minute}, {}, {},
		} {
			q.Add(node, terms)
		}
		return 0, nil
	}
	tasks.Prepare = func(_ *visits, node *int) bool { *node += 10; return *node != 15 }
	v, _, err := runTasks(t.Context(), local.New(2), farm.Config{Threads: 1}, same(tasks))
	if want := []int{13, 14, 12, 10, 16, 11}; err != nil || !slices.Equal(v.Nodes, want) {
		t.Errorf("got %v and %v, want %v", v, err, want)
	}
}

func TestTasksForOneWorker(t *testing.T) {
	for _, config := range []farm.Config{{}, {Sched: sched.Config{Policy: "static"}}, {Placement: "minmin"}} {
		tasks := tree(0)
		tasks.Start = func(_ *visits, q *farm.Queue[int]) (int, error) {
			for node := 1; node <= 30; node++ {
				q.AddFor(q.Workers()[node/25], node, farm.Terms{})
			}
			q.AddFor(99, 31, farm.Terms{}) // There is no such worker.
			return 0, nil
		}
		v, _, err := runTasks(t.Context(), local.New(4), config, same(tasks))
		v.eachOnce(t, err, 31)
		for i, node := range v.Nodes {
			if node <= 30 && v.Ranks[i] != 1+node/25 {
				t.Errorf("%+v: node %d went to rank %d", config, node, v.Ranks[i])
			}
		}
	}
}

func TestLateTasksAreMarked(t *testing.T) {
	tasks, late := slowTree(0), map[int]bool{}
	tasks.Start = func(_ *visits, q *farm.Queue[int]) (int, error) {
		for node, deadline := range []time.Duration{0, time.Microsecond, time.Hour} {
			q.Add(node, farm.Terms{Deadline: deadline})
		}
		return 0, nil
	}
	tasks.Done = func(_ *visits, _ *farm.Queue[int], o farm.Outcome[int, []int]) error {
		late[o.Task] = o.Late
		return nil
	}
	_, _, err := runTasks(t.Context(), local.New(2), farm.Config{}, same(tasks))
	if err != nil || len(late) != 3 || late[0] || !late[1] || late[2] {
		t.Errorf("got %v and %v", late, err)
	}
}

func TestStopEndsAnEndlessQueue(t *testing.T) {
	tasks := tree(1 << 60)
	done := tasks.Done
	tasks.Done = func(v *visits, q *farm.Queue[int], o farm.Outcome[int, []int]) error {
		if len(v.Nodes) == 49 {
			q.Stop()
		}
		return done(v, q, o)
	}
	v, _, err := runTasks(t.Context(), local.New(4), farm.Config{MasterWorks: true}, same(tasks))
	if err != nil || len(v.Nodes) != 50 {
		t.Errorf("got %v and %v, want 50 nodes", v, err)
	}
}

func TestTasksOfLostWorkersAreRunAgain(t *testing.T) {
	for name, victims := range map[string][]int{"one": {2}, "all": {1, 2, 3}} {
		for _, placement := range []string{"", "mct"} {
			t.Run(name+placement, func(t *testing.T) {
				t.Parallel()
				comms := local.New(4)
				config := farm.Config{Survive: true, StallTimeout: time.Second, Placement: placement, Threads: 1}
				v, record, err := runTasks(t.Context(), comms, config, func(rank int) treeTasks {
					return before(slowTree(300), func(int) {
						if slices.Contains(victims, rank) {
							comms[rank].Kill()
						}
					})
				})
				if v.eachOnce(t, err, 300); !slices.Equal(record.Lost, victims) {
					t.Errorf("lost %v", record.Lost)
				}
			})
		}
	}
}

func TestALostWorkersLateAnswerIsIgnored(t *testing.T) {
	t.Parallel()
	comms, back := local.New(3), make(chan struct{})
	config := farm.Config{Survive: true, StallTimeout: time.Second, Threads: 1, Notice: func(text string) {
		if strings.Contains(text, "is back") {
			close(back)
		}
	}}
	var once sync.Once
	v, record, err := runTasks(t.Context(), comms, config, func(rank int) treeTasks {
		return before(slowTree(255), func(node int) {
			if rank == 2 {
				once.Do(func() {
					comms[2].SetDelay(0, 2*time.Second)
					time.AfterFunc(1500*time.Millisecond, func() { comms[2].SetDelay(0, 0) })
				})
			} else if node == 255 {
				<-back
			}
		})
	})
	if v.eachOnce(t, err, 255); len(record.Lost) > 0 {
		t.Errorf("lost %v", record.Lost)
	}
}

func TestALongDoneIsNoStall(t *testing.T) {
	t.Parallel()
	tasks := tree(7)
	done := tasks.Done
	tasks.Done = func(v *visits, q *farm.Queue[int], o farm.Outcome[int, []int]) error {
		if o.Task == 2 {
			time.Sleep(2 * time.Second)
		}
		return done(v, q, o)
	}
	v, _, err := runTasks(t.Context(), local.New(3), farm.Config{StallTimeout: time.Second}, same(tasks))
	v.eachOnce(t, err, 7)
}

func TestTasksResume(t *testing.T) {
	const size = 400
	config := farm.Config{Threads: 1, Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved")}}
	for _, ranks := range []int{3, 1} {
		ctx, cancel := context.WithCancelCause(t.Context())
		tasks := slowTree(size)
		tasks.Progress = func(*visits, *farm.Queue[int]) { cancel(farm.ErrInterrupted) }
		if _, _, err := runTasks(ctx, local.New(ranks), config, same(tasks)); !errors.As(err, new(*farm.SavedError)) {
			t.Fatal(err)
		}
	}
	_, _, err := runTasks(t.Context(), local.New(1), config, same(tree(size+1)))
	if !errors.As(err, new(farm.InputError)) {
		t.Errorf("another job's checkpoint gave %v", err)
	}
	for _, finished := range []bool{false, true} {
		var worked atomic.Int32
		counted := before(tree(size), func(int) { worked.Add(1) })
		v, record, err := runTasks(t.Context(), local.New(4), config, same(counted))
		if v.eachOnce(t, err, size); record.Resumed < 2 || worked.Load() == size || finished != (worked.Load() == 0) {
			t.Errorf("resumed after round %d and ran %d tasks", record.Resumed, worked.Load())
		}
	}
}

func TestAFailedDoneLeavesTheCheckpointWhole(t *testing.T) {
	const size = 200
	checkpoints := farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved"), Every: time.Hour}
	config := farm.Config{Threads: 1, Checkpoints: checkpoints}
	tasks := slowTree(size)
	done := tasks.Done
	tasks.Done = func(v *visits, q *farm.Queue[int], o farm.Outcome[int, []int]) error {
		if len(v.Nodes) == size/2 {
			return errors.New("no more")
		}
		return done(v, q, o)
	}
	_, _, err := runTasks(t.Context(), local.New(2), config, same(tasks))
	if err == nil || !strings.HasSuffix(err.Error(), "no more") {
		t.Fatal(err)
	}
	if _, err := os.Stat(config.Checkpoints.Path); err == nil {
		t.Error("a state that had lost a task was saved")
	}
}

func TestFailuresOfTasks(t *testing.T) {
	for want, spoil := range map[string]func(*treeTasks){
		"no data": func(tasks *treeTasks) {
			tasks.Start = func(*visits, *farm.Queue[int]) (int, error) { return 0, errors.New("no data") }
		},
		"panic: in Work": func(tasks *treeTasks) { *tasks = before(*tasks, func(int) { panic("in Work") }) },
		"panic: early":   func(tasks *treeTasks) { tasks.Prepare = func(*visits, *int) bool { panic("early") } },
		"bad row": func(tasks *treeTasks) {
			tasks.Work = func(int, int) ([]int, error) { return nil, farm.InputError{Err: errors.New("bad row")} }
		},
	} {
		tasks := tree(50)
		spoil(&tasks)
		_, _, err := runTasks(t.Context(), local.New(3), farm.Config{Threads: 2}, same(tasks))
		message, stack, _ := strings.Cut(fmt.Sprint(err), "\n")
		if !strings.HasSuffix(message, want) || errors.As(err, new(farm.InputError)) != (want == "bad row") {
			t.Errorf("got %v, want %q", err, want)
		}
		if strings.HasPrefix(want, "panic") != strings.Contains(stack, "TestFailuresOfTasks") {
			t.Errorf("%s has the stack %q", want, stack)
		}
	}
}

package farm_test

import (
	"slices"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
	"github.com/gridboost/gridboost/sched/farm"
)

type storedTask struct{ N int }

type storedState struct{ Order []int }

// storedTasks has the default identity, with a map in its set-up. It notes the order of its tasks.
func storedTasks(worked func(n int)) farm.Tasks[map[string]int, storedTask, int, storedState] {
	return farm.Tasks[map[string]int, storedTask, int, storedState]{
		Start: func(_ *storedState, queue *farm.Queue[storedTask]) (map[string]int, error) {
			for n := range 8 {
				deadline := time.Duration(10-n/4) * time.Hour
				queue.Add(storedTask{n}, farm.Terms{Priority: float64(n % 2), Deadline: deadline})
			}
			return map[string]int{"factor": 10, "offset": 1, "unused": 7}, nil
		},
		Work: func(setup map[string]int, task storedTask) (int, error) {
			worked(task.N)
			return setup["factor"]*task.N + setup["offset"], nil
		},
		Done: func(s *storedState, _ *farm.Queue[storedTask], o farm.Outcome[storedTask, int]) error {
			s.Order = append(s.Order, o.Result)
			return nil
		},
	}
}

func TestAStoredCheckpointOfTasksResumes(t *testing.T) {
	config, worked := checkpointtest.Enter(t, "testdata/half-done"), 0
	s, _, err := farm.RunTasks(t.Context(), local.New(1)[0], config, storedTasks(func(int) { worked++ }))
	if err != nil {
		t.Fatal(err)
	}
	if want := []int{51, 71, 11, 31, 41, 61, 1, 21}; !slices.Equal(s.Order, want) || worked != 6 {
		t.Errorf("got %v with %d tasks done now, want %v with 6", s.Order, worked, want)
	}
}

package farm

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"reflect"

	"github.com/gridboost/gridboost/comm"
)

// Tasks is an application as a queue of tasks. Rank 0 hands them out and takes each result as it
// comes, so no worker waits for another. All four types travel or are saved by encoding/gob, which
// keeps only exported fields. A checkpoint knows those of Task and State by their names.
//
// Results come in no fixed order. A lost worker's tasks are run again, but each is Done only once.
type Tasks[Setup, Task, Result, State any] struct {
	// Start runs on rank 0. It adds the first tasks, and returns what every worker needs for all of them.
	// It also runs on resuming, after which the checkpoint replaces the state and the queue.
	Start func(state *State, queue *Queue[Task]) (Setup, error)
	// Work runs on a worker, for as many tasks at a time as that has threads. It must not change setup.
	Work func(setup Setup, task Task) (Result, error)
	// Done runs on rank 0 for each result, and may add tasks. What it must remember belongs in the state.
	Done func(state *State, queue *Queue[Task], outcome Outcome[Task, Result]) error
	// Prepare, if set, may bring a task up to date just before it leaves, or drop it by returning false.
	Prepare func(state *State, task *Task) bool
	// Progress, if set, is called on rank 0 after each round: every 50 ms at first, every 10 s at most.
	Progress func(state *State, queue *Queue[Task])
	// Identity is as in App. The default is a hash of the exported fields of the set-up and the first tasks.
	Identity func() map[string]string
}

// Outcome is a finished task.
type Outcome[Task, Result any] struct {
	Task   Task
	Result Result
	// Rank is the worker, and Seconds its time in Work.
	Rank    int
	Seconds float64
	// Late says that the result came after the task's deadline.
	Late bool
}

// RunTasks is Run for Tasks. The job ends when no task is left or the queue is stopped, and rank 0
// then returns the state. Tasks are dealt by rank 0 alone, so the tree topology acts as master.
func RunTasks[Setup, Task, Result, State any](ctx context.Context, c comm.Comm, config Config, tasks Tasks[Setup, Task, Result, State]) (*State, *Record, error) {
	if config.Topology == Tree && config.Check(c.Size()) == nil {
		if config.Topology = Master; c.Rank() == 0 {
			config.Warn(WarnPool, "tasks are dealt by rank 0 alone: the tree topology acts as master")
		}
	}
	job := &taskJob[Setup, Task, Result, State]{tasks: tasks, state: new(State), queue: newQueue[Task](config)}
	app := App{Load: job.load, Open: job.open, Identity: tasks.Identity}
	if job.hashed = app.Identity == nil && config.Checkpoints.possible(); job.hashed {
		app.Identity = func() map[string]string { return map[string]string{"the data": job.hash} }
	}
	if tasks.Progress != nil {
		app.Progress = func(float64) error { tasks.Progress(job.state, job.queue); return nil }
	}
	record, err := Run(ctx, c, config, app)
	if record == nil {
		return nil, nil, err
	}
	return job.state, record, err
}

func (j *taskJob[Setup, Task, Result, State]) load(places []Place) ([][]byte, error) {
	j.queue.expect(places)
	setup, err := j.tasks.Start(j.state, j.queue)
	if err != nil {
		return nil, err
	}
	first := j.queue.bare()
	data, errSetup := pack(setup)
	_, errTasks := pack(first)
	// A state that cannot be saved should show now, not at the first checkpoint.
	_, errState := pack(j.state)
	if err = errors.Join(errSetup, errTasks, errState); err == nil && j.hashed {
		j.hash, err = fingerprint(reflect.ValueOf(setup), reflect.ValueOf(first))
	}
	return [][]byte{data}, err
}

func (j *taskJob[Setup, Task, Result, State]) open(data [][]byte, place Place) (_ Job, err error) {
	j.place = place
	j.setup, err = unpack[Setup](data[0])
	return j, err
}

// boxed lets gob take what it refuses at the top level, such as a nil pointer. Checkpoints hold its field's name.
type boxed[T any] struct{ Value T }

func pack[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(boxed[T]{value})
	return b.Bytes(), err
}

func unpack[T any](b []byte) (T, error) {
	var box boxed[T]
	err := gob.NewDecoder(bytes.NewReader(b)).Decode(&box)
	return box.Value, err
}

package farm

import (
	"context"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/internal/taskqueue"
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
func RunTasks[Setup, Task, Result, State any](
	ctx context.Context, c comm.Comm, config Config, tasks Tasks[Setup, Task, Result, State],
) (*State, *Record, error) {
	if config.Topology == Tree && config.Check(c.Size()) == nil {
		if config.Topology = Master; c.Rank() == 0 {
			config.Warn(WarnPool, "tasks are dealt by rank 0 alone: the tree topology acts as master")
		}
	}
	if config.topology() == Auto {
		config.Topology = Master
	}
	queue := &Queue[Task]{taskqueue.NewQueue[Task](config.Sched, config.Placement)}
	job := &taskJob[Setup, Task, Result, State]{tasks: tasks, state: new(State), public: queue, Queue: queue.tasks}
	app := App{Load: job.load, Open: job.open, Identity: tasks.Identity}
	if job.hashed = app.Identity == nil && config.Checkpoints.possible(); job.hashed {
		app.Identity = func() map[string]string { return map[string]string{"the data": job.hash} }
	}
	if tasks.Progress != nil {
		app.Progress = func(float64) error { tasks.Progress(job.state, queue); return nil }
	}
	record, err := Run(ctx, c, config, app)
	if record == nil {
		return nil, nil, err
	}
	return job.state, record, err
}

// Terms say how urgent a task is, and what is known of its length. The zero value is an ordinary task.
type Terms struct {
	// Priority sends higher ones out first. Among equals the earlier deadline goes first, then the older task.
	Priority float64
	// Deadline is how soon after it is added the task should be done; zero is none.
	Deadline time.Duration
	// Size is the task's expected work beside others of its Kind; zero means 1.
	// Each worker's speed is measured for each Kind.
	Size float64
	Kind string
}

// Queue holds the tasks on rank 0. It may be used only inside the functions of Tasks that are given it.
type Queue[Task any] struct{ tasks *taskqueue.Queue[Task] }

// Add adds a task for any worker.
func (q *Queue[Task]) Add(task Task, terms Terms) { q.AddFor(taskqueue.AnyWorker, task, terms) }

// AddFor adds a task for one of the Workers. If that one rests or is lost, any other may take it.
func (q *Queue[Task]) AddFor(rank int, task Task, terms Terms) {
	q.tasks.Add(rank, task, taskqueue.Terms(terms))
}

// Stop ends the job. Tasks that wait are dropped, and results that are still to come are ignored.
func (q *Queue[Task]) Stop() { q.tasks.Stop() }

// Waiting is the number of tasks that no worker has yet.
func (q *Queue[Task]) Waiting() int { return q.tasks.Waiting() }

// Workers lists the ranks that take tasks at present, in ascending order.
func (q *Queue[Task]) Workers() []int { return q.tasks.Workers() }

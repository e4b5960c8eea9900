package farm

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/gridboost/gridboost/internal/sys/panics"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/taskqueue"
)

// queueJob is the job that RunTasks makes.
type queueJob interface {
	taskqueue.State
	snapshot() ([]byte, error)
}

// taskJob is Tasks as a Job and a queueJob.
type taskJob[Setup, Task, Result, State any] struct {
	tasks Tasks[Setup, Task, Result, State]
	ended bool

	// These serve a worker.
	place Place
	setup Setup
	batch []byte
	// worked is atomic, as a job that is stopped may be recorded while a last batch is running.
	worked atomic.Int64

	// These serve rank 0.
	*taskqueue.Queue[Task]
	public *Queue[Task]
	state  *State
	// hashed says that the checkpoint needs the default identity, which is hash.
	hashed    bool
	hash      string
	roundEnds float64
	// fault is an error after which the state may be half changed.
	fault error
}

// answer is a task's result on its way to rank 0.
type answer[Result any] struct {
	Result  Result
	Seconds float64
}

// A round's result is one of these bytes. In a checkpoint, the last is followed by the saved queue.
const (
	goesOn byte = iota
	isOver
)

var errHalfDone = errors.New("the job failed while its state was changing")

func (j *taskJob[_, _, _, _]) load(places []Place) ([][]byte, error) {
	for _, p := range places {
		if p.Works {
			j.Expect(p.Rank, p.Threads)
		}
	}
	setup, err := j.tasks.Start(j.state, j.public)
	if err != nil {
		return nil, err
	}
	data, errSetup := taskqueue.Encode(setup)
	// Tasks or a state that cannot be saved should show now, not at the first checkpoint.
	_, errSave := taskqueue.Save(j.Queue, j.state)
	if err = errors.Join(errSetup, errSave); err == nil && j.hashed {
		j.hash, err = taskqueue.Fingerprint(reflect.ValueOf(setup), reflect.ValueOf(j.Tasks()))
	}
	return [][]byte{data}, err
}

func (j *taskJob[Setup, _, _, _]) open(data [][]byte, place Place) (_ Job, err error) {
	j.place = place
	j.setup, err = taskqueue.Decode[Setup](data[0])
	return j, err
}

func (j *taskJob[_, _, _, _]) Plan() Plan            { return Plan{Done: j.ended} }
func (j *taskJob[_, _, _, _]) Release(sched.Spans)   {}
func (j *taskJob[_, _, _, _]) SetBatch(batch []byte) { j.batch = batch }

func (j *taskJob[_, _, _, _]) Counts() map[string]int64 {
	return map[string]int64{"tasks": j.worked.Load()}
}

func (j *taskJob[_, _, _, _]) Merge(_, _ []byte) ([]byte, error) {
	return nil, errors.New("the results of tasks are not merged")
}

func (j *taskJob[_, _, _, State]) Apply(result []byte) (err error) {
	if j.ended = len(result) > 0 && result[0] == isOver; len(result) <= 1 || j.place.Rank != 0 {
		return nil
	}
	if j.state, err = taskqueue.Restore[State](j.Queue, result[1:]); err != nil {
		return InputError{err}
	}
	return nil
}

func (j *taskJob[_, _, _, _]) snapshot() ([]byte, error) {
	if j.fault != nil {
		return nil, errHalfDone
	}
	mark := goesOn
	if j.ended {
		mark = isOver
	}
	saved, err := taskqueue.Save(j.Queue, j.state)
	return append([]byte{mark}, saved...), err
}

func (j *taskJob[_, Task, Result, _]) Work(sched.Spans) ([]byte, error) {
	tasks, err := taskqueue.Decode[[]Task](j.batch)
	if err != nil {
		return nil, err
	}
	answers := make([]answer[Result], len(tasks))
	err = parallel.Try(context.Background(), j.place.Threads, len(tasks), func(_ context.Context, _, i int) error {
		since := time.Now()
		result, err := j.tasks.Work(j.setup, tasks[i])
		answers[i] = answer[Result]{result, time.Since(since).Seconds()}
		return err
	})
	if err != nil {
		return nil, err
	}
	j.worked.Add(int64(len(tasks)))
	return taskqueue.Encode(answers)
}

func (j *taskJob[_, Task, _, _]) Take(rank, size int) (batch []byte, taken int) {
	if j.fault != nil {
		return nil, 0
	}
	wanted := func(task *Task) bool { return j.tasks.Prepare == nil || j.tasks.Prepare(j.state, task) }
	j.fault = panics.Catch(func() error {
		tasks, err := j.Queue.Take(rank, size, wanted)
		if err != nil || len(tasks) == 0 {
			return err
		}
		if batch, err = taskqueue.Encode(tasks); err == nil {
			taken = len(tasks)
		}
		return err
	})
	return batch, taken
}

func (j *taskJob[_, Task, Result, _]) Accept(rank int, result []byte, seconds float64) error {
	if j.fault != nil {
		return j.fault
	}
	j.fault = panics.Catch(func() error {
		answers, err := taskqueue.Decode[[]answer[Result]](result)
		if err != nil {
			return err
		}
		times := make([]float64, len(answers))
		for i, a := range answers {
			times[i] = a.Seconds
		}
		tasks, late := j.Complete(rank, times, seconds)
		for i := 0; i < len(tasks) && err == nil && !j.Stopped(); i++ {
			err = j.tasks.Done(j.state, j.public, Outcome[Task, Result]{
				Task: tasks[i], Result: answers[i].Result, Rank: rank, Seconds: times[i], Late: late[i],
			})
		}
		return err
	})
	return j.fault
}

// Verdict makes rounds longer as the job goes on, so that its record stays small.
func (j *taskJob[_, _, _, _]) Verdict() (result []byte, due bool, err error) {
	const shortest, longest, share = 0.05, 10, 0.02
	now := j.Clock()
	switch {
	case j.fault != nil:
		return nil, false, j.fault
	case j.Exhausted():
		return []byte{isOver}, true, nil
	case now < j.roundEnds:
		return nil, false, nil
	}
	begun := j.roundEnds > 0
	j.roundEnds = now + max(shortest, min(share*now, longest))
	return []byte{goesOn}, begun, nil
}

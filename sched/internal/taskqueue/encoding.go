package taskqueue

import (
	"bytes"
	"encoding/gob"
	"fmt"
)

// These types are format 1 of a task queue's checkpoint, and serve nothing else.
// The encoding is gob, which stores the names of their fields, so those must stay.
type (
	// storedValue lets gob take what it refuses at the top level, such as a nil pointer.
	storedValue[T any] struct{ Value T }

	storedQueue[Task, State any] struct {
		State *State
		Tasks []storedTask[Task]
		Clock float64
	}

	storedTask[Task any] struct {
		Task                Task
		Priority, Due, Size float64
		Kind                string
		Rank                int
		Serial              uint64
	}
)

// Encode is how an application's values travel and are saved.
func Encode[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(storedValue[T]{value})
	return b.Bytes(), err
}

// Decode is the inverse of Encode.
func Decode[T any](b []byte) (T, error) {
	var stored storedValue[T]
	err := gob.NewDecoder(bytes.NewReader(b)).Decode(&stored)
	return stored.Value, err
}

// Save encodes the unfinished tasks with the application's state.
func Save[Task, State any](q *Queue[Task], state *State) ([]byte, error) {
	stored := storedQueue[Task, State]{State: state, Clock: q.Clock()}
	for _, e := range q.unfinished() {
		task := storedTask[Task]{e.task, e.priority, e.due, e.size, e.kind, e.rank, e.serial}
		stored.Tasks = append(stored.Tasks, task)
	}
	return Encode(stored)
}

// Restore replaces the queue's tasks with those that Save encoded, and returns the state.
func Restore[State, Task any](q *Queue[Task], saved []byte) (*State, error) {
	stored, err := Decode[storedQueue[Task, State]](saved)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint holds other types than this program's: %w", err)
	}
	q.refill(nil)
	for _, t := range stored.Tasks {
		q.put(&entry[Task]{t.Task, t.Priority, t.Due, t.Size, t.Kind, t.Rank, t.Serial})
		q.added = t.Serial + 1
	}
	if q.before, q.stopped = stored.Clock, false; stored.State == nil {
		return new(State), nil
	}
	return stored.State, nil
}

// Package protocol is the master and the workers of a job in rounds, as state machines. They read no
// clock and do no I/O, so package farm can drive them over a network and package sim in virtual time.
//
// Invariants:
//   - Every rank holds a copy of the job, and all copies apply the same results in the same order. A copy's
//     state follows from that log of results alone, which is all that a checkpoint or a late worker needs.
//   - A round's result merges each of its items exactly once.
//   - Messages between two ranks arrive in order, but a broadcast and a message may overtake each other.
package protocol

import "github.com/gridboost/gridboost/sched"

// Plan describes a job's next round.
type Plan struct {
	// Done says that there is no next round.
	Done bool
	// Items is the number of items to work on.
	Items int
	// Same says that they are the items of the round before.
	Same bool
	// Keep says that working on an item leaves something behind that makes it cheaper next time.
	// Workers then keep their items for as long as the rounds are the Same.
	Keep bool
	// RoundsLeft counts this round and those that follow on the same items; zero if unknown.
	RoundsLeft int
	// Grain is the least number of items that is worth a chunk of its own; zero means 1.
	Grain int
	// Overhead is about how many kept items take as long as what a worker does in a round however few it has.
	Overhead int
	// Affine says, of a round that keeps nothing, that a worker gains by meeting the same part of the items again.
	Affine bool
}

// continues reports whether workers keep their items from one round to the next.
func continues(previous, next Plan) bool {
	return previous.Keep && next.Keep && next.Same && !next.Done
}

// State is the part of a job that the state machines call.
type State interface {
	// Plan depends only on the results applied so far.
	Plan() Plan
	// Merge combines two results that are not empty, and changes neither. The order of merging
	// must not matter to what Apply makes of the outcome. It may run at the same time as Work.
	Merge(a, b []byte) ([]byte, error)
	// Apply ends a round with the merged result of all its items.
	Apply(result []byte) error
	// Release drops what Work has kept for the items.
	Release(items sched.Spans)
}

// Merge is State.Merge for results that may be empty.
func Merge(state State, a, b []byte) ([]byte, error) {
	switch {
	case len(a) == 0:
		return b, nil
	case len(b) == 0:
		return a, nil
	}
	return state.Merge(a, b)
}

// Effects is how a Machine acts on the world. No method calls back into the Machine.
type Effects interface {
	Send(to int, m Message)
	// Broadcast sends from rank 0 to all other ranks.
	Broadcast(m Message)
	// Work starts on the items, to be answered with Machine.Worked. If itemized, each span is timed.
	Work(items sched.Spans, itemized bool)
	// Prepare is like Work, but leaves the result to a later Work. It returns false if the job cannot do that.
	Prepare(items sched.Spans, itemized bool) bool
	// Applied follows each State.Apply.
	Applied(result []byte)
}

// Machine is all the state machines of one rank: a Node, or the node of a task queue. Times are in seconds,
// on any clock that does not run backwards. After an error the Machine is of no further use.
type Machine interface {
	// Start begins the first round. The state has already applied the results in log.
	Start(now float64, log [][]byte) error
	// Receive takes a message from another rank.
	Receive(now float64, from int, m Message) error
	// Worked answers Effects.Work.
	Worked(now float64, result []byte, seconds []float64) error
	// Lose tells a master to carry on without a worker, or a worker to carry on without its sub-master.
	Lose(now float64, rank int) error
	// Admit tells a master of a worker that is new, or that was lost and has given a sign of life.
	Admit(now float64, rank int, weight float64) error
	// Pool is the workers that answer to this rank, or nil if it is no master.
	Pool() *Pool
	// Done reports whether the job has ended on this rank.
	Done() bool
	// Round is the number of results that this rank has applied.
	Round() int
	// Held is the number of items that this rank keeps.
	Held() int
}

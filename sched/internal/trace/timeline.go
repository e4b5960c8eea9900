// Package trace records where each rank's time goes, and writes that as Chrome trace JSON.
// It reads no clock: times are given to it, in seconds on the rank's own.
package trace

import "github.com/gridboost/gridboost/sched/internal/protocol"

// These bound the intervals of one rank, and of all ranks together.
const mostPerRank, mostInAll = 1 << 14, 1 << 18

// Limit is the number of intervals that each rank of a job may keep.
func Limit(ranks int) int { return max(8, min(mostPerRank, mostInAll/ranks)) }

// Label says what a rank did in an interval. The zero value says nothing.
type Label struct {
	// Message is the kind that the rank handled, and From its sender.
	Message protocol.Kind
	From    int32
	// Items is the size of the chunk that the rank worked on, or that it only Prepared.
	Items    int32
	Prepared bool
	// Merged says that the interval has replaced several, whose order is lost.
	Merged bool
}

// Interval lasts from the end of the one before. The rank waited, passed messages and computed, in that order.
// Times are in nanoseconds.
type Interval struct {
	End, Comm, Compute int64
	Label              Label
}

// Move is a change in the number of items that a rank keeps from round to round.
type Move struct {
	At           float64
	Round, Items int
}

// Timeline is one rank's time from its first round on. It allocates nothing after NewTimeline.
//
// Invariants:
//   - The intervals leave no gap, and merging them keeps the sums of computing, messages and waiting.
//   - Two neighbours are merged only if together they last no longer than Grain, so long intervals stay exact.
type Timeline struct {
	Began, Grain int64
	Intervals    []Interval
	Moves        []Move
	// MovesOmitted counts those for which there was no room.
	MovesOmitted int
	// sum has the end of the last interval, and the totals of all.
	sum Interval
}

// NewTimeline makes room for limit intervals, and a quarter as many moves.
func NewTimeline(limit int) *Timeline {
	return &Timeline{Intervals: make([]Interval, 0, limit), Moves: make([]Move, 0, limit/4)}
}

func nanoseconds(seconds float64) int64 { return int64(seconds * 1e9) }

// Begin comes before the first Add.
func (t *Timeline) Begin(now float64) { t.Began, t.sum.End = nanoseconds(now), nanoseconds(now) }

// Add ends an interval, given the rank's totals so far. What does not fit into it goes to the next.
func (t *Timeline) Add(end, compute, comm float64, label Label) {
	next := Interval{End: nanoseconds(end), Label: label}
	length := next.End - t.sum.End
	if length <= 0 {
		return
	}
	next.Compute = max(0, min(nanoseconds(compute)-t.sum.Compute, length))
	next.Comm = max(0, min(nanoseconds(comm)-t.sum.Comm, length-next.Compute))
	t.sum.absorb(next)
	if all := t.Intervals; len(all) == cap(all) {
		// Any two neighbours will last longer than this, which frees half of the room.
		t.Grain, t.Intervals = 4*(next.End-t.Began)/int64(len(all))+1, all[:0]
		for _, interval := range all {
			t.push(interval)
		}
	}
	t.push(next)
}

func (t *Timeline) push(next Interval) {
	last, start := len(t.Intervals)-1, t.Began
	if last > 0 {
		start = t.Intervals[last-1].End
	}
	if last >= 0 && next.End-start <= t.Grain {
		t.Intervals[last].absorb(next)
	} else {
		t.Intervals = append(t.Intervals, next)
	}
}

func (i *Interval) absorb(next Interval) {
	i.End, i.Comm, i.Compute, i.Label = next.End, i.Comm+next.Comm, i.Compute+next.Compute, Label{Merged: true}
}

// Move notes items that the rank has taken over, or given up if they are negative.
// Those of one round and one direction count as one move.
func (t *Timeline) Move(m Move) {
	switch last := len(t.Moves) - 1; {
	case last >= 0 && t.Moves[last].Round == m.Round && (t.Moves[last].Items > 0) == (m.Items > 0):
		t.Moves[last].Items += m.Items
	case len(t.Moves) == cap(t.Moves):
		t.MovesOmitted++
	default:
		t.Moves = append(t.Moves, m)
	}
}

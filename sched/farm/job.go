package farm

import (
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// Plan describes a job's next round. It is a struct that package sim shares, with these fields:
//
//	Done       bool // there is no next round
//	Items      int  // the number of items to work on, which count from 0
//	Same       bool // they are the items of the round before
//	Keep       bool // work on an item makes it cheaper next time, so workers keep theirs while rounds are the Same
//	RoundsLeft int  // this round and those that follow on the same items; zero if unknown
//	Grain      int  // the least number of items that is worth a chunk of its own; zero means 1
//	Overhead   int  // about how many kept items take as long as what a worker does in a round however few it has
//	Affine     bool // in rounds that keep nothing, a worker should still meet the same part of the items again
type Plan = protocol.Plan

// Job is work that goes in rounds. Each rank has a copy, and all copies apply the same results.
// Only Merge and Prefetch are ever called while another method runs.
type Job interface {
	// Plan describes the next round. It depends only on the results applied so far.
	Plan() Plan
	// Work returns the result for some of the round's items, which may be empty.
	Work(items sched.Spans) ([]byte, error)
	// Merge combines two results that are not empty, and changes neither.
	// The order of merging must not matter to what Apply makes of the outcome.
	Merge(a, b []byte) ([]byte, error)
	// Apply ends a round with the merged result of all its items, each counted once.
	// In a round that keeps its items, it must take less than the stall timeout.
	Apply(result []byte) error
	// Release drops what Work has kept for the items.
	Release(items sched.Spans)
}

// Counter is a Job with figures of its own for each worker's record.
type Counter interface{ Counts() map[string]int64 }

// Compactor is a Job whose results carry more than is worth storing. Rank 0 logs and saves what Compact makes of
// each result after its Apply. So Apply must take that form too, and may use Place.Fetch for what it lacks.
type Compactor interface {
	Compact(result []byte) ([]byte, error)
}

// Prefetcher is a Job that wants to know which items follow those that it is working on.
// Prefetch runs beside Work and must not block. The items may yet go to another worker.
type Prefetcher interface{ Prefetch(items sched.Spans) }

// SpanTimer is a Job that works on several spans at a time, and so must time them itself.
// WorkTimed stands in for Work under the policies that need the seconds of each span.
type SpanTimer interface {
	WorkTimed(items sched.Spans) (result []byte, seconds []float64, err error)
}

// Preparer is a Job that can prepare items to be kept without working on them yet. A worker that is dealt
// many small chunks then prepares each, and gets them all in one Work at the end of the same round.
type Preparer interface{ Prepare(items sched.Spans) error }

// BoundSharer is a Job whose Merge picks the better of two results, and whose Work can skip items once
// it knows a good result. Workers then tell each other what they have found while a round is under way.
type BoundSharer interface {
	// ShareBounds is called once, after Open. By returning true the job promises that, in rounds that keep
	// their items, Work and Prepare call exchange after every small step. The rank passes its messages in
	// those calls, which spares a short round the change of threads.
	ShareBounds(exchange Exchange) bool
}

// Exchange offers the best result that this Work has found so far, unless own is nil. It returns the best
// that the rank has heard of in this round, or nil. That is a Merge of offers, and must not be changed.
//
// Work should make its first offer as soon as it has a good one, and another for each improvement on what
// Exchange has returned. It may return an empty or a poor result if all its own are strictly worse than that.
// Only the goroutine on which Work was called may call it.
type Exchange func(own []byte) (best []byte)

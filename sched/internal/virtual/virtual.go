// Package virtual runs the real code of many ranks in one process, one at a time and in virtual time.
//
// Invariants:
//   - A rank's clock advances by the processor time that its code has taken, by the cost of its messages,
//     and by waiting. The simulation's own time is charged to nobody.
//   - A rank looks at its messages only when no other rank could still send one that arrives before then.
package virtual

import (
	"container/heap"
	"iter"
	"runtime"

	"github.com/gridboost/gridboost/internal/sys/host"
)

// Machine is where one rank runs.
type Machine struct {
	Site string
	// Speed divides the processor time that the rank is charged.
	Speed float64
	// Slowdown is a further factor on the rank's work in a round, which counts from 1.
	Slowdown func(round int) float64
}

// Cluster is the machines and the network. Times are in seconds.
type Cluster struct {
	Machines []Machine
	// Latency is the one-way time between two sites, or within one. None is below LeastLatency.
	Latency      func(from, to string) float64
	LeastLatency float64
	// Message is a rank's time for each send and for each look at its messages.
	Message float64
	// Bandwidth is the bytes that a rank can send in a second; zero means no limit.
	Bandwidth float64
}

// world is a Cluster that is running.
type world struct {
	Cluster
	host      host.Info
	ranks     []*Rank
	waiting   byWakeTime
	stopwatch stopwatch
	shared    map[string][]sharedValue
}

// Run calls job for each rank, and returns their errors.
func Run(cluster Cluster, job func(*Rank) error) []error {
	// The ranks are coroutines of this thread, so its processor time is theirs.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	w := &world{Cluster: cluster, host: host.Probe(), shared: map[string][]sharedValue{}}
	errs := make([]error, len(cluster.Machines))
	for number, machine := range cluster.Machines {
		r := &Rank{Machine: machine, world: w, number: number}
		var stop func()
		r.resume, stop = iter.Pull(func(yield func(struct{}) bool) {
			r.yield = yield
			w.stopwatch.restart()
			errs[number] = job(r)
		})
		defer stop()
		w.ranks = append(w.ranks, r)
		heap.Push(&w.waiting, r)
	}
	for len(w.waiting) > 0 {
		heap.Pop(&w.waiting).(*Rank).resume()
	}
	return errs
}

// byWakeTime is a heap of the ranks that wait for their turn.
type byWakeTime []*Rank

func (h byWakeTime) Len() int           { return len(h) }
func (h byWakeTime) Less(i, j int) bool { return h[i].wake < h[j].wake }

func (h byWakeTime) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *byWakeTime) Push(rank any) {
	r := rank.(*Rank)
	r.index, *h = len(*h), append(*h, r)
}

func (h *byWakeTime) Pop() any {
	r := (*h)[len(*h)-1]
	r.index, *h = -1, (*h)[:len(*h)-1]
	return r
}

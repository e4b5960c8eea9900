package record

import (
	"slices"

	"github.com/gridboost/gridboost/sched/farm"
)

// allRanks lists the workers, and the master if it is not one of them.
func (r *Run) allRanks() []farm.Worker {
	if slices.ContainsFunc(r.Workers, func(w farm.Worker) bool { return w.Rank == r.Master.Rank }) {
		return r.Workers
	}
	return append([]farm.Worker{r.Master}, r.Workers...)
}

func (r *Run) mostRanksOnAHost() (most int) {
	ranks := map[string]int{}
	for _, w := range r.allRanks() {
		ranks[w.Host]++
		most = max(most, ranks[w.Host])
	}
	return most
}

// Oversubscribed reports whether some host had more searching threads than processors.
func (r *Run) Oversubscribed() bool {
	threads := map[string]int{}
	for _, w := range r.Workers {
		if threads[w.Host] += w.Threads; w.Processors > 0 && threads[w.Host] > w.Processors {
			return true
		}
	}
	return false
}

package record

import (
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/plural"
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

func (r *Run) processors() string {
	var models []string
	for _, w := range r.Workers {
		if w.Processor != "" && !slices.Contains(models, w.Processor) {
			models = append(models, w.Processor)
		}
	}
	return strings.Join(models, "; ")
}

// binding says which processors the ranks on the first worker's host may use. Each rank has its own list too.
func (r *Run) binding() string {
	const mostLists = 4
	var lists []string
	for _, w := range r.allRanks() {
		if len(r.Workers) > 0 && w.Host == r.Workers[0].Host && w.CPUs != "" && !slices.Contains(lists, w.CPUs) {
			lists = append(lists, w.CPUs)
		}
	}
	switch len(lists) {
	case 0:
		return ""
	case 1:
		return "every rank on " + lists[0]
	}
	return "by rank on " + plural.List(lists, mostLists, "; ")
}

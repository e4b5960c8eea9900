// Package etc maps independent tasks onto heterogeneous machines, given the expected time to compute (ETC) of
// each task on each machine. It holds the heuristics of Braun et al., two that look at deadlines, and stronger
// searches for both aims. It does no input or output.
package etc

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// DefaultBudget is the time that a search may take unless Options says otherwise.
const DefaultBudget = 10 * time.Second

// Options steer the searches. The other heuristics ignore them.
type Options struct {
	// Budget is the longest that a search may take. Zero means DefaultBudget.
	Budget time.Duration
	// Seed decides the schedule of a search that ends before its budget, on one kind of processor.
	Seed uint64
}

// A heuristic either constructs its assignment outright, or searches with a time budget and random numbers.
type heuristic struct {
	name      string
	construct func(Problem) []int
	search    func(*search) []int
}

var heuristics = []heuristic{
	{name: "olb", construct: olb},
	{name: "met", construct: met},
	{name: "mct", construct: mct},
	{name: "minmin", construct: minMin},
	{name: "maxmin", construct: maxMin},
	{name: "duplex", construct: duplex},
	{name: "sufferage", construct: sufferage},
	{name: "sufferage-passes", construct: sufferageByPasses},
	{name: "ga", search: geneticAlgorithm},
	{name: "sa", search: simulatedAnnealing},
	{name: "gsa", search: geneticAnnealing},
	{name: "tabu", search: tabu},
	{name: "astar", search: aStar},
	{name: "ada", construct: ada},
	{name: "pud", construct: pud},
	{name: "deadline", search: meetDeadlines},
	{name: "best", search: best},
}

// Searches reports whether a heuristic makes use of the budget.
func Searches(name string) bool {
	return slices.ContainsFunc(heuristics, func(h heuristic) bool { return h.name == name && h.search != nil })
}

// Heuristics lists the names that Map takes, which docs/mapping.md describes. "best" searches for the
// least makespan, and "deadline" for the most deadlines met; "minmin" and "sufferage" are quick.
func Heuristics() []string {
	names := make([]string, len(heuristics))
	for i, h := range heuristics {
		names[i] = h.name
	}
	return names
}

// Map gives every task a machine by the named heuristic. It does not change p.
func Map(heuristic string, p Problem, o Options) (Schedule, error) {
	names := Heuristics()
	i := slices.Index(names, heuristic)
	if i < 0 {
		return Schedule{}, fmt.Errorf("unknown heuristic %q: choose from %s", heuristic, strings.Join(names, ", "))
	}
	h, s := heuristics[i], newSearch(p, o)
	if err := p.Check(); err != nil || len(p.Times) == 0 {
		return Schedule{}, err
	}
	if h.construct != nil {
		return p.schedule(h.construct(p)), nil
	}
	schedule := p.schedule(h.search(s))
	schedule.OutOfTime = s.cutShort
	return schedule, nil
}

package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/sched/etc"
)

// Source says where the times and the deadlines come from.
type Source struct {
	// Matrix is a file of times. Without it, they are drawn from Class.
	Matrix, Class string
	Shape         Shape
	// Deadlines is a file. DrawDeadlines draws them instead, up to Slack.
	Deadlines     string
	DrawDeadlines bool
	Slack         float64
	Seed          uint64
}

// Instance reads or draws the problem.
func (s Source) Instance() (instance Instance, err error) {
	tasks, machines := cmp.Or(s.Shape.Tasks, BraunTasks), cmp.Or(s.Shape.Machines, BraunMachines)
	switch {
	case s.Matrix != "":
		instance, err = ReadMatrix(s.Matrix, s.Shape)
	case tasks > MaxTimes/machines:
		err = fmt.Errorf("%d tasks on %d machines are over %d times, which is the limit", tasks, machines, MaxTimes)
	default:
		instance.Times, err = etc.Generate(s.Class, tasks, machines, s.Seed)
	}
	switch {
	case err == nil && s.Deadlines != "":
		err = instance.ReadDeadlines(s.Deadlines)
	case err == nil && s.DrawDeadlines:
		instance.Deadlines, err = etc.GenerateDeadlines(instance.Problem, s.Slack, s.Seed)
	}
	return instance, err
}

var (
	deadlineHeuristics  = []string{"ada", "pud", "deadline"}
	quadraticHeuristics = []string{"maxmin", "duplex", "sufferage", "sufferage-passes", "ada", "deadline"}
)

// HeuristicList is the heuristics that were asked for, each once.
type HeuristicList struct {
	names    []string
	explicit map[string]bool // holds those that were named, and did not come in through "all"
}

// ParseHeuristics spells out "all", which leaves out those that need deadlines if there are none.
func ParseHeuristics(words []string, hasDeadlines bool) (HeuristicList, error) {
	list := HeuristicList{explicit: map[string]bool{}}
	for _, given := range words {
		word := strings.ToLower(strings.TrimSpace(given))
		if word != "all" && !slices.Contains(etc.Heuristics(), word) {
			return list, fmt.Errorf("--heuristic %q is unknown: choose from all, %s",
				given, strings.Join(etc.Heuristics(), ", "))
		}
		list.explicit[word] = true
		for _, name := range etc.Heuristics() {
			wanted := name == word || word == "all" && (hasDeadlines || !slices.Contains(deadlineHeuristics, name))
			if wanted && !slices.Contains(list.names, name) {
				list.names = append(list.names, name)
			}
		}
	}
	if list.names == nil {
		return list, errors.New("--heuristic needs a name")
	}
	return list, nil
}

// For drops the heuristics that would take most of a large problem's budget, unless they were named.
func (l HeuristicList) For(in Instance) (names, warnings []string) {
	const many = 5000
	for _, name := range deadlineHeuristics {
		if in.Deadlines == nil && slices.Contains(l.names, name) {
			warnings = append(warnings, name+" has no deadlines to go by: give --deadlines or --slack")
		}
	}
	var dropped []string
	for _, name := range l.names {
		switch {
		case len(in.Times) <= many || !slices.Contains(quadraticHeuristics, name):
			names = append(names, name)
		case l.explicit[name]:
			names = append(names, name)
			warnings = append(warnings, name+" may overrun --budget: its time grows with the square of the tasks")
		default:
			dropped = append(dropped, name)
		}
	}
	if dropped != nil {
		warnings = append(warnings,
			fmt.Sprintf("with over %d tasks, these are slow and run only by name: %s",
				many, strings.Join(dropped, ", ")))
	}
	return names, warnings
}

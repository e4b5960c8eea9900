package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/sched/farm"
)

// condition is something beside the settings that a run's times depend on. It is empty if the record does not say.
type condition struct {
	name string
	of   func(*record.Run) string
}

var (
	// fixedConditions should be the same for any number of ranks.
	fixedConditions = []condition{
		{"processors", func(r *record.Run) string { return r.Processor }},
		{"MPI libraries", func(r *record.Run) string { return r.MPI }},
		{"commits", func(r *record.Run) string { return r.Commit }},
	}
	hostsCondition   = condition{"hosts", func(r *record.Run) string { return strings.Join(hostsOf(r), " ") }}
	repeatConditions = slices.Concat([]condition{hostsCondition}, fixedConditions, []condition{
		{"bindings", func(r *record.Run) string { return r.Binding }},
		{"transports", func(r *record.Run) string { return r.Transport }},
	})
)

func hostsOf(run *record.Run) []string {
	hosts := each(run.Workers, func(w farm.Worker) string { return w.Host })
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

// differences names the conditions in which the runs differ, with their values.
func differences(title string, conditions []condition, runs ...record.File) (found []string) {
	for _, c := range conditions {
		values := slices.Sorted(slices.Values(each(runs, func(run record.File) string { return c.of(run.Run) })))
		if values = slices.DeleteFunc(slices.Compact(values), func(v string) bool { return v == "" }); len(values) > 1 {
			found = append(found, fmt.Sprintf("%s, with different %s (%s)", title, c.name, some(values, " / ")))
		}
	}
	return found
}

func (r *Report) unlikeRepeats() (found []string) {
	for _, s := range r.settings {
		found = append(found, differences(s.title(), repeatConditions, s.Runs...)...)
	}
	return found
}

// unlikeBases lets a larger run have more hosts than its base, as long as they have one in common.
func (r *Report) unlikeBases() (found []string) {
	for _, s := range r.settings {
		run, base, conditions := s.typical(), s.base.typical(), fixedConditions
		baseHosts := hostsOf(base.Run)
		shared := func(w farm.Worker) bool { return slices.Contains(baseHosts, w.Host) }
		if !run.Simulated && !shared(run.Master) && !slices.ContainsFunc(run.Workers, shared) {
			conditions = append([]condition{hostsCondition}, conditions...)
		}
		found = append(found, differences(s.title()+" and "+s.base.title(), conditions, run, base)...)
	}
	return found
}

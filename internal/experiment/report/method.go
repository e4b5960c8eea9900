package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// method is how a run was spread, apart from its number of ranks.
type method struct {
	Policy, Topology, Kernel, ISA, Slow string
	Chunk, Threads                      int
	MasterWorks                         bool
	// Platform is empty for a real run, and only for that.
	Platform       string
	Study, Version string
	// Placement is empty unless the report has settings that differ in nothing but their ranks a host.
	Placement string
}

func methodOf(run record.File) method {
	var slow []string
	for _, s := range run.Slow {
		slow = append(slow, fmt.Sprintf("%d:%g@%d", s.Rank, s.Factor, s.From))
	}
	return method{
		run.Policy, run.Topology, run.Kernel, run.ISA, strings.Join(slow, " "), run.Chunk, run.Threads, run.MasterWorks,
		platformOf(run.Run), run.Study, run.Version, "",
	}
}

func platformOf(run *record.Run) string {
	if !run.Simulated {
		return ""
	}
	return cmp.Or(run.PlatformName, "an unnamed platform")
}

// simulatedMark follows the title of anything that shows these runs.
func simulatedMark(runs ...record.File) string {
	switch {
	case !slices.ContainsFunc(runs, func(run record.File) bool { return run.Simulated }):
		return ""
	case slices.ContainsFunc(runs, func(run record.File) bool { return !run.Simulated }):
		return " (real and simulated)"
	}
	return " (simulated)"
}

func (m method) words() []string {
	chunk, master, slow := fmt.Sprint("chunk ", m.Chunk), "", ""
	if m.Chunk == 0 {
		chunk = "default chunk"
	}
	if m.MasterWorks {
		master = "master works"
	}
	if m.Slow != "" {
		slow = "slow " + m.Slow
	}
	return []string{
		m.Policy, chunk, m.Topology, "kernel " + m.Kernel, m.ISA, plural.Count(m.Threads, "thread"), slow, master,
		m.Placement, "version " + m.Version,
	}
}

// name gives the policy, and whatever else tells m from the others.
func (m method) name(others []method) string {
	var name []string
	var study string
	if m.Study != "" {
		study = m.Study + ": "
		others = slices.DeleteFunc(slices.Clone(others), func(o method) bool { return o.Study != m.Study })
	}
	if m.Platform != "" {
		name = append(name, "simulated on "+m.Platform)
	}
	for i, word := range m.words() {
		if word != "" && (i == 0 || slices.ContainsFunc(others, func(o method) bool { return o.words()[i] != word })) {
			name = append(name, word)
		}
	}
	return study + strings.Join(name, ", ")
}

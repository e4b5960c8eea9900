package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// Report is what the page says.
type Report struct {
	*Input
	Title           string
	Notes, Warnings []string

	settings []*setting
	base     *setting
	sections []section
}

// section is a part of the page. Any of its parts may be empty.
type section struct {
	Heading, Text string
	charts        []*chart
	Figures       []figure
	Table         table
	// Fold, if set, hides the table behind this text.
	Fold string
}

// New works out the figures and lays out the charts.
func New(in *Input) *Report {
	r := &Report{Input: in, Title: "Strong scaling"}
	r.settings, r.base = settingsOf(in.Runs, in.Weak)
	r.Notes, r.Warnings = r.notes(), r.warnings()
	if workload := r.largest().Workload; len(in.Runs) == 1 && workload != "" {
		r.Title = "Run of " + workload
	} else if len(in.Runs) == 1 {
		r.Title = "Training run"
	} else if in.Weak {
		r.Title = "Weak scaling"
	}
	r.Title += simulatedMark(in.Runs...)
	if len(in.Runs) > 1 && len(r.settings) > 0 {
		r.add(section{Heading: "Scaling", charts: r.scalingCharts(), Table: r.summaryTable()}, in.Runs...)
	}
	r.addRuns()
	if largest := r.largest(); len(largest.Rounds) > 0 && largest.Workload == "" && len(largest.Stages) == 0 {
		text := fmt.Sprintf("After %s on %s, the training error is %s%%.", plural.Count(len(largest.Rounds), "round"),
			plural.Count(largest.Examples, "example"), number(100*largest.Rounds[len(largest.Rounds)-1].TrainError))
		r.add(section{Heading: "Learning", Text: text, charts: []*chart{learningCurve(largest.Run)}}, largest)
	}
	return r
}

// add appends a section that shows these runs. Each chart is marked too, as it is also a file of its own.
func (r *Report) add(s section, runs ...record.File) {
	mark := simulatedMark(runs...)
	s.Heading += mark
	for _, c := range s.charts {
		c.Title.Text += mark
	}
	r.sections = append(r.sections, s)
}

func (r *Report) largest() record.File {
	return slices.MaxFunc(r.Runs, func(a, b record.File) int { return cmp.Compare(a.Examples, b.Examples) })
}

// addRuns shows the fastest and the slowest setting with the most workers, and a few runs that are in no setting.
func (r *Report) addRuns() {
	const mostPartial = 4
	widest := slices.DeleteFunc(slices.Clone(r.settings), func(s *setting) bool {
		return s.Workers < r.settings[len(r.settings)-1].Workers
	})
	slices.SortStableFunc(widest, func(a, b *setting) int { return cmp.Compare(a.Wall.Median, b.Wall.Median) })
	switch {
	case len(r.Runs) == 1:
		r.addRun("", "Workers", r.Runs[0])
		return
	case len(widest) == 1:
		r.addRun("", "Median run of "+widest[0].title(), widest[0].typical())
	case len(widest) > 1:
		fastest, slowest := widest[0], widest[len(widest)-1]
		r.addRun("fastest-", "Fastest with the most workers: "+fastest.title(), fastest.typical())
		r.addRun("slowest-", "Slowest with the most workers: "+slowest.title(), slowest.typical())
	}
	partial := slices.DeleteFunc(slices.Clone(r.Runs), func(run record.File) bool { return whole(run.Run) })
	for i, run := range partial[:min(len(partial), mostPartial)] {
		r.addRun(fmt.Sprintf("partial%d-", i+1), "A run that was resumed or lost workers", run)
	}
}

func (r *Report) addRun(prefix, heading string, run record.File) {
	text := fmt.Sprintf("%s: %s in all, %s of it set-up, with %s and an imbalance of %s.",
		run.Path, duration(run.Wall), duration(run.Setup),
		plural.Count(len(run.Workers), "worker"), number(run.Imbalance))
	if len(run.Lost) > 0 {
		text += " Lost, and not shown: rank " + some(integers(run.Lost...), ", ") + "."
	}
	if run.Idle > 0 {
		text += fmt.Sprintf(" Left idle, as more would not have shortened a round: %d.", run.Idle)
	}
	r.add(section{
		Heading: heading, Text: text, charts: runCharts(prefix, run.Run),
		Table: workersTable(run.Run), Fold: "Each worker's figures" + simulatedMark(run),
	}, run)
}

// fact is a name with the values that the runs have for it.
type fact struct{ Name, Values string }

func (r *Report) facts() []fact {
	distinct := func(name string, of func(record.File) string) fact {
		values := slices.DeleteFunc(each(r.Runs, of), func(value string) bool { return value == "" })
		// Shorter texts come first, which puts numbers in order too.
		slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		return fact{name, some(slices.Compact(values), ", ")}
	}
	return slices.DeleteFunc([]fact{
		{"Runs", fmt.Sprint(len(r.Runs))},
		distinct("Ranks", func(run record.File) string { return fmt.Sprint(run.Ranks) }),
		distinct("Threads", func(run record.File) string { return fmt.Sprint(run.Threads) }),
		distinct("Examples", func(run record.File) string { return fmt.Sprint(run.Examples) }),
		distinct("Features", func(run record.File) string { return fmt.Sprint(run.Features) }),
		distinct("Rounds", func(run record.File) string { return fmt.Sprint(len(run.Rounds)) }),
		distinct("Policy", func(run record.File) string { return run.Policy }),
		distinct("Topology", func(run record.File) string { return run.Topology }),
		distinct("Simulated on", func(run record.File) string { return platformOf(run.Run) }),
		distinct("Kernel", func(run record.File) string { return strings.TrimSpace(run.Kernel + " " + run.ISA) }),
		distinct("MPI", func(run record.File) string { return run.MPI }),
		distinct("Version", func(run record.File) string { return run.Version }),
		distinct("Model", func(run record.File) string { return fmt.Sprintf("%.8s", run.ModelHash) }),
	}, func(f fact) bool { return f.Values == "" || f.Values == "0" && f.Name != "Rounds" })
}

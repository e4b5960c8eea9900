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
	Title string
	// Findings name the largest loss and what to try.
	Findings        []string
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
	// Lead is a small table above the charts, and Command the run's command line.
	Lead    table
	Command string
}

// New works out the figures and lays out the charts.
func New(in *Input) *Report {
	r := &Report{Input: in}
	r.settings, r.base = settingsOf(in.Runs, in.Weak)
	r.Title, r.Findings, r.Notes, r.Warnings = r.title(), r.findings(), r.notes(), r.warnings()
	if len(in.studies()) > 1 {
		r.add(section{Heading: "The studies", Lead: r.studiesTable()}, in.Runs...)
	}
	if len(in.Runs) > 1 && len(r.settings) > 0 {
		r.add(section{Heading: "Scaling", charts: r.scalingCharts(), Table: r.summaryTable()}, in.Runs...)
		r.add(r.efficiencySection(), in.Runs...)
	}
	r.addRuns()
	if largest := r.largest(); len(largest.Rounds) > 0 && commandOf(largest) == "" {
		text := fmt.Sprintf("After %s on %s, the training error is %s%%.", plural.Count(len(largest.Rounds), "round"),
			plural.Count(largest.Examples, "example"), number(100*largest.Rounds[len(largest.Rounds)-1].TrainError))
		charts := []*chart{learningCurve(largest.Run)}
		if c := validationCurve(largest.Run); c != nil {
			charts = append(charts, c)
		}
		r.add(section{Heading: "Learning", Text: text, charts: charts}, largest)
	}
	return r
}

func (r *Report) title() string {
	title, of := "Strong scaling", ""
	if commands := groupBy(r.Runs, commandOf); len(commands) == 1 && commandOf(r.Runs[0]) != "" {
		of = " of " + commandOf(r.Runs[0])
	}
	switch {
	case len(r.Runs) == 1 && of == "":
		title = "Training run"
	case len(r.Runs) == 1:
		title = "Run"
	case r.Weak:
		title = "Weak scaling"
	}
	return title + of + simulatedMark(r.Runs...)
}

// commandOf is empty for train.
func commandOf(run record.File) string {
	if len(run.Stages) > 0 {
		return "cascade"
	}
	return run.Workload
}

// series groups the settings by study and platform.
func (r *Report) series() [][]*setting {
	return groupBy(r.settings, func(s *setting) [2]string { return [2]string{s.Study, s.Platform} })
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

// addRuns shows each study's settings with the most workers, and a few runs that are in no setting.
func (r *Report) addRuns() {
	const mostPartial = 4
	if len(r.Runs) == 1 {
		r.addRun("", "Efficiency and workers", r.Runs[0], 1)
		return
	}
	addMedian := func(prefix, heading string, s *setting) {
		r.addRun(prefix, heading+s.title(), s.typical(), s.scalabilityOf(s.typical().Run))
	}
	studies := groupBy(r.settings, func(s *setting) string { return s.Study })
	for i, settings := range studies {
		switch shown := widest(settings); {
		case len(studies) > 1:
			addMedian(fmt.Sprintf("study%d-", i+1), "Median run of ", shown[0])
		case len(shown) == 1:
			addMedian("", "Median run of ", shown[0])
		default:
			addMedian("fastest-", "Fastest with the most workers: ", shown[0])
			addMedian("slowest-", "Slowest with the most workers: ", shown[len(shown)-1])
		}
	}
	partial := slices.DeleteFunc(slices.Clone(r.Runs), func(run record.File) bool { return whole(run.Run) })
	for i, run := range partial[:min(len(partial), mostPartial)] {
		r.addRun(fmt.Sprintf("partial%d-", i+1), "A run that was resumed or lost workers", run, 1)
	}
}

func (r *Report) addRun(prefix, heading string, run record.File, scalability float64) {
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
		Heading: heading, Text: text, Lead: popTable(run.Run), Command: strings.Join(run.CommandLine, " "),
		charts: append([]*chart{costChart(prefix+"losses", run.Run, scalability)}, runCharts(prefix, run.Run)...),
		Table:  workersTable(run.Run), Fold: "Each worker's figures" + simulatedMark(run),
	}, run)
}

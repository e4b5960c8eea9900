package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

func (s *setting) title() string { return s.Name + " on " + plural.Count(s.Ranks, "rank") }

// label is the setting's name in a table.
func (s *setting) label() string {
	if s.Oversubscribed {
		return s.Name + " (oversubscribed)"
	}
	return s.Name
}

// notes say how to read the figures.
func (r *Report) notes() []string {
	notes := []string{masterNote(r.Runs)}
	if len(r.settings) > 1 {
		note := r.baseNote()
		if r.Weak {
			note += " As the examples grow with the workers, the ideal is a constant time: " +
				"efficiency is that time over a run's, and speed-up is efficiency times workers."
		}
		if threadsDiffer(r.settings) {
			note += " As the threads of a rank vary, speed-up and efficiency count cores: workers times threads."
		}
		notes = append(notes, note)
	}
	if len(r.Runs) > len(r.settings) && len(r.settings) > 0 {
		notes = append(notes, "Figures are medians over the repeats. Bars and brackets span the least and the most.")
	}
	for _, s := range slices.Backward(r.settings) {
		if advice := adviceOf(s.typical().Run); advice != "" && len(r.Runs) > 1 && !s.Oversubscribed {
			return append(notes, "Advice from "+s.title()+": "+advice)
		}
	}
	if i := slices.IndexFunc(r.Runs, func(run record.File) bool { return run.Worthwhile > 0 }); i >= 0 {
		notes = append(notes, "Advice: "+adviceOf(r.Runs[i].Run))
	}
	return notes
}

func (r *Report) baseNote() string {
	bases := slices.DeleteFunc(slices.Clone(r.settings), func(s *setting) bool { return s.base != s })
	sentences := each(bases, func(base *setting) string {
		whose := "Speed-ups"
		if base.Study != "" {
			whose = "Speed-ups in " + base.Study
		} else if len(bases) > 1 && base.Platform == "" {
			whose = "Real speed-ups"
		} else if len(bases) > 1 {
			whose = "Speed-ups on " + base.Platform
		}
		note := fmt.Sprintf("%s refer to %s (%s), the fastest setting of the least size.",
			whose, strings.TrimPrefix(base.title(), base.Study+": "), duration(base.Wall.Median))
		if base.size > 1 {
			note += fmt.Sprintf(" Its own speed-up is taken to be %d.", base.size)
		}
		return note
	})
	if slices.ContainsFunc(r.settings, func(s *setting) bool { return s.Platform != s.base.Platform }) {
		sentences = append(sentences, "Only a real run's time includes starting the program and MPI, "+
			"so judge simulated runs of a short job by the speed-up of their rounds.")
	}
	return strings.Join(sentences, " ")
}

func masterNote(runs []record.File) string {
	onlySchedules := slices.ContainsFunc(runs, func(run record.File) bool { return workersOf(run.Run) < run.Ranks })
	works := slices.ContainsFunc(runs, func(run record.File) bool { return run.MasterWorks && run.Ranks > 1 })
	switch {
	case onlySchedules && works:
		return "The master is counted as a worker only where it searches too: compare ranks and workers in the table."
	case onlySchedules:
		return "The master is not counted as a worker: " +
			"N workers take N + 1 ranks, unless a single rank does everything."
	}
	return "The master searches too, and is counted as a worker."
}

func adviceOf(run *record.Run) string {
	if run.Worthwhile <= 0 {
		return ""
	}
	advice := "this job is worth up to about " + plural.Count(run.Worthwhile, "worker")
	if run.Message > 0 {
		advice += fmt.Sprintf(", at %s of the master's time for a request", duration(run.Message))
	}
	return advice + ". That is a model's estimate, which leaves out the network's latency."
}

// warnings say where the figures could mislead.
func (r *Report) warnings() (warnings []string) {
	var overloaded, brief, resumed, interrupted, lostWorkers []string
	observe := func(name string, run *record.Run, isOverloaded bool) {
		if isOverloaded {
			overloaded = append(overloaded, name)
		}
		if round, bound := latencyBound(run); bound {
			brief = append(brief, fmt.Sprintf("%s (%s a round)", name, duration(round)))
		}
	}
	for _, s := range r.settings {
		observe(s.title(), s.typical().Run, s.Oversubscribed)
	}
	for _, run := range r.Runs {
		if !whole(run.Run) {
			observe(run.Path, run.Run, run.Oversubscribed())
		}
		if run.ResumedFrom > 0 {
			resumed = append(resumed, fmt.Sprintf("%s (after round %d)", run.Path, run.ResumedFrom))
		}
		if run.Interrupted() {
			interrupted = append(interrupted, fmt.Sprintf("%s (after round %d)", run.Path, len(run.Rounds)))
		}
		if len(run.Lost) > 0 {
			lostWorkers = append(lostWorkers, fmt.Sprintf("%s (%s)", run.Path, plural.Count(len(run.Lost), "rank")))
		}
	}
	warn := func(text string, cases []string) {
		if len(cases) > 0 {
			warnings = append(warnings, text+": "+some(cases, "; ")+".")
		}
	}
	platforms := slices.Sorted(slices.Values(each(r.Runs, func(run record.File) string { return platformOf(run.Run) })))
	warn("Simulated, with virtual ranks that ran in turn in one process, and a model of the network",
		slices.DeleteFunc(slices.Compact(platforms), func(name string) bool { return name == "" }))
	warn("Oversubscribed, with more searching threads than processors on a host, "+
		"so that the times say little about scaling", overloaded)
	warn("Rounds are so short that latency rules, and more workers will gain little", brief)
	warn("Resumed from a checkpoint, so timed only in part and left out of medians and speed-ups", resumed)
	warn("Interrupted, so left out of medians and speed-ups", interrupted)
	warn("Pooled as repeats, though their times may not be comparable", r.unlikeRepeats())
	warn("Speed-ups refer to runs whose times may not be comparable", r.unlikeBases())
	warn("Lost workers on the way, so left out of medians and speed-ups", lostWorkers)
	warn("Points of the study that are not done", r.Missing)
	if models := (record.Models{BySize: r.Weak}); len(r.studies()) > 1 && models.Add(r.Runs...) != nil {
		warnings = append(warnings, "The studies have different results, so they may not have done the same work.")
	}
	return warnings
}

// latencyBound reports whether the usual round is as short as a few messages, or is brief and
// goes largely to something other than the slowest worker's search.
func latencyBound(run *record.Run) (round float64, bound bool) {
	const fewMessages, brief, largely = 2e-3, 0.25, 1.0 / 3
	var seconds, idle []float64
	for i, r := range run.Rounds {
		if i <= run.ResumedFrom { // the first round that is run prepares the features
			continue
		}
		searching := 0.0
		for _, w := range run.Workers {
			if i < len(w.RoundCompute) {
				searching = max(searching, float64(w.RoundCompute[i]))
			}
		}
		if seconds = append(seconds, r.Seconds); searching > 0 && r.Seconds > 0 {
			idle = append(idle, 1-searching/r.Seconds)
		}
	}
	round = spreadOf(seconds).Median
	return round, run.Ranks > 1 && len(seconds) > 0 &&
		(round < fewMessages || round < brief && spreadOf(idle).Median > largely)
}

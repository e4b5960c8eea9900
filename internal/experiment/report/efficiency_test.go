package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
)

// timed is a run of one round, in which each worker computes for so many seconds.
func timed(setup, round float64, computing ...float64) record.File {
	run := madeUp(len(computing), 1, setup+round)
	run.Setup, run.Rounds[0].Seconds = setup, round
	for i, seconds := range computing {
		run.Workers[i].Compute, run.Workers[i].RoundCompute = seconds, nil
	}
	file, _ := run.Encode() // Reading derives the efficiencies. The figures are finite, so neither step fails.
	run.Run, _ = record.Decode(file)
	return run
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestEfficienciesOfAStudy(t *testing.T) {
	r := New(&Input{Runs: []record.File{timed(2, 8, 8), timed(1, 4, 3, 3, 2, 2)}})
	s := r.settings[1]
	got := []float64{s.LoadBalance.Median, s.Communication.Median, s.Scalability.Median, s.Global.Median}
	if !slices.EqualFunc(got, []float64{2.5 / 3, 0.75, 0.8, 0.5}, near) ||
		!near(s.KarpFlatt.Median, 1.0/3) || r.base.KarpFlatt != nil {
		t.Errorf("got %v and %v", got, s.KarpFlatt)
	}
	weak := New(&Input{Runs: []record.File{timed(0, 4, 4), timed(0, 5, 5, 5)}, Weak: true}).settings[1]
	if !near(weak.Scalability.Median, 0.8) || weak.KarpFlatt != nil {
		t.Errorf("weak scaling has %+v", weak.efficiencies)
	}
}

func TestLossesAddUpAndTheLargestIsNamed(t *testing.T) {
	inTurn, crowded, read, late := timed(1, 8, 4, 4), timed(1, 8, 5, 5, 6), timed(9, 2, 1, 2), timed(1, 9, 1, 1)
	inTurn.Workers[0].RoundCompute, inTurn.Workers[1].RoundCompute = []float32{4, 0}, []float32{0, 4}
	for i := range crowded.Workers {
		crowded.Workers[i].Host, crowded.Workers[i].Processors = "a", 1
	}
	read.SetupParts = record.SetupParts{Launch: 2, Reading: 7}
	late.SetupParts, late.Workers[0].Sending, late.Workers[1].Sending = record.SetupParts{Launch: 1}, 7, 7
	for want, runs := range map[string][]record.File{
		"is imbalance, at 22%":        {timed(1, 8, 4, 8)},
		"is imbalance, at 44%":        {inTurn},
		"is communication":            {timed(1, 8, 4, 5)},
		"is oversubscription":         {crowded},
		"is set-up, at 82%":           {timed(9, 2, 1, 2)},
		"largest part is reading":     {read},
		"largest part is sending":     {late},
		"is extra computation, at 33": {timed(1, 10, 10), timed(1, 8, 8, 8)},
		"which is little":             {timed(1, 100, 99, 100)},
	} {
		r, run := New(&Input{Runs: runs}), runs[len(runs)-1]
		sum := 0.0
		for _, c := range costsOf(run.Run, 0.5) {
			sum += c.seconds
		}
		if len(r.Findings) != 1 || !strings.Contains(r.Findings[0], want) || !near(sum, run.Wall) {
			t.Errorf("got %q and %g s of %g, want %q", r.Findings, sum, run.Wall, want)
		}
	}
}

func TestStudiesAreNeverPooled(t *testing.T) {
	in := &Input{Runs: []record.File{madeUp(1, 1, 8), madeUp(2, 1, 4), madeUp(1, 1, 3), madeUp(2, 1, 2)}}
	for i, study := range []string{"x/old", "x/old", "x/new", "x/new"} {
		in.Runs[i].Study, in.Runs[i].ModelHash = study, study
	}
	in.nameStudies()
	r := New(in)
	speedups := each(r.settings, func(s *setting) string { return s.Name + " " + number(s.Speedup.Median) })
	want := []string{"new: auto 1.00", "old: auto 1.00", "new: auto 1.50", "old: auto 2.00"}
	if !slices.Equal(speedups, want) || len(r.Findings) != 2 ||
		!strings.Contains(strings.Join(r.Warnings, ""), "different results") {
		t.Errorf("got %q, %q and %q", speedups, r.Findings, r.Warnings)
	}
}

func TestThreadsAndRanksAHostAreAxes(t *testing.T) {
	threaded, packed := madeUp(3, 0, 2), madeUp(3, 0, 5)
	runs := []record.File{madeUp(1, 0, 12), madeUp(3, 0, 4), threaded, packed}
	for _, run := range runs {
		run.RanksPerHost = 1
	}
	threaded.Threads, packed.RanksPerHost = 4, 2
	r := New(&Input{Runs: runs})
	charts := each(r.scalingCharts(), func(c *chart) string { return c.name })
	if last := r.settings[len(r.settings)-1]; len(r.settings) != 4 || last.Efficiency.Median != 0.5 ||
		!slices.Contains(charts, "threads") || !slices.Contains(charts, "ranks-per-host") {
		t.Errorf("got %q and %q", r.summaryTable(), charts)
	}
}

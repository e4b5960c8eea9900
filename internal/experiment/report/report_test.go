package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/sched/farm"
)

// madeUp is a run whose workers, each on a host of its own, search for nine tenths of every round.
func madeUp(workers, rounds int, wall float64) record.File {
	run := &record.Run{
		Format: 1, Wall: wall, Setup: wall / 5, Ranks: workers + 1, Threads: 1, Policy: "auto", Examples: 100,
	}
	var searching []float32
	for range rounds {
		seconds := 0.8 * wall / float64(rounds)
		run.Rounds = append(run.Rounds, record.Round{Seconds: seconds, Error: 0.3})
		searching = append(searching, float32(0.9*seconds))
	}
	for rank := 1; rank <= workers; rank++ {
		run.Workers = append(run.Workers, farm.Worker{Rank: rank, Host: fmt.Sprint(rank),
			Threads: 1, Processors: 2, Compute: wall / 2, RoundCompute: searching})
	}
	return record.File{Run: run, Path: "run.json"}
}

// render returns the files by name, once it has seen that every chart is sound.
func render(t *testing.T, runs ...record.File) map[string]string {
	t.Helper()
	files, err := New(&Input{Runs: runs}).Files("out")
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]string{}
	for _, file := range files {
		byName[filepath.Base(file.Path)] = string(file.Content)
		if filepath.Ext(file.Path) != ".svg" {
			continue
		}
		if err := xml.Unmarshal(file.Content, new(struct{})); err != nil ||
			bytes.Contains(file.Content, []byte("NaN")) || bytes.Contains(file.Content, []byte("Inf")) {
			t.Errorf("%s is not sound: %v", file.Path, err)
		}
	}
	return byName
}

func TestSpeedupComesFromMediansOfWholeRuns(t *testing.T) {
	resumed, lostWorker := madeUp(4, 5, 0.1), madeUp(3, 5, 99)
	resumed.ResumedFrom, lostWorker.Lost, lostWorker.Ranks = 3, []int{4}, 5
	for _, c := range []struct {
		in                  Input
		speedup, efficiency spread
	}{
		{Input{Runs: []record.File{madeUp(4, 5, 4), madeUp(1, 5, 10),
			madeUp(4, 5, 24), resumed, lostWorker, madeUp(1, 5, 14), madeUp(4, 5, 3)}},
			spread{3, 0.5, 4}, spread{0.75, 0.125, 1}},
		{Input{Runs: []record.File{madeUp(2, 5, 6), madeUp(8, 5, 2)}}, spread{6, 6, 6}, spread{0.75, 0.75, 0.75}},
		{Input{Runs: []record.File{madeUp(2, 5, 6), madeUp(8, 5, 12)}, Weak: true},
			spread{4, 4, 4}, spread{0.5, 0.5, 0.5}},
	} {
		r := New(&c.in)
		if len(r.settings) != 2 || r.settings[1].Speedup != c.speedup ||
			r.settings[1].Efficiency != c.efficiency || r.base.Efficiency.Median != 1 {
			t.Errorf("got %v, want %v and %v", r.summaryTable(), c.speedup, c.efficiency)
		}
	}
}

func TestRemarksAppearOnlyWhenTheyApply(t *testing.T) {
	remarks := func(run record.File) string {
		r := New(&Input{Runs: []record.File{run}})
		return strings.Join(slices.Concat(r.Notes, r.Warnings), "\n")
	}
	for _, c := range []struct {
		want   string
		change func(*record.Run)
	}{
		{"Oversubscribed", func(r *record.Run) { r.Workers[0].Host, r.Workers[1].Host = "3", "3" }},
		{"latency rules", func(r *record.Run) { *r = *madeUp(3, 10, 0.01).Run }},
		{"latency rules", func(r *record.Run) { r.Rounds = madeUp(3, 10, 2).Rounds }},
		{"about 40 workers, at 20.0 µs", func(r *record.Run) { r.Worthwhile, r.Message = 40, 2e-5 }},
		{"is counted as a worker", func(r *record.Run) { r.Ranks, r.MasterWorks = 3, true }},
		{"after round 2", func(r *record.Run) { r.ResumedFrom = 2 }},
		{"Lost workers", func(r *record.Run) { r.Lost = []int{4} }},
	} {
		run := madeUp(3, 10, 1)
		before := remarks(run)
		if c.change(run.Run); strings.Contains(before, c.want) || !strings.Contains(remarks(run), c.want) {
			t.Errorf("%q: before the change\n%s\nand after it\n%s", c.want, before, remarks(run))
		}
	}
}

func TestAnySizeMakesASmallPage(t *testing.T) {
	replayed := madeUp(2, 3, 1)
	replayed.ResumedFrom, replayed.Rounds = 3, make([]record.Round, 3)
	for _, runs := range [][]record.File{
		{madeUp(1, 0, 1), madeUp(2, 0, 1)}, {madeUp(1, 1, 1)}, {replayed},
		{madeUp(1, 10_000, 9000), madeUp(3000, 10_000, 9)},
	} {
		files := render(t, runs...)
		if size := len(files["index.html"]); size > 2<<20 || files["workers.svg"] == "" {
			t.Errorf("%d bytes, and %d files", size, len(files))
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = "=<script>&\"'\x01\xff😀节"
	a, b := madeUp(1, 0, 2), madeUp(2, 0, 1)
	b.Policy, b.Workers[0].Host, b.Path = hostile, hostile, hostile
	files := render(t, a, b)
	for name, text := range files {
		if ext := filepath.Ext(name); (ext == ".html" || ext == ".svg") && strings.Contains(text, "<script") ||
			ext == ".csv" && (strings.Contains(text, `"=`) || strings.Contains(text, ",=")) {
			t.Errorf("%s holds live text", name)
		}
	}
	for name, want := range map[string]string{
		"index.html": "<td>=&lt;script&gt;", "time.svg": "=&lt;script&gt;", "workers.csv": `,"'=<script>`,
	} {
		if !strings.Contains(files[name], want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
}

func TestWeakScalingMustGrow(t *testing.T) {
	in := Input{Runs: []record.File{madeUp(1, 1, 1), madeUp(2, 1, 1)}, Weak: true}
	if in.checkGrowth() == nil {
		t.Error("equal sizes passed as weak scaling")
	}
	in.Runs[1].Examples *= 2
	if err := in.checkGrowth(); err != nil {
		t.Error(err)
	}
}

package report

import (
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
)

func TestRunsUnderOtherConditionsAreWarnedOf(t *testing.T) {
	for want, change := range map[string]func(*record.Run){
		"hosts (1 / other)":     func(r *record.Run) { r.Workers[0].Host = "other" },
		"processors (a / b)":    func(r *record.Run) { r.Processor = "b" },
		"MPI libraries (a / b)": func(r *record.Run) { r.MPI = "b" },
	} {
		for ranks, start := range map[int]string{2: "Pooled as repeats", 3: "Speed-ups refer to"} {
			runs := []record.File{madeUp(1, 3, 10), madeUp(1, 3, 11)}
			for _, run := range runs {
				run.Processor, run.MPI = "a", "a"
			}
			runs[1].Ranks = ranks
			if warnings := New(&Input{Runs: runs}).Warnings; len(warnings) > 0 {
				t.Errorf("runs that are alike give %q", warnings)
			}
			change(runs[1].Run)
			warnings := strings.Join(New(&Input{Runs: runs}).Warnings, "\n")
			if !strings.HasPrefix(warnings, start) || !strings.Contains(warnings, want) {
				t.Errorf("got %q, want %q and %q", warnings, start, want)
			}
		}
	}
}

func TestOtherJSONIsCalledNoRecord(t *testing.T) {
	for _, text := range []string{`[1]`, `{"colour": 1}`, `{"format": 1, "workers": 2}`, `{"wall_s": 1, "rounds": 2}`} {
		if _, err := record.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), "not a run record") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

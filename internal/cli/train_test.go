package cli

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/experiment/record"
)

// No stump tells class a from the rest, so the first search gives no vote.
func TestTheRecordOfAClassThatStopsEarly(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("t.csv", []byte("x,y\n0,a\n0,a\n1,a\n1,a\n0,b\n0,b\n1,c\n1,c\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	status, _, stderr := gridboost("train --data t.csv --target y --rounds 1 --report run.json")
	if status != statusDone {
		t.Fatal(stderr)
	}
	run, err := record.Read("run.json")
	if err != nil {
		t.Fatal(err)
	}
	if len(run.Rounds) != 2 || slices.ContainsFunc(run.Rounds, func(r record.Round) bool {
		return r.Seconds <= 0 || math.Abs(r.Error-0.25) > 1e-6
	}) {
		t.Errorf("got %+v, want a timed round with error 0.25 for each of b and c", run.Rounds)
	}
}

func TestTrainWarnsAsSelectDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		"x,paid,y\n1,0,a\n2,1,b\n3,0,a\n":               `warning: column "paid" separates the classes perfectly`,
		"p,q,y\n0,0,a\n0,1,b\n1,0,b\n1,1,a\n":           "does better than chance",
		"n,y\n1,a\n2,a\n3,b\n4,a\n5,b\n6,b\n7,a\n8,b\n": `warning: column "n" looks like an id`,
	} {
		if err := os.WriteFile("t.csv", []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, command := range []string{"train", "select --cv 0"} {
			status, _, stderr := gridboost(command + " --data t.csv --target y --rounds 3")
			if status != statusDone || !strings.Contains(stderr, want) {
				t.Errorf("%s on %q says %q, want %q", command, content, stderr, want)
			}
		}
	}
}

func TestAPDFWithoutATemporaryFolderIsRefusedAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", "gone")
	status, _, stderr := gridboost("select --data t.csv --target y --plot p.pdf")
	if status == statusDone || !strings.Contains(stderr, "TMPDIR") {
		t.Errorf("got status %d and %q", status, stderr)
	}
}

func TestTerminalLineShowsTimeLeft(t *testing.T) {
	for _, c := range []struct {
		settings boost.Settings
		want     string
	}{
		{boost.Settings{Rounds: 33}, "round 3/33: error 0.2500, training error 8.00%, about 1m0s left"},
		{boost.Settings{Rounds: 3}, "round 3/3: error 0.2500, training error 8.00%"},
		// The error halves every round, so 1% is three rounds away.
		{boost.Settings{Rounds: 100, TargetError: new(0.01)},
			"round 3: error 0.2500, training error 8.00%, about 6s left"},
	} {
		var out strings.Builder
		p := &progress{statusLine: &statusLine{log: &out, terminal: true}, settings: c.settings}
		for i, seconds := range []float64{50, 2, 2} { // the first round must not set the pace
			out.Reset()
			p.shown = time.Time{}
			p.round(i+1, boost.Vote{Error: 0.25, TrainError: math.Ldexp(0.32, -i)}, seconds)
		}
		if want := "\r" + c.want + "\x1b[K"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

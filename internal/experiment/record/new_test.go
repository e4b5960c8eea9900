package record

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gridboost/gridboost/sched/farm"
)

func TestNewDerivesEfficienciesAndPlacement(t *testing.T) {
	began := time.Now()
	r := New(&farm.Record{
		Began: began.Add(time.Second), Setup: 10, Rounds: []float64{5, 3}, Master: farm.Worker{Host: "a"},
		Workers: []farm.Worker{{Rank: 1, Host: "a", Compute: 2}, {Rank: 2, Host: "b", Compute: 4}},
	}, farm.Config{}, 3, began)
	if want := (POP{Parallel: 0.375, LoadBalance: 0.75, Communication: 0.5}); r.POP != want || r.RanksPerHost != 2 {
		t.Errorf("got %+v and %d ranks a host", r.POP, r.RanksPerHost)
	}
}

func TestCommandLineHoldsNoSecretOfAURL(t *testing.T) {
	defer func(arguments []string) { os.Args = arguments }(os.Args)
	os.Args = []string{"a@b?", "https://me:secret@h/x", "--data=https://h/x?secret", "get ftp://h/x,ftp://me:secret@h/y"}
	want := []string{"a@b?", "https://h/x", "--data=https://h/x", "get ftp://h/y"}
	if got := commandLine(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

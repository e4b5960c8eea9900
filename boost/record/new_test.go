package record

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

func TestNewDerivesEfficienciesAndPlacement(t *testing.T) {
	began := time.Now()
	r := New(&farm.Record{
		Began: began.Add(time.Second), Setup: 10, Rounds: []float64{5, 3}, Master: farm.Worker{Host: "a", CPUs: "0"},
		SetupParts: farm.SetupParts{Joining: 4, Reading: 3, Sending: 2, Preparing: 1},
		Workers: []farm.Worker{
			{Rank: 1, Host: "a", Compute: 2, CPUs: "1-3", Processor: "old"},
			{Rank: 2, Host: "b", Compute: 4, CPUs: "4", Processor: "new"},
		},
	}, farm.Config{}, local.New(3)[0], began, [32]byte{})
	if r.SetupParts != (SetupParts{5, 3, 2, 1}) || r.Processor != "old; new" || r.Binding != "by rank on 0; 1-3" {
		t.Errorf("got %+v, %q and %q", r.SetupParts, r.Processor, r.Binding)
	}
	if want := (POP{Parallel: 0.375, LoadBalance: 0.75, Communication: 0.5}); r.POP != want || r.RanksPerHost != 2 {
		t.Errorf("got %+v and %d ranks a host", r.POP, r.RanksPerHost)
	}
}

func TestCommandLineHoldsNoSecretOfAURL(t *testing.T) {
	defer func(arguments []string) { os.Args = arguments }(os.Args)
	os.Args = []string{
		"a@b?", "https://me:secret@h/x", "--data=https://h/x?secret", "get ftp://h/x,ftp://me:secret@h/y",
	}
	want := []string{"a@b?", "https://h/x", "--data=https://h/x", "get ftp://h/y"}
	if got := commandLine(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

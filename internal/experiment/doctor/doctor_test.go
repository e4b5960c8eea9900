package doctor

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

const timeout = time.Second

func factsOf(hostName string, cpus ...int) Facts {
	return Facts{Host: hostName, CPUs: cpus, Cores: len(cpus), HostCores: 8, MPI: "MPI 1", Build: "aaaa"}
}

// The ranks are so far apart that the last waits many timeouts for its turn.
func TestSurveyOutlastsSilentAndDistantRanks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const neverSpeaks, fallsSilent, oneWay = 1, 3, 200 * time.Millisecond
		world := local.New(6)
		var answering sync.WaitGroup
		for rank := 2; rank < len(world); rank++ {
			world[0].SetDelay(rank, oneWay)
			world[rank].SetDelay(0, oneWay)
			answering.Go(func() {
				if err := Answer(world[rank], factsOf("b", rank), timeout); err != nil && rank != fallsSilent {
					t.Error(err)
				}
			})
		}
		time.AfterFunc(timeout/2, world[fallsSilent].Kill)
		ranks, err := Survey(world[0], factsOf("a", 0), timeout, false)
		answering.Wait()
		if err != nil {
			t.Fatal(err)
		}
		for _, rank := range ranks[1:] {
			silent := rank.Rank == neverSpeaks || rank.Rank == fallsSilent
			if rank.Silent != silent || !silent && *rank.RoundTrip != (RoundTrip{0.4, 0.4}) {
				t.Errorf("got %+v with %+v", rank, rank.RoundTrip)
			}
		}
		report, err := Diagnose(ranks, "", nil)
		if err != nil || report.SameBuild || !strings.Contains(report.Err().Error(), "no answer from ranks 1,3 on b:") {
			t.Errorf("got %+v, %v", report, err)
		}
	})
}

func TestAnswerGivesUpOnRankZero(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := Answer(local.New(2)[1], factsOf("b", 0), timeout)
		if err == nil || err.Error() != "rank 1 on b has heard nothing from rank 0 for 2s" {
			t.Errorf("got %v", err)
		}
	})
}

func TestDiagnose(t *testing.T) {
	a, b := factsOf("a", 0, 1), factsOf("b", 0, 1)
	changed := func(change func(*Facts)) []Facts {
		other := b
		change(&other)
		return []Facts{a, a, other}
	}
	for name, c := range map[string]struct {
		facts            []Facts
		warning, problem string
	}{
		"healthy":       {facts: []Facts{a, a, b, b}},
		"one-core host": {facts: []Facts{{Host: "a", CPUs: []int{0}, Cores: 1, HostCores: 1, Build: "aaaa"}}},
		"bound": {facts: []Facts{factsOf("a", 0), factsOf("a", 1), b},
			warning: "bound to one core: ranks 0-1 on a."},
		"two threads":    {facts: changed(func(f *Facts) { f.Cores = 1 }), warning: "bound to one core: rank 2 on b."},
		"oversubscribed": {facts: []Facts{a, b, a, a, factsOf("a", 2, 3)}, warning: "sharing cores: ranks 0,2-3 on a."},
		"nested masks": {facts: []Facts{a, a, factsOf("a", 0, 1, 2), factsOf("a", 1, 2)},
			warning: "sharing cores: ranks 0-3 on a."},
		"other library": {facts: changed(func(f *Facts) { f.MPI = "MPI 2" }), warning: "MPI 2 for rank 2 on b"},
		"other build": {facts: changed(func(f *Facts) { f.Build = "bbbb" }),
			problem: "aaaa is on ranks 0-1 on a; bbbb is on rank 2 on b"},
		"unreadable": {facts: changed(func(f *Facts) { f.Build, f.BuildError = "", "denied" }),
			problem: "rank 2 on b is unknown: denied"},
	} {
		var ranks []Rank
		for rank, facts := range c.facts {
			ranks = append(ranks, Rank{Rank: rank, Facts: facts})
		}
		report, err := Diagnose(ranks, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		if !says(report.Warnings, c.warning) || !says(report.Problems, c.problem) ||
			report.SameBuild != (c.problem == "") {
			t.Errorf("%s: got %q and %q, same build %v", name, report.Warnings, report.Problems, report.SameBuild)
		}
	}
}

// says reports whether there is just one line, which has that part, or no line if the part is empty.
func says(lines []string, part string) bool {
	if part == "" {
		return len(lines) == 0
	}
	return len(lines) == 1 && strings.Contains(lines[0], part)
}

func TestSitesFollowHostNamesAndFlags(t *testing.T) {
	ranks := []Rank{{Facts: factsOf("a.north", 0)},
		{Rank: 1, Facts: factsOf("b.north", 0)}, {Rank: 2, Facts: factsOf("gpu7", 0)}}
	report, err := Diagnose(ranks, "", []farm.Site{{Name: "lab", Members: []string{"b"}}})
	if err != nil || strings.Join(report.Sites, " ") != "north lab gpu" {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := Diagnose(ranks, "", []farm.Site{{Name: "lab", Members: []string{"c"}}}); err == nil {
		t.Error("a site without members was accepted")
	}
}

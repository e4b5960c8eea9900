package protocol_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/sched/internal/protocol"
)

var auto = protocol.Config{Topology: protocol.Auto}

func TestLevelsFollowWorkersHostsAndSites(t *testing.T) {
	for _, test := range []struct{ sites, hosts, ranks, levels, children int }{
		{1, 1, 9, 1, 8}, {1, 1, 10, 2, 8}, {1, 257, 1, 3, 8}, {1, 4097, 1, 4, 8}, {1, 4, 64, 4, 8}, {1, 64, 64, 7, 8},
		{3, 5, 8, 4, 8}, {20, 1, 2, 2, 20}, {1000, 1, 1, 4, 32},
	} {
		var ranks []protocol.Rank
		for i := range test.sites * test.hosts * test.ranks {
			host := i % (test.sites * test.hosts) // Launchers may place ranks round-robin.
			ranks = append(ranks, protocol.Rank{Site: fmt.Sprint(host % test.sites), Host: fmt.Sprint(host), Weight: 1})
		}
		layout, err := protocol.NewLayout(auto, ranks)
		if err != nil {
			t.Fatal(err)
		}
		levels, children, linksOut := 0, 0, map[string]int{}
		for rank, own := range ranks {
			p := layout.Position(rank)
			if levels, children = max(levels, len(p.Ancestors)), max(children, len(p.Children)); rank == 0 {
				continue
			}
			if master := ranks[p.Ancestors[0]]; master.Host != own.Host {
				if linksOut["host "+own.Host]++; master.Site != own.Site {
					linksOut["site "+own.Site]++
				}
			}
		}
		if levels > test.levels || children > test.children || layout.Position(0).Workers != len(ranks) {
			t.Errorf("%+v: %d levels, and up to %d children", test, levels, children)
		}
		for place, links := range linksOut {
			if links > 1 {
				t.Errorf("%+v: %s has %d links to masters elsewhere", test, place, links)
			}
		}
	}
}

func TestBoundsStayWithinTheirSite(t *testing.T) {
	sites := "m" + strings.Repeat("a", 20) + strings.Repeat("b", 20)
	const round = 3
	c := steadyCluster(t, auto, sites, 4000, round+1)
	var crossings []protocol.Kind
	c.onSend = func(from, to int, m protocol.Message) {
		if m.Round == round && sites[from] != sites[to] {
			crossings = append(crossings, m.Kind)
		}
	}
	c.finish(t)
	want := []protocol.Kind{protocol.Request, protocol.Request, protocol.Verdict, protocol.Verdict}
	if !slices.Equal(crossings, want) || c.bounded == 0 {
		t.Errorf("the slow links carried %v, and %d chunks had a bound", crossings, c.bounded)
	}
}

func TestNestedMastersSplitItemsBySpeed(t *testing.T) {
	const workers, items = 60, 60_000
	c := steadyCluster(t, auto, strings.Repeat("a", 1+workers), items, 1)
	speed := 0.0
	for _, r := range c.ranks[1:] {
		if r.number <= workers/3 {
			r.perItem = 3
		}
		speed += 1 / r.perItem
	}
	c.finish(t)
	for _, r := range c.ranks[1:] {
		if share := items / r.perItem / speed; math.Abs(float64(r.node.Held())/share-1) > 0.15 {
			t.Errorf("rank %d holds %d items, and its share is %.0f", r.number, r.node.Held(), share)
		}
	}
}

func TestSlowWorkersAreDealtFewerItemsForTheirOverhead(t *testing.T) {
	const workers, items, overhead = 60, 60_000, 300
	c := steadyCluster(t, auto, strings.Repeat("a", 1+workers), items, 1)
	c.plans[0].Overhead = overhead
	speed := 0.0
	for _, r := range c.ranks[1:] {
		if r.number <= workers/3 {
			r.perItem = 3
		}
		speed += 1 / r.perItem
	}
	c.finish(t)
	balanced := (items + workers*overhead) / speed
	for _, r := range c.ranks[1:] {
		if seconds := float64(r.node.Held()+overhead) * r.perItem; math.Abs(seconds/balanced-1) > 0.15 {
			t.Errorf("rank %d would take %.0f, and a balanced round %.0f", r.number, seconds, balanced)
		}
	}
}

func TestWorkersBeyondTheGrainAreIdle(t *testing.T) {
	const workers, items, grain = 100, 320, 16
	c := steadyCluster(t, auto, strings.Repeat("a", 1+workers), items, 4)
	for i := range c.plans {
		c.plans[i].Grain = grain
	}
	c.finish(t)
	idle := 0
	for _, r := range c.ranks[1:] {
		if held := r.node.Held(); held == 0 {
			idle++
		} else if held < grain {
			t.Errorf("rank %d holds only %d items", r.number, held)
		}
	}
	if counted := c.ranks[0].node.Pool().Idle; idle != workers-items/grain || counted != idle {
		t.Errorf("%d workers are idle, and rank 0 counts %d", idle, counted)
	}
}

func TestAWorkerSendsOneResultForAllItsChunks(t *testing.T) {
	for _, workers := range []int{3, 30} {
		c := steadyCluster(t, auto, strings.Repeat("a", 1+workers), 10_000, 1)
		c.plans[0].Keep = false
		chunks, results := 0, map[int]int{}
		c.onSend = func(from, _ int, m protocol.Message) {
			if m.Kind == protocol.Request {
				chunks++
				results[from] += min(1, len(m.Result))
			}
		}
		c.finish(t)
		for rank, count := range results {
			if count != 1 || chunks < 3*workers {
				t.Errorf("rank %d of %d sent %d results, and all had %d chunks", rank, workers, count, chunks)
			}
		}
	}
}

func TestOneWronglyTimedSampleDoesNotDrawAllItems(t *testing.T) {
	const workers, items = 60, 60_000
	c := steadyCluster(t, auto, strings.Repeat("a", 1+workers), items, 1)
	c.ranks[workers].perItem = 1e-6
	if c.finish(t); c.ranks[workers].node.Held() > 5*items/workers {
		t.Errorf("one of %d workers holds %d of %d items", workers, c.ranks[workers].node.Held(), items)
	}
}

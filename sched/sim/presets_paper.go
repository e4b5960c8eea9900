package sim

import (
	"fmt"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// These are the experiments of Galtier, Genaud and Vialle (2009), with their figures for P2P-MPI.

var (
	static = sched.Config{Policy: "static"}
	auto   = sched.Config{Policy: "auto"}
)

// adaptive cuts each worker's share of the reference workload into so many chunks.
func adaptive(workers, parts int) sched.Config {
	return sched.Config{Policy: "adaptive", Chunk: ReferenceWorkload().Items / workers / parts}
}

func (t *Table) beginPaper(title string, assumptions ...string) {
	t.Title, t.Columns = title, []string{"Case", "Seconds", "Speed-up", "Imbalance"}
	t.Assumptions = append([]string{
		ReferenceWorkload().describe() + "; the paper gives only the items and the total of 11,598 s",
		ReferencePlatform(1).describe() + "; the real cluster was noisy, so compare effects, not speed-ups",
	}, assumptions...)
}

func (t *Table) addPaper(name, published string, s Scenario) {
	s.Workload = ReferenceWorkload()
	r := t.run(s)
	t.add(name+", "+describe(s.Sched), published, r.Seconds, r.Speedup, r.Imbalance)
}

func paperChunks(t *Table) {
	t.beginPaper("Chunk sizes on one cluster (2009 paper)", "equal workers, and items of equal cost")
	for _, size := range []struct{ workers, static, best int }{{64, 56, 60}, {128, 86, 104}, {256, 168, 207}} {
		add := func(c sched.Config, published string) {
			t.addPaper(fmt.Sprint(size.workers, " workers"), published, Scenario{Platform: ReferencePlatform(size.workers), Sched: c})
		}
		add(static, fmt.Sprint("speed-up ", size.static))
		add(adaptive(size.workers, 1), "")
		if size.workers == 64 {
			add(sched.Config{Policy: "adaptive", Chunk: 2072}, "51% longer than 2105")
		}
		add(adaptive(size.workers, 4), "")
		add(adaptive(size.workers, 16), "")
		add(adaptive(size.workers, 128), fmt.Sprint("speed-up ", size.best, " at the best chunk size"))
		add(auto, "")
	}
}

func paperLoaded(t *Table) {
	const workers = 64
	t.beginPaper("Half the workers under extra load (2009 paper)", "64 workers, of which 32 run at half speed throughout")
	p := ReferencePlatform(workers)
	p.Groups = []Group{{Workers: workers / 2}, {Workers: workers / 2, Speed: 0.5}}
	t.addPaper("N/P", "", Scenario{Platform: p, Sched: static})
	for parts := 1; parts <= 512; parts *= 2 {
		published := ""
		if parts >= 4 && parts <= 128 {
			published = "balanced"
		}
		t.addPaper(fmt.Sprintf("1/%d of N/P", parts), published, Scenario{Platform: p, Sched: adaptive(workers, parts)})
	}
	t.addPaper("no chunk size", "", Scenario{Platform: p, Sched: auto})
}

func paperSites(t *Table) {
	t.beginPaper("Three sites of 40 workers, and the master at a fourth (2009 paper)",
		"round trips to the master of 10.5, 12.5 and 17 ms as published, and of 17 ms between the workers' sites",
		"equal workers at all sites; the one site has the master with it; chunks of 1/16 of N/P")
	sites := ReferencePlatform(0)
	sites.Groups, sites.MasterSite, sites.SiteLatency = nil, "master", 17e-3/2
	for i, roundTrip := range []float64{10.5e-3, 12.5e-3, 17e-3} {
		name := fmt.Sprint("site", i+1)
		sites.Groups = append(sites.Groups, Group{Site: name, Workers: 40})
		sites.Links = append(sites.Links, Link{"master", name, roundTrip / 2})
	}
	t.addPaper("one site", "imbalance 1.11", Scenario{Platform: ReferencePlatform(40), Sched: adaptive(40, 16)})
	t.addPaper("three sites", "2.5 times as fast, imbalance 1.28", Scenario{Platform: sites, Sched: adaptive(120, 16)})
	for _, topology := range topologies {
		t.addPaper("three sites, "+string(topology), "", Scenario{Platform: sites, Sched: auto, Topology: topology})
	}
	t.Columns = append(t.Columns, "Over one site")
	for i, row := range t.Rows {
		t.Rows[i].Values = append(row.Values, t.Rows[0].Values[0]/row.Values[0])
	}
}

var topologies = []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space}

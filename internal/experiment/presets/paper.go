package presets

import (
	"fmt"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// These are the experiments of Galtier, Genaud and Vialle (2009), with their figures for P2P-MPI.

var (
	static = sched.Config{Policy: "static"}
	auto   = sched.Config{Policy: "auto"}
)

// adaptive cuts each worker's share of the reference workload into so many chunks.
func adaptive(workers, parts int) sched.Config {
	return sched.Config{Policy: "adaptive", Chunk: sim.ReferenceWorkload().Items / workers / parts}
}

func (t *Table) beginPaper(title string, assumptions ...string) {
	t.Title, t.Columns = title, []string{"Case", "Seconds", "Speed-up", "Imbalance"}
	t.Assumptions = append([]string{
		describeWorkload(sim.ReferenceWorkload()) + "; the paper gives only the items and the total of 11,598 s",
		describePlatform(sim.ReferencePlatform(1)) + "; the real cluster was noisy, so compare effects, not speed-ups",
	}, assumptions...)
}

func (t *Table) addPaper(name, published string, s sim.Scenario) {
	s.Workload = sim.ReferenceWorkload()
	r := t.run(s)
	t.add(name+", "+describe(s.Sched), published, r.Seconds, r.Speedup, r.Imbalance)
}

func paperChunks(t *Table) {
	t.beginPaper("Chunk sizes on one cluster (2009 paper)", "equal workers, and items of equal cost")
	for _, size := range []struct{ workers, static, best int }{{64, 56, 60}, {128, 86, 104}, {256, 168, 207}} {
		add := func(c sched.Config, published string) {
			t.addPaper(fmt.Sprint(size.workers, " workers"), published,
				sim.Scenario{Platform: sim.ReferencePlatform(size.workers), Sched: c})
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
	t.beginPaper("Half the workers under extra load (2009 paper)",
		"64 workers, of which 32 run at half speed throughout")
	p := sim.ReferencePlatform(workers)
	p.Groups = []sim.Group{{Workers: workers / 2}, {Workers: workers / 2, Speed: 0.5}}
	t.addPaper("N/P", "", sim.Scenario{Platform: p, Sched: static})
	for parts := 1; parts <= 512; parts *= 2 {
		published := ""
		if parts >= 4 && parts <= 128 {
			published = "balanced"
		}
		t.addPaper(fmt.Sprintf("1/%d of N/P", parts), published,
			sim.Scenario{Platform: p, Sched: adaptive(workers, parts)})
	}
	t.addPaper("no chunk size", "", sim.Scenario{Platform: p, Sched: auto})
}

func paperSites(t *Table) {
	t.beginPaper("Three sites of 40 workers, and the master at a fourth (2009 paper)",
		"round trips to the master of 10.5, 12.5 and 17 ms as published, and of 17 ms between the workers' sites",
		"equal workers at all sites; the one site has the master with it; chunks of 1/16 of N/P")
	sites := sim.ReferencePlatform(0)
	sites.Groups, sites.MasterSite, sites.SiteLatency = nil, "master", 17e-3/2
	for i, roundTrip := range []float64{10.5e-3, 12.5e-3, 17e-3} {
		name := fmt.Sprint("site", i+1)
		sites.Groups = append(sites.Groups, sim.Group{Site: name, Workers: 40})
		sites.Links = append(sites.Links, sim.Link{From: "master", To: name, Latency: roundTrip / 2})
	}
	t.addPaper("one site", "imbalance 1.11", sim.Scenario{Platform: sim.ReferencePlatform(40), Sched: adaptive(40, 16)})
	t.addPaper("three sites", "2.5 times as fast, imbalance 1.28",
		sim.Scenario{Platform: sites, Sched: adaptive(120, 16)})
	for _, topology := range topologies {
		t.addPaper("three sites, "+string(topology), "", sim.Scenario{Platform: sites, Sched: auto, Topology: topology})
	}
	t.Columns = append(t.Columns, "Over one site")
	for i, row := range t.Rows {
		t.Rows[i].Values = append(row.Values, t.Rows[0].Values[0]/row.Values[0])
	}
}

var topologies = []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space}

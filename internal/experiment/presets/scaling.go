package presets

import (
	"fmt"
	"math"

	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// ownKernel is the pruning kernel on one thread, for 8,500 images of 24×24.
var ownKernel = sim.Workload{Items: 134_736, Rounds: 100, Round: 0.08, Prepare: 1.92}

const mostScaled = 1024

// Limits finds where each topology stops scaling. Of the platform it takes only the network within a site.
func Limits(p sim.Platform, w sim.Workload) (*Table, error) {
	t := new(Table)
	t.limits(p, w, mostScaled)
	return t, t.err
}

func (t *Table) limits(p sim.Platform, w sim.Workload, most int) {
	p = sim.Platform{Latency: p.Latency, Message: p.Message, Bandwidth: p.Bandwidth}
	w.RoundCosts = nil // they would only keep the rounds from becoming steady
	t.Title = "Where each topology stops scaling: speed-up under auto, and the last round's time"
	t.Assumptions = []string{
		describeWorkload(w), "equal workers on one cluster; " + describePlatform(p),
		"tree has √P sub-masters; a round's cost divides evenly, though many workers prune a little less than one",
	}
	t.Columns = []string{"Workers"}
	for _, topology := range topologies {
		t.Columns = append(t.Columns, string(topology))
	}
	for _, topology := range topologies {
		t.Columns = append(t.Columns, string(topology)+", ms")
	}
	best, peaks := make([]float64, 2*len(topologies)), make([]float64, 2*len(topologies))
	for workers := 4; workers <= most && t.err == nil; workers *= 2 {
		values := make([]float64, len(best))
		for i, topology := range topologies {
			p.Groups = []sim.Group{{Workers: workers}}
			if topology == farm.Tree {
				p.Groups = make([]sim.Group, int(math.Sqrt(float64(workers))))
				for g := range p.Groups {
					p.Groups[g] = sim.Group{Site: fmt.Sprint(g), Workers: 1}
				}
			}
			r := t.run(sim.Scenario{Platform: p.Resized(workers), Workload: w, Topology: topology})
			values[i], values[len(topologies)+i] = r.Speedup, 1e3*sum(r.Rounds[max(0, len(r.Rounds)-1):])
		}
		for i, merit := range values {
			if i >= len(topologies) {
				merit = 1 / merit
			}
			if merit > best[i] {
				best[i], peaks[i] = merit, float64(workers)
			}
		}
		t.add(fmt.Sprint(workers), "", values...)
	}
	t.add("fastest at", "", peaks...)
}

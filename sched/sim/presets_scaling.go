package sim

import (
	"fmt"
	"math"

	"github.com/gridboost/gridboost/sched/farm"
)

// ownKernel is the pruning kernel on one thread, for about 8,500 images of 24×24.
var ownKernel = Workload{Items: 134_736, Rounds: 100, Round: 0.08, Prepare: 1.92}

// Limits finds where each topology stops scaling. Of the platform it takes only the network within a site.
func Limits(p Platform, w Workload) (*Table, error) {
	t := new(Table)
	t.limits(p, w)
	return t, t.err
}

func (t *Table) limits(p Platform, w Workload) {
	const most = 4096
	p = Platform{Latency: p.Latency, Message: p.Message, Bandwidth: p.Bandwidth}
	w.RoundCosts = nil // they would only keep the rounds from becoming steady
	t.Title = "Where each topology stops scaling: speed-up under auto"
	t.Assumptions = []string{
		w.describe(), "equal workers on one cluster; " + p.describe(),
		"tree has √P sub-masters; a round's cost divides evenly, though many workers prune a little less than one",
	}
	t.Columns = []string{"Workers"}
	for _, topology := range topologies {
		t.Columns = append(t.Columns, string(topology))
	}
	best, peaks := make([]float64, len(topologies)), make([]float64, len(topologies))
	for workers := 4; workers <= most && t.err == nil; workers *= 2 {
		var speedups []float64
		for i, topology := range topologies {
			p.Groups = []Group{{Workers: workers}}
			if topology == farm.Tree {
				p.Groups = make([]Group, int(math.Sqrt(float64(workers))))
				for g := range p.Groups {
					p.Groups[g] = Group{Site: fmt.Sprint(g), Workers: 1}
				}
			}
			speedup := t.run(Scenario{Platform: p.Resized(workers), Workload: w, Topology: topology}).Speedup
			if speedups = append(speedups, speedup); speedup > best[i] {
				best[i], peaks[i] = speedup, float64(workers)
			}
		}
		t.add(fmt.Sprint(workers), "", speedups...)
	}
	t.add("fastest at", "", peaks...)
}

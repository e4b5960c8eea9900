// Package presets simulates the experiments of the papers, and finds where each topology stops scaling.
package presets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/sim"
)

// Table is the outcome of a preset.
type Table struct {
	Title       string   `json:"title"`
	Assumptions []string `json:"assumptions"`
	// Columns names the column of the rows' cases, and then those of their values.
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`

	err error // is the first error of its simulations
}

// Row is one case. Its values are simulated; Published is what the source reports, if anything.
type Row struct {
	Case      string    `json:"case"`
	Values    []float64 `json:"values"`
	Published string    `json:"published,omitempty"`
}

// Scaling is the preset that Limits computes.
const Scaling = "scaling"

var experiments = map[string]func(*Table){
	"paper-chunks": paperChunks, "paper-loaded": paperLoaded, "paper-sites": paperSites,
	"thesis-workers": thesisWorkers, "thesis-error": thesisError,
	Scaling: func(t *Table) { t.limits(sim.ReferencePlatform(1), ownKernel, mostScaled) },
}

// Names lists the names of the presets.
func Names() []string { return slices.Sorted(maps.Keys(experiments)) }

// Run runs a set of experiments.
func Run(name string) (*Table, error) {
	fill, known := experiments[name]
	if !known {
		return nil, fmt.Errorf("unknown preset %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	t := new(Table)
	fill(t)
	return t, t.err
}

func (t *Table) run(s sim.Scenario) *sim.Result {
	s.Extrapolate = true
	result, err := sim.Run(s)
	t.err = cmp.Or(t.err, err)
	return cmp.Or(result, new(sim.Result))
}

func (t *Table) add(name, published string, values ...float64) {
	t.Rows = append(t.Rows, Row{name, values, published})
}

func describe(c sched.Config) string {
	if c.Chunk == 0 {
		return c.Policy
	}
	return c.Policy + " " + strconv.Itoa(c.Chunk)
}

func describePlatform(p sim.Platform) string {
	bandwidth := "no limit on bandwidth"
	if p.Bandwidth > 0 {
		bandwidth = fmt.Sprintf("%.4g MB/s from each rank", p.Bandwidth/1e6)
	}
	return fmt.Sprintf("%.3g ms of latency each way within a site, "+
		"%.3g ms of a rank's time for each message, %s, a binomial broadcast, %.3g%% noise",
		1e3*p.Latency, 1e3*p.Message, bandwidth, 100*p.Noise)
}

func describeWorkload(w sim.Workload) string {
	return fmt.Sprintf("%d items, %d rounds of %.5g s on one worker, "+
		"%.3g s to prepare the items, %.3g ms to apply a result",
		w.Items, w.Rounds, w.Round, w.Prepare, 1e3*w.Apply)
}

// sum adds in order, unlike floats.Sum, so the tables do not depend on the processor's vectors.
func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

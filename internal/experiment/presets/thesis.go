package presets

import (
	"fmt"
	"math"

	"github.com/gridboost/gridboost/internal/sys/capacity"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/sim"
)

// These follow the BLAST experiments of Rosas (2012), whose fragments' times are not published.

const (
	blastFragments = 128
	blastMean      = 598.42
	blastSend      = 55.8 / 112.5
	blastLimit     = 14.60 // is the total time over the heaviest fragment's
	blastParts     = 64    // is the number of items in a fragment
	blastQueries   = 6
)

// blast has fragments whose times fall off as a power of their rank, in a scattered order.
func blast(workers int, policy string) sim.Scenario {
	costs := make([]float64, blastFragments)
	for power := 0.0; power == 0 || sum(costs) > blastLimit; power += 1e-3 {
		for i := range costs {
			costs[(37*i+90)%blastFragments] = math.Pow(float64(i+1), -power)
		}
	}
	p := sim.ReferencePlatform(workers)
	p.Message = blastSend / 4 // a chunk and its result are each sent and received
	return sim.Scenario{
		Platform: p, Sched: sched.Config{Policy: policy, Chunk: blastParts},
		Workload: sim.Workload{
			Kind: sim.Queries, Items: blastFragments * blastParts, ItemCosts: costs,
			Rounds: blastQueries, Round: blastFragments * blastMean,
		},
	}
}

func (t *Table) beginThesis(title string, assumptions ...string) {
	t.Title = title
	t.Assumptions = append([]string{
		"as published: 128 fragments of 598.42 s on average, the heaviest 1/14.6 of the total, and 0.496 s to send one",
		"the fragments' times fall off as a power of their rank, " +
			"lie in a scattered order, and are the same for every query",
		"a fragment splits into up to 64 equal parts at no cost; the 0.496 s are spread over a chunk's two messages",
		"equal workers; " + describePlatform(blast(1, "").Platform),
		"seconds are the mean of queries 2 to 6, " +
			"as the first only takes the times; adaptive is first come, first served",
	}, assumptions...)
}

// query is the mean time of the rounds after the first.
func (t *Table) query(s sim.Scenario) float64 {
	rounds := t.run(s).Rounds
	return sum(rounds[min(1, len(rounds)):]) / (blastQueries - 1)
}

var thesisPolicies = []string{"adaptive", "hff", "hff-factor"}

func thesisWorkers(t *Table) {
	t.beginThesis("Heaviest fragments first, by number of workers (Rosas 2012)",
		"the model is the thesis's equation 3.10")
	t.Columns = []string{"Workers", "adaptive, s", "hff, s", "hff-factor, s", "Model, s", "Worth using under hff"}
	load := capacity.Load{Chunks: blastFragments, Seconds: blastFragments * blastMean, Message: blastSend}
	published := map[int]string{
		16: "15 workers worth using (14.6, rounded)", 32: "5,264 s cut to 2,910 s (the row is assumed)",
	}
	for workers := 2; workers <= 64; workers *= 2 {
		var values []float64
		for _, policy := range thesisPolicies {
			values = append(values, t.query(blast(workers, policy)))
		}
		t.add(fmt.Sprint(workers), published[workers],
			append(values, load.Time(workers), float64(t.run(blast(workers, "hff")).Worthwhile))...)
	}
}

func thesisError(t *Table) {
	const workers, seeds = 12, 20
	t.beginThesis("Heaviest fragments first, with errors in the predicted times (Rosas 2012)",
		"12 workers, and the mean of 20 seeds; an error of E multiplies or divides each time by up to 1 + E",
		"the thesis's range of errors is known, but not its results, which are plots")
	t.Columns = []string{"Error", "adaptive, s", "hff, s", "hff-factor, s", "Ideal, s"}
	for percent := 0; percent <= 250; percent += 50 {
		values := []float64{0, 0, 0, blastFragments * blastMean / workers}
		for i, policy := range thesisPolicies {
			s := blast(workers, policy)
			s.Workload.PredictionError = float64(percent) / 100
			for s.Seed = range seeds {
				values[i] += t.query(s) / seeds
			}
		}
		t.add(fmt.Sprint(percent, "%"), "", values...)
	}
}

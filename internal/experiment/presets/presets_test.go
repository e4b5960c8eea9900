package presets

import (
	"testing"

	"github.com/gridboost/gridboost/sched/sim"
)

// preset returns the rows' values by case.
func preset(t *testing.T, name string) map[string][]float64 {
	t.Helper()
	table, err := Run(name)
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string][]float64{}
	for _, row := range table.Rows {
		if rows[row.Case] = row.Values; len(row.Values) != len(table.Columns)-1 {
			t.Fatalf("%s has %d values", row.Case, len(row.Values))
		}
	}
	return rows
}

func TestASlightlySmallerChunkDoublesTheTime(t *testing.T) {
	rows := preset(t, "paper-chunks")
	between(t, "2072 over 2105",
		rows["64 workers, adaptive 2072"][0]/rows["64 workers, adaptive 2105"][0], 1.95, 4144.0/2121)
}

func TestSmallChunksBalanceAHalfLoadedCluster(t *testing.T) {
	rows := preset(t, "paper-loaded")
	between(t, "static", rows["N/P, static"][1], 31, 32)
	between(t, "small chunks", rows["1/64 of N/P, adaptive 32"][1], 47, 48)
	between(t, "tiny chunks", rows["1/512 of N/P, adaptive 4"][1], 32, 45)
	between(t, "auto", rows["no chunk size, auto"][1], 47.5, 48)
}

func TestThreeSitesAreAlmostThreeTimesAsFast(t *testing.T) {
	between(t, "three sites over one", preset(t, "paper-sites")["three sites, adaptive 70"][3], 2.5, 2.99)
}

func TestOnlySplittingPassesTheHeaviestFragment(t *testing.T) {
	row, heaviest := preset(t, "thesis-workers")["32"], blastFragments*blastMean/blastLimit
	between(t, "first come, first served", row[0]/heaviest, 1.1, 2)
	between(t, "hff", row[1]/heaviest, 1, 1.01)
	between(t, "hff-factor over the model", row[2]/row[3], 1, 1.05)
	near(t, "workers worth using", row[4], 14)
}

func TestWrongPredictionsHurtOnlyThoseWhoUseThem(t *testing.T) {
	rows := preset(t, "thesis-error")
	near(t, "first come, first served", rows["250%"][0], rows["0%"][0])
	between(t, "hff", rows["250%"][1]/rows["0%"][1], 1.001, 1.1)
	between(t, "hff-factor", rows["250%"][2]/rows["0%"][2], 1.1, 2)
}

func TestTopologiesWithoutOneMasterScaleFurther(t *testing.T) {
	var table Table
	if table.limits(sim.ReferencePlatform(1), ownKernel, 128); table.err != nil {
		t.Fatal(table.err)
	}
	peaks := table.Rows[len(table.Rows)-1].Values[len(topologies):] // of the last round
	if master, tree, elect, space := peaks[0], peaks[1], peaks[2], peaks[3]; space > master ||
		master >= tree || master >= elect {
		t.Errorf("rounds are shortest on %v workers", peaks)
	}
}

func between(t *testing.T, what string, value, least, most float64) {
	t.Helper()
	if !(value >= least && value <= most) {
		t.Errorf("%s is %.6g, and not from %g to %g", what, value, least, most)
	}
}

func near(t *testing.T, what string, value, want float64) {
	t.Helper()
	between(t, what, value, want*(1-1e-6), want*(1+1e-6))
}

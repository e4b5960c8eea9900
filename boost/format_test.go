package boost

import (
	"bytes"
	"math"
	"testing"

	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// fixtureRows have three classes, weights, numbers with and without missing values, and categories.
func fixtureRows() *Rows {
	const n = 60
	r := &Rows{Classes: []string{"a", "b", "c"}, Table: &table.Table{
		Rows: n, Cells: make([]float64, 3*n),
		Columns: []table.Column{
			{Name: "whole"}, {Name: "gaps"}, {Name: "colour", Categories: []string{"red", "green", "blue", "grey"}},
		},
	}}
	for i := range n {
		label := i % 3
		r.Labels, r.Weights = append(r.Labels, label), append(r.Weights, float64(1+i%2))
		r.Table.Values(0)[i] = float64(i*7%11 + 3*label)
		r.Table.Values(1)[i] = []float64{math.NaN(), 0.5, 1.5, 2.5, 3.5, 4.5, math.NaN()}[i%5+label]
		r.Table.Values(2)[i] = float64(i/7%2 + label)
	}
	return r
}

// The fixture stands for the checkpoints that users keep: never write it anew, nor change its data.
func TestFormat1TableCheckpointStillResumes(t *testing.T) {
	const saved = 10
	training := Training{Settings: Settings{Variant: Gentle, Rounds: 7}}
	want := trainTable(t, 1, training, fixtureRows())
	training.Farm.Checkpoints = farm.Checkpoints{Path: mpitest.CopyOf(t, "testdata/format1-table.checkpoint")}
	got := trainTable(t, 3, training, fixtureRows())
	if got.Record.Resumed != saved || len(got.Votes) != 21 {
		t.Errorf("%d of %d rounds came from the checkpoint, want %d of 21", got.Record.Resumed, len(got.Votes), saved)
	}
	if got, want := encode(t, got.Model), encode(t, want.Model); !bytes.Equal(got, want) {
		t.Errorf("resuming gives\n%s\nand an undisturbed run\n%s", got, want)
	}
}

package selection

import (
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

func fixtureSelection() (Selection, *Data) {
	data := synthetic(30, 6, 2, func(row int) int { return row % 2 }, func(row, column int) float64 {
		return float64(row*(column+2)%13 + row%2*column)
	})
	request := Request{Top: 2, Folds: 3, Repeats: 1, Subsamples: 10, Permutations: 5, Seed: 7}
	training := boost.Training{Settings: boost.Settings{Variant: boost.Discrete}, Farm: farm.Config{Threads: 1}}
	return Selection{Request: request, Training: training}, data
}

// The fixture holds 16 of 29 fits. It stands for the checkpoints that users keep: never write it
// anew, nor change its data.
func TestFormat1CheckpointStillResumes(t *testing.T) {
	s, data := fixtureSelection()
	want := asJSON(t, reportOf(t, 1, s, data))

	var progress []int
	s.OnProgress = func(done, _ int) { progress = append(progress, done) }
	s.Training.Farm.Checkpoints.Path = mpitest.CopyOf(t, "testdata/format1.checkpoint")
	if got := asJSON(t, reportOf(t, 1, s, data)); got != want {
		t.Errorf("resuming gives\n%sand an undisturbed run\n%s", got, want)
	}
	if want := []int{24, 29}; !slices.Equal(progress, want) {
		t.Errorf("batches ended after %v fits, want %v", progress, want)
	}
}

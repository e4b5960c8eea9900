package boost

import (
	"testing"

	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/comm/local"
)

// A worker without the data's file cannot know what kind it is.
func TestWorkersFollowTheKindOfDataThatRankZeroSends(t *testing.T) {
	comms, worker := local.New(2), make(chan error)
	go func() {
		_, err := TrainImages(t.Context(), comms[1], Training{}, nil)
		worker <- err
	}()
	rows := &Rows{
		Table:   &table.Table{Columns: []table.Column{{Name: "x"}}, Rows: 2, Cells: []float64{1, 2}},
		Classes: []string{"a", "b"}, Labels: []int{0, 1},
	}
	result, err := TrainTable(t.Context(), comms[0], Training{}, func() (*Rows, error) { return rows, nil })
	if other := <-worker; err != nil || other != nil || result.Model.Stumps[0].Threshold != 1.5 {
		t.Errorf("the ranks returned %v and %v", err, other)
	}
}

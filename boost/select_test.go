package boost

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched/farm"
)

func selectFrom(t *testing.T, training Training, rows *Rows, top int) (*Model, []Pick) {
	t.Helper()
	model, picks, err := training.Select(t.Context(), rows, top, farm.Place{Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	return model, picks
}

func TestTiesEqualBruteForce(t *testing.T) {
	for _, n := range []int{12, 30, 600} {
		rows := awkwardRows(n, 35, 2)
		for j, column := range rows.Table.Columns { // every column gets a twin
			column.Name += "'"
			rows.Table.Columns = append(rows.Table.Columns, column)
			rows.Table.Cells = append(rows.Table.Cells, rows.Table.Values(j)...)
		}
		for _, variant := range variants {
			brute := bruteForce{rows, variant, 1, make([]float64, n)}
			var losses []float64
			for j := range rows.Table.Columns {
				losses = append(losses, brute.leastLoss(brute.weights(), j))
			}
			var want []string
			for j, loss := range losses {
				if loss < slices.Min(losses)+1e-12 {
					want = append(want, rows.Table.Columns[j].Name)
				}
			}
			for _, kernel := range []string{"auto", "scan", "reference"} {
				_, picks := selectFrom(t, Training{Settings: Settings{Variant: variant}, Kernel: kernel}, rows, 4)
				if got := append([]string{*picks[0].Feature.Column}, picks[0].Ties...); !slices.Equal(got, want) {
					t.Errorf("%d rows, %s, %s: got %v, want %v", n, variant, kernel, got, want)
				}
				for _, pick := range picks[1:] {
					if twin := *pick.Feature.Column + "'"; pick.Error > 0 && !slices.Contains(pick.Ties, twin) {
						t.Errorf("%d rows, %s, %s: %s is not among %v", n, variant, kernel, twin, pick.Ties)
					}
				}
			}
		}
	}
}

func TestTiesBesideAConstantColumn(t *testing.T) {
	rows := smallRows("aabb", []float64{1, 1, 1, 1}, []float64{0, 0, 1, 1})
	rows.Table.Columns[1].Categories = []string{"no", "yes"}
	if _, picks := selectFrom(t, Training{Kernel: "reference"}, rows, 2); len(picks) != 1 || picks[0].Ties != nil {
		t.Errorf("got %+v, want one column without ties", picks)
	}
}

func TestSelectionGoesOnAfterAPerfectColumn(t *testing.T) {
	pair := smallRows("aaabbb", []float64{1, 2, 5, 3, 4, 6}, []float64{1, 2, 3, 4, 5, 6})
	_, picks := selectFrom(t, Training{}, pair, 2)
	var got string
	for _, pick := range picks {
		got += fmt.Sprintf("%d:%s ", pick.Round, *pick.Feature.Column)
	}
	if want := "1:B 2:A "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAColumnThatSeparatesOneClassStillServesTheOthers(t *testing.T) {
	rows := smallRows("aabbcc", []float64{1, 2, 3, 4, 5, 6}, []float64{1, 2, 1, 2, 1, 2})
	model, _ := selectFrom(t, Training{}, rows, 2)
	predictions, err := model.Predict(rows.Table)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range predictions {
		if p.Class != rows.Labels[i] {
			t.Errorf("row %d is put into class %d", i, p.Class)
		}
	}
}

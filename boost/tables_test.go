package boost

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// awkwardRows has columns of every kind, each of which says a little about one class.
func awkwardRows(n, columns, classes int) *Rows {
	random := rand.New(rand.NewPCG(uint64(n), 2))
	r := &Rows{Table: &table.Table{Rows: n}, Classes: []string{"a", "b", "c"}[:classes]}
	for i := range n {
		r.Labels = append(r.Labels, i%classes)
	}
	for j := range columns {
		column := table.Column{Name: fmt.Sprint("x", j)}
		for _, label := range r.Labels {
			level := random.IntN(4) + random.IntN(2)*bit(label == j/7%classes)
			cell := [...]float64{
				float64(level) + random.NormFloat64(),
				float64(level),
				1 + 0x1p-52*float64(level),
				[...]float64{math.Inf(-1), -1e300, 0, 1e300, math.Inf(1)}[level],
				[...]float64{1, 2, math.NaN(), math.Inf(1), math.NaN()}[level],
				[...]float64{math.NaN(), 1, 2, 3, 4}[level],
				[...]float64{2, 0, 3, math.NaN(), 1}[level],
			}[j%7]
			r.Table.Cells = append(r.Table.Cells, cell)
		}
		if j%7 == 6 {
			column.Categories = []string{"red", "green", "blue", "grey", "unused"}
		}
		r.Table.Columns = append(r.Table.Columns, column)
	}
	return r
}

func trainTable(t *testing.T, ranks int, training Training, rows *Rows) *Result {
	t.Helper()
	return must[Result](t)(mpitest.InProcess(t, ranks, func(c comm.Comm) (*Result, error) {
		return TrainTable(t.Context(), c, training, func() (*Rows, error) { return rows, nil })
	}))
}

func TestTableStumpsEqualBruteForce(t *testing.T) {
	weighted := awkwardRows(150, 21, 2)
	for i := range weighted.Labels {
		weighted.Weights = append(weighted.Weights, float64(1+i%5))
	}
	for name, rows := range map[string]*Rows{
		"few": awkwardRows(61, 21, 2), "weighted": weighted, "three": awkwardRows(140, 21, 3),
	} {
		for _, settings := range []Settings{
			{Variant: Discrete}, {Variant: Gentle}, {Variant: Real}, {Variant: Discrete, NoReuse: true},
		} {
			t.Run(fmt.Sprintf("%s,%s,noReuse=%v", name, settings.Variant, settings.NoReuse), func(t *testing.T) {
				settings.Rounds = 15
				result := trainTable(t, 1, Training{Settings: settings}, rows)
				model := must[Model](t)(DecodeModel(encode(t, result.Model)))
				if len(model.Stumps) < settings.Rounds {
					t.Fatalf("only %d stumps", len(model.Stumps))
				}
				checkPredictions(t, model, rows, replay(t, model, rows, settings))
			})
		}
	}
}

func TestRowsOfWeightZeroPlayNoPart(t *testing.T) {
	rows := awkwardRows(90, 21, 3)
	var kept []int
	for i := range rows.Labels {
		if rows.Weights = append(rows.Weights, float64(i%4)); i%4 > 0 {
			kept = append(kept, i)
		}
	}
	training := Training{Settings: Settings{Variant: Real, Rounds: 4}}
	got, want := trainTable(t, 2, training, rows), trainTable(t, 1, training, rows.Subset(kept))
	selected, _, err := training.Select(t.Context(), rows, 0, farm.Place{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, model := range []*Model{got.Model, selected} {
		if got, want := string(encode(t, model)), string(encode(t, want.Model)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// replay checks each stump against brute force, and returns the scores by class.
func replay(t *testing.T, model *Model, rows *Rows, settings Settings) (scores [][]float64) {
	t.Helper()
	for range rows.Classes {
		scores = append(scores, make([]float64, len(rows.Labels)))
	}
	retired := map[int]bool{}
	for _, s := range model.Stumps {
		class := 1
		if s.Class != nil {
			class = slices.Index(rows.Classes, *s.Class)
		}
		column := (&bruteForce{rows, settings.Variant, class, scores[class]}).check(t, s, retired)
		if s.Below == s.Above {
			continue
		}
		if retired[column] {
			t.Fatalf("column %d is used again", column)
		}
		retired[column] = settings.NoReuse
	}
	return scores
}

func checkPredictions(t *testing.T, model *Model, rows *Rows, scores [][]float64) {
	t.Helper()
	reversed := &table.Table{Rows: rows.Table.Rows} // columns are found by name
	for j, column := range slices.Backward(rows.Table.Columns) {
		reversed.Columns = append(reversed.Columns, column)
		reversed.Cells = append(reversed.Cells, rows.Table.Values(j)...)
	}
	predictions, err := model.Predict(reversed)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range predictions {
		want := Prediction{0, scores[0][i]}
		for class := range scores {
			if scores[class][i] > want.Score {
				want = Prediction{class, scores[class][i]}
			}
		}
		if len(scores) == 2 {
			want.Score = scores[1][i]
		}
		if got != want {
			t.Fatalf("row %d: got %+v, want %+v", i, got, want)
		}
	}
}

func TestOneTableModelHoweverItIsTrained(t *testing.T) {
	for _, rows := range []*Rows{awkwardRows(50, 200, 2), awkwardRows(600, 70, 3)} {
		for _, settings := range []Settings{{Variant: Discrete, NoReuse: true}, {Variant: Gentle}, {Variant: Real}} {
			settings.Rounds = 12
			var plan MemoryPlan
			reference := Training{
				Settings: settings, Kernel: "reference", Farm: farm.Config{Threads: 1},
				OnPlan: func(p MemoryPlan) { plan = p },
			}
			want := encode(t, trainTable(t, 1, reference, rows).Model)
			ways := map[int][]Training{
				1: {{Farm: farm.Config{Threads: 1, Memory: plan.Fixed}}},
				2: {{Farm: farm.Config{MasterWorks: true, Threads: 3}}},
				4: {{}, {Farm: farm.Config{Topology: farm.Elect}}},
			}
			for _, isa := range simd.Available() {
				ways[1] = append(ways[1], Training{ISA: isa.String()}, Training{ISA: isa.String(), Kernel: "scan"})
			}
			for ranks, trainings := range ways {
				for _, training := range trainings {
					training.Settings = settings
					if got := encode(t, trainTable(t, ranks, training, rows).Model); !bytes.Equal(got, want) {
						t.Fatalf("%+v on %d ranks gives\n%s\nwant\n%s", training, ranks, got, want)
					}
				}
			}
		}
	}
}

// smallRows has a label for each letter, and columns called A, B, C and so on.
func smallRows(labels string, columns ...[]float64) *Rows {
	r := &Rows{Table: &table.Table{Rows: len(labels), Cells: slices.Concat(columns...)}}
	for _, letter := range labels {
		r.Labels = append(r.Labels, int(letter-'a'))
	}
	r.Classes = []string{"a", "b", "c"}[:slices.Max(r.Labels)+1]
	for j := range columns {
		r.Table.Columns = append(r.Table.Columns, table.Column{Name: string(rune('A' + j))})
	}
	return r
}

func TestThresholdsAndMissingSides(t *testing.T) {
	nan, inf, next := math.NaN(), math.Inf(1), math.Nextafter(1, 2)
	for _, c := range []struct {
		labels    string
		cells     []float64
		threshold float64
		missing   Side
	}{
		{"aaab", []float64{1, 2, 3, 4}, 3.5, Below},
		{"abbb", []float64{1, 2, 3, 4}, 1.5, Above},
		{"abab", []float64{1, 2, 3, 4}, 1.5, Above}, // the lower of two as good
		{"aabb", []float64{1, 1, next, next}, next, Above},
		{"aabbb", []float64{nan, 1, 2, 3, 4}, 1.5, Below},
		{"baaab", []float64{nan, 1, 2, 3, 4}, 3.5, Above},
		{"aabb", []float64{1, inf, nan, nan}, math.MaxFloat64, Above},
		{"aabb", []float64{0, math.MaxFloat64, inf, inf}, math.Nextafter(math.MaxFloat64, 0) / 2, Above},
	} {
		s := trainTable(t, 1, Training{Settings: Settings{Rounds: 1}}, smallRows(c.labels, c.cells)).Model.Stumps[0]
		if math.Abs(s.Threshold-c.threshold) > 1e-15*(c.threshold-1) || s.Missing != c.missing {
			t.Errorf("%v gives %+v", c, s)
		}
	}
}

func TestRowsWithoutATableAreRefused(t *testing.T) {
	if err := new(Rows).Check(); err == nil {
		t.Error("rows without a table pass")
	}
	if _, err := UnpackRows(nil); err == nil {
		t.Error("no data unpacks")
	}
}

package onnx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

var (
	belowMax   = math.Nextafter(math.MaxFloat64, 0)
	magnitudes = []float64{
		0, math.SmallestNonzeroFloat64, 0.1, math.Nextafter(0.1, 1), 1, 1 + 1e-12, 1 << 24, 1<<24 + 1, 1e300,
		math.Nextafter(belowMax, 0), belowMax, math.MaxFloat64,
	}
	// Sums of these tie, or depend on the order of adding, or need more than float32.
	voteSets = [][]float64{{1}, {0.1, 0.2, 0.3}, {1e-9, 1, 1e17}, {123456.789, 0.7}, {1e300, 1}}
	// The models know neither of the last two categories.
	categories = []string{"red", "grün", "a b", "1", "new", "Red"}
	// The names collide with those of the outputs, of a renamed input and of inner values.
	numberColumns = []table.Column{{Name: "score"}, {Name: "score_"}, {Name: "features"}, {Name: "constant/10"}}
	mixedColumns  = append(slices.Clip(numberColumns),
		table.Column{Name: "label", Categories: categories}, table.Column{Name: "colour", Categories: categories})
)

type generator struct {
	*rand.Rand
	columns []table.Column
	votes   []float64
}

func (g generator) signed(values []float64) float64 {
	return values[g.IntN(len(values))] * float64(1-2*g.IntN(2))
}

func (g generator) tree(depth int) *boost.Stump {
	if depth <= 0 {
		return nil
	}
	c := g.columns[g.IntN(len(g.columns))]
	s := &boost.Stump{
		Feature: boost.Feature{Column: &c.Name}, Threshold: g.signed(magnitudes),
		Missing: []boost.Side{"", boost.Below, boost.Above}[g.IntN(3)],
		Below:   g.signed(g.votes), Above: g.signed(g.votes),
		IfBelow: g.tree(depth - 1 - g.IntN(2)), IfAbove: g.tree(depth - 1 - g.IntN(2)),
	}
	if c.Categories != nil {
		s.Categories = slices.DeleteFunc(slices.Clone(categories[:4]), func(string) bool { return g.IntN(2) == 0 })
	}
	return s
}

// model gives no stumps to the first of four classes.
func (g generator) model(classes, stumps, depth int) *boost.Model {
	m := &boost.Model{Head: boost.Head{Classes: []string{"no", "yes", "é", "3"}[:classes]}}
	m.ProbabilityScale = 0.37 * float64(g.IntN(2))
	for range stumps {
		s := g.tree(depth)
		if classes > 2 {
			s.Class = &m.Classes[classes-1-g.IntN(3)]
		}
		m.Stumps = append(m.Stumps, *s)
	}
	return m
}

func (g generator) table(rows int) *table.Table {
	t := &table.Table{Columns: g.columns, Rows: rows}
	for _, c := range g.columns {
		for range rows {
			cell := g.signed(append(slices.Clip(magnitudes), math.Inf(1)))
			if g.IntN(8) == 0 {
				cell = math.NaN()
			} else if c.Categories != nil {
				cell = float64(g.IntN(len(categories)))
			}
			t.Cells = append(t.Cells, cell)
		}
	}
	return t
}

// request is what testdata/run.py takes. A matrix goes column by column.
type request struct {
	File   []byte              `json:"file"`
	Inputs map[string][]string `json:"inputs"`
	Rows   int                 `json:"rows"`
}

func newRequest(t *testing.T, model *boost.Model, data *table.Table, layout *Layout) request {
	file, _, err := Encode(model, Options{Layout: layout, Probabilities: true})
	if err != nil {
		t.Fatal(err)
	}
	r := request{file, map[string][]string{}, data.Rows}
	for j, c := range data.Columns {
		name := c.Name
		if layout != nil {
			name = "features"
		}
		for _, cell := range data.Values(j) {
			text := fmt.Sprint(cell)
			if c.Categories != nil {
				if text = ""; !table.IsMissing(cell) {
					text = c.Categories[int(cell)]
				}
			}
			r.Inputs[name] = append(r.Inputs[name], text)
		}
	}
	renamed := "score_"
	if slices.ContainsFunc(model.Columns(), func(c table.Column) bool { return c.Name == renamed }) {
		renamed = "score__"
	}
	r.Inputs[renamed], r.Inputs["label_"] = r.Inputs["score"], r.Inputs["label"]
	return r
}

func TestRuntimeGivesTheBitsOfPredict(t *testing.T) {
	python := exec.CommandContext(t.Context(), mpitest.NeedCondaPython(t), "testdata/run.py")
	var models []*boost.Model
	var tables []*table.Table
	var requests []request
	random := rand.New(rand.NewPCG(1, 2))
	for classes := 2; classes <= 4; classes++ {
		for _, stumps := range []int{0, 1, 2, 6, treesPerOperator + 1, 300} {
			for i := range 2 * len(voteSets) {
				g := generator{random, [][]table.Column{numberColumns, mixedColumns}[random.IntN(2)], voteSets[i/2]}
				model, data := g.model(classes, stumps, 1+3*(i%2)), g.table(150)
				var layout *Layout
				if random.IntN(3) > 0 {
					layout = LayoutOf(model, g.columns)
				}
				models, tables = append(models, model), append(tables, data)
				requests = append(requests, newRequest(t, model, data, layout))
			}
		}
	}
	input, err := json.Marshal(requests)
	if err != nil {
		t.Fatal(err)
	}
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	var answers []struct {
		Label         []string
		Score         []float64
		Probabilities [][]float64
	}
	if err != nil || json.Unmarshal(output, &answers) != nil || len(answers) != len(models) {
		t.Fatalf("%v: %.200s", err, output)
	}
	for k, got := range answers {
		want, err := models[k].Predict(tables[k])
		if err != nil {
			t.Fatal(err)
		}
		shares, _ := models[k].Probabilities(tables[k])
		for i, p := range want {
			if got.Label[i] != models[k].Classes[p.Class] || got.Score[i] != p.Score ||
				!floats.EqualApprox(got.Probabilities[i], shares[i], 1e-12) {
				t.Fatalf("model %d, row %d: got %q, %v and %v, want %+v and %v",
					k, i, got.Label[i], got.Score[i], got.Probabilities[i], p, shares[i])
			}
		}
	}
}

func TestAColumnOfBothKindsIsRefused(t *testing.T) {
	x := boost.Feature{Column: new("x")}
	model := &boost.Model{Stumps: []boost.Stump{{Feature: x, Below: 1}, {Feature: x, Below: 1, Categories: []string{}}}}
	if _, _, err := Encode(model, Options{}); err == nil || !strings.Contains(err.Error(), `"x" both`) {
		t.Errorf("got %v", err)
	}
}

func TestLayoutOfFormat1StillOpens(t *testing.T) {
	file, err := os.ReadFile("testdata/model.json")
	if err != nil {
		t.Fatal(err)
	}
	model, err := boost.DecodeModel(file)
	if err != nil {
		t.Fatal(err)
	}
	layout, err := LoadLayout(LayoutPath("testdata/model.json"), file, model)
	if want := (&Layout{Width: 3, Positions: map[string]int{"size": 2}}); !reflect.DeepEqual(layout, want) {
		t.Errorf("got %v and %v, want %v", layout, err, want)
	}
}

package e2e_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// The fixtures stand for the models that users keep: never write them anew.
func TestFormat1ModelStillScores(t *testing.T) {
	t.Parallel()
	path := filepath.Join("testdata", "format1", "model.json")
	model := fromJSON[plainModel](t, string(must(os.ReadFile(path))(t)))
	model.replay(t, synthetic(1, 90, 8, 6)) // The model was trained on this set.

	set := synthetic(4, 50, 8, 6)
	clear(set.at(0)) // This image has no contrast to divide by.
	x, _ := set.write(t, t.TempDir())
	table := launch(t, mpitest.OpenMPI, 2, "predict", "--model", path, "--data", x).must(t)
	rows := must(csv.NewReader(strings.NewReader(table)).ReadAll())(t)
	if len(rows) != 1+len(set.labels) {
		t.Fatalf("want a header and one row an image, from one rank:\n%s", table)
	}
	for i, row := range rows[1:] {
		score, label := 0.0, "0"
		for _, stump := range model.Stumps {
			score += model.vote(stump, set, i)
		}
		if score > 0 {
			label = "1"
		}
		printed := must(strconv.ParseFloat(row[2], 64))(t)
		if row[0] != strconv.Itoa(i) || row[1] != label || math.Abs(printed-score) > 1e-12 {
			t.Errorf("image %d: got %v, want label %s and score %v", i, row, label, score)
		}
	}
}

func openFixture(t *testing.T, name string) *boost.Model {
	return must(boost.DecodeModel(must(os.ReadFile(filepath.Join("testdata", "format1", name)))(t)))(t)
}

// sumWhere adds up some pixels of an image.
func (s images) sumWhere(i int, inside func(x, y int) bool) (sum int) {
	for at, pixel := range s.at(i) {
		if inside(at%s.width, at/s.width) {
			sum += int(pixel)
		}
	}
	return sum
}

// referenceBelow follows docs/formats.md, for a model without normalization.
func referenceBelow(s boost.Stump, set images, i int) bool {
	if grid := s.Feature.LBP; grid != nil {
		cell := func(column, row int) int {
			return set.sumWhere(i, func(x, y int) bool {
				return x >= grid[0] && y >= grid[1] && (x-grid[0])/grid[2] == column && (y-grid[1])/grid[3] == row
			})
		}
		code := 0
		for _, outer := range [][2]int{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}} {
			if code *= 2; cell(outer[0], outer[1]) >= cell(1, 1) {
				code++
			}
		}
		return s.Codes[code/32]>>(code%32)&1 == 1
	}
	value := 0
	for _, r := range s.Feature.Rects {
		value += r[4] * set.sumWhere(i, func(x, y int) bool {
			u, v := x-r[0], y-r[1]
			if s.Feature.Tilted {
				return -1 <= v+u && v+u < 2*r[2]-1 && 0 < v-u && v-u <= 2*r[3]
			}
			return 0 <= u && u < r[2] && 0 <= v && v < r[3]
		})
	}
	return float64(value) < s.Threshold
}

func TestFormat1TiltedAndLBPModelsStillScore(t *testing.T) {
	t.Parallel()
	set := synthetic(4, 50, 8, 6)
	pixels := haar.Images{Width: set.width, Height: set.height, Pixels: set.pixels}
	tiltedOrLBP := func(s boost.Stump) bool { return s.Feature.Tilted || s.Feature.LBP != nil }
	for _, name := range []string{"tilted.json", "lbp.json"} {
		model := openFixture(t, name)
		if !slices.ContainsFunc(model.Stumps, tiltedOrLBP) {
			t.Fatalf("%s has only upright stumps", name)
		}
		for i, got := range must(model.Score(pixels))(t) {
			want := 0.0
			for _, s := range model.Stumps {
				want += map[bool]float64{true: s.Below, false: s.Above}[referenceBelow(s, set, i)]
			}
			if got != want {
				t.Errorf("%s gives image %d a score of %v, want %v", name, i, got, want)
			}
		}
	}
}

func TestFormat1TableModelStillPredicts(t *testing.T) {
	t.Parallel()
	const red, yellow, green, unseen = 0, 1, 2, 3
	model, missing := openFixture(t, "table.json"), math.NaN()
	for _, c := range []struct {
		skin, size float64
		want       string
	}{
		{red, 20, "apple 11.513"}, {missing, 5, "apple 11.513"}, {unseen, 5, "apple 11.513"},
		{green, missing, "lime 2.515"}, {green, 6.5, "lime 0.318"}, {yellow, 20, "melon 2.515"},
	} {
		fruit := &table.Table{
			Columns: []table.Column{
				{Name: "skin", Categories: []string{"red", "yellow", "green", "blue"}},
				{Name: "größe, cm"},
			},
			Rows: 1, Cells: []float64{c.skin, c.size},
		}
		p := must(model.Predict(fruit))(t)[0]
		if got := fmt.Sprintf("%s %.3f", model.Classes[p.Class], p.Score); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

package main_test

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/mpitest"
)

// The fixture stands for the models that users keep: never write it anew.
func TestFormat1ModelStillScores(t *testing.T) {
	path := filepath.Join("testdata", "format1", "model.json")
	model := fromJSON[plainModel](t, string(must(os.ReadFile(path))(t)))
	model.replay(t, synthetic(1, 90, 8, 6)) // what it was trained on

	set := synthetic(4, 50, 8, 6)
	clear(set.at(0)) // no contrast to divide by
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
		if row[0] != strconv.Itoa(i) || row[1] != label || math.Abs(must(strconv.ParseFloat(row[2], 64))(t)-score) > 1e-12 {
			t.Errorf("image %d: got %v, want label %s and score %v", i, row, label, score)
		}
	}
}

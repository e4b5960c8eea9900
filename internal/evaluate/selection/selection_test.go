package selection

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/jsonout"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// synthetic makes a table with the columns x0, x1 and so on.
func synthetic(rows, columns, classes int, label func(row int) int, cell func(row, column int) float64) *Data {
	d := &Data{Rows: &boost.Rows{Table: &table.Table{Rows: rows}, Classes: []string{"a", "b", "c"}[:classes]}}
	for row := range rows {
		d.Labels = append(d.Labels, label(row))
	}
	for column := range columns {
		d.Table.Columns = append(d.Table.Columns, table.Column{Name: fmt.Sprint("x", column)})
		for row := range rows {
			d.Table.Cells = append(d.Table.Cells, cell(row, column))
		}
	}
	return d
}

// planted is noise, but for x3, which is high in class b, and x7, which is low in it.
func planted(classes int) *Data {
	random, shifts := rand.New(rand.NewPCG(1, 2)), map[int]float64{3: 2, 7: -2}
	return synthetic(90, 40, classes, func(row int) int { return row % classes }, func(row, column int) float64 {
		if row%classes == 1 {
			return random.NormFloat64() + shifts[column]
		}
		return random.NormFloat64()
	})
}

func runOn(ctx context.Context, t *testing.T, ranks int, s Selection, data *Data) (*Report, error) {
	return mpitest.InProcess(t, ranks, func(c comm.Comm) (*Report, error) {
		return Run(ctx, c, s, func() (*Data, error) { return data, nil })
	})
}

func reportOf(t *testing.T, ranks int, s Selection, data *Data) *Report {
	t.Helper()
	report, err := runOn(t.Context(), t, ranks, s, data)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func asJSON(t *testing.T, r *Report) string {
	t.Helper()
	var text bytes.Buffer
	if err := jsonout.Write(&text, r); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

var everything = Request{Top: 3, Folds: 3, Repeats: 2, Subsamples: 10, Permutations: 9}

func TestPlantedColumnsAreFoundAndTrusted(t *testing.T) {
	r := reportOf(t, 1, Selection{Request: everything}, planted(2))
	for name, direction := range map[string]boost.Side{"x3": boost.Above, "x7": boost.Below} {
		i := slices.IndexFunc(r.Features, func(f Feature) bool { return f.Name == name })
		if i < 0 || r.Features[i].Direction != direction ||
			*r.Features[i].Stability <= 0.5 || *r.Features[i].FoldShare <= 0.5 {
			t.Errorf("%s is not selected as it should be: %s", name, asJSON(t, r))
		}
	}
	if len(r.Features) != 3 || *r.CVError > 0.25 || r.Baseline.PValue != 0.1 ||
		r.Baseline.MeanError < 0.4 || len(r.Warnings) > 0 {
		t.Error(asJSON(t, r))
	}
	if slices.Equal(r.Validation.Assignments[0], r.Validation.Assignments[1]) {
		t.Error("the repeats have the same folds")
	}
}

func TestOneReportHoweverItIsSpread(t *testing.T) {
	data := planted(3)
	want := asJSON(t, reportOf(t, 1, Selection{Request: everything}, data))
	for ranks, config := range map[int]farm.Config{
		1: {Threads: 3}, 2: {MasterWorks: true}, 3: {Topology: farm.Elect}, 4: {Survive: true},
		5: {Topology: farm.Space}, 6: {Topology: farm.Tree}, 12: {},
	} {
		if got := asJSON(t, reportOf(t, ranks,
			Selection{Request: everything, Training: boost.Training{Farm: config}}, data)); got != want {
			t.Errorf("%d ranks with %+v give\n%swant\n%s", ranks, config, got, want)
		}
	}
}

func TestResumesOnOtherRanks(t *testing.T) {
	data, s := planted(2), Selection{Request: everything}
	want := asJSON(t, reportOf(t, 1, s, data))

	s.Training.Farm = farm.Config{Threads: 1,
		Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "checkpoint")}}
	ctx, interrupt := context.WithCancelCause(t.Context())
	defer interrupt(nil)
	saved := 0
	s.OnProgress = func(done, _ int) {
		saved = done
		interrupt(farm.ErrInterrupted)
	}
	if _, err := runOn(ctx, t, 1, s, data); !errors.As(err, new(*farm.SavedError)) {
		t.Fatalf("got %v, want a checkpoint", err)
	}

	other := s
	other.Seed++
	if _, err := runOn(t.Context(), t, 1, other, data); !errors.As(err, new(farm.InputError)) {
		t.Errorf("another seed gives %v, want the checkpoint refused", err)
	}

	var progress []int
	s.OnProgress = func(done, _ int) { progress = append(progress, done) }
	if got := asJSON(t, reportOf(t, 3, s, data)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if batch := batchFor(slices.Repeat([]farm.Place{{Works: true, Threads: 1}}, 2)); progress[0] != saved+batch {
		t.Errorf("after %d saved fits, a batch of %d ended at %d", saved, batch, progress[0])
	}
}

func TestGroupsKeepCopiesOutOfTheTest(t *testing.T) {
	const copies = 4
	data := synthetic(160, 200, 2, func(row int) int { return row / copies % 2 }, func(row, column int) float64 {
		return rand.New(rand.NewPCG(uint64(row/copies), uint64(column))).NormFloat64()
	})
	s := Selection{Request: Request{Top: 20, Folds: 5, Repeats: 2}}
	leaky := *reportOf(t, 1, s, data).CVError
	for row := range data.Labels {
		data.Groups = append(data.Groups, fmt.Sprint("patient ", row/copies))
	}
	if grouped := *reportOf(t, 1, s, data).CVError; leaky > 0.1 || grouped < 0.3 {
		t.Errorf("the error on noise is %v with groups, and %v without", grouped, leaky)
	}
}

func TestAFoldWithOneWeightedClassNamesThatClass(t *testing.T) {
	data := synthetic(4, 1, 2, func(row int) int { return row / 2 }, func(row, _ int) float64 {
		return float64(row / 2)
	})
	data.Weights = []float64{1, 0, 1, 1}
	if got := *reportOf(t, 1, Selection{Request: Request{Top: 1, Folds: 2, Repeats: 1}}, data).CVError; got != 0.25 {
		t.Errorf("the error is %v, want one row of four", got)
	}
}

func TestImpossibleRequestsAreExplained(t *testing.T) {
	for _, c := range []struct {
		labels, groups string
		request        Request
		want           string
	}{
		{"aaabbb", "", Request{Top: 3}, "--top 3 is more than its 2 feature columns"},
		{"aaaabbb", "", Request{Folds: 4}, `class "b" has only 3 rows: give at most --cv 3`},
		{"aaabbb", "xyxyxy", Request{Folds: 3}, "there are only 2 groups"},
		{"aaabbb", "xyzwww", Request{Folds: 2}, `all rows of class "b" are in one group: give --cv 0`},
		{"aaab", "", Request{Subsamples: 2}, `--stability cannot halve the rows, as class "b" has only one row`},
		{"aaab", "", Request{Folds: Usual, Permutations: 5}, "cannot be cross-validated"},
	} {
		data := synthetic(len(c.labels), 2, 2,
			func(row int) int { return int(c.labels[row] - 'a') },
			func(row, _ int) float64 { return float64(row) })
		if c.groups != "" {
			data.Groups = strings.Split(c.groups, "")
		}
		_, err := runOn(t.Context(), t, 2, Selection{Request: c.request}, data)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestLooksLikeID(t *testing.T) {
	scattered := []float64{70, 13, 55, 21, 94, 38, 46, 82}
	for _, c := range []struct {
		name  string
		cells []float64
		want  bool
	}{
		{"x", []float64{3, 1, 2, 8, 5, 4, 7, 6}, true},
		{"x", []float64{10, 20, 35, 40, 50, 61, 70, 99}, true},
		{"x", []float64{99, 70, 61, 50, 40, 35, 20, 10}, true},
		{"Patient ID", scattered, true},
		{"sample_id", scattered, true},
		{"sampleId", scattered, true},
		{"uric acid", scattered, false},
		{"LIPID", scattered, false},
		{"id", []float64{1, 2, 3, 4, 5, 6, 7, 7}, false},
		{"x", []float64{1, 2, 3, 4, 5, 6, 7, 8.5}, false},
	} {
		if looksLikeID(table.Column{Name: c.name}, c.cells) != c.want {
			t.Errorf("%+v is misjudged", c)
		}
	}
}

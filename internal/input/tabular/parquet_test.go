package tabular

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func showAll(set *Set) string { return fmt.Sprint(show(set), set.IDs, set.Groups, set.Weights) }

func TestParquetFromPandas(t *testing.T) {
	script, err := filepath.Abs("testdata/twins.py")
	must(t, err)
	python := mpitest.NeedCondaPython(t)
	t.Chdir(t.TempDir())
	if output, err := exec.CommandContext(t.Context(), python, script).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Run("equals CSV", testParquetEqualsCSV)
	t.Run("index", testParquetIndex)
	t.Run("refusals", testParquetRefusals)
	t.Run("prediction", testParquetPrediction)
}

func checkTwins(t *testing.T, csv string, src Source) {
	t.Helper()
	got, err := loadBothWays(t, src, 1)
	must(t, err)
	name := src.Data
	src.Data, src.Labels = csv, ""
	src.Ignore = slices.DeleteFunc(slices.Clone(src.Ignore), func(c string) bool { return c == "tags" || c == "point" })
	want, err := Load(src)
	must(t, err)
	for j, c := range want.Table.Columns[:min(len(want.Table.Columns), len(got.Table.Columns))] {
		a, b := fmt.Sprint(got.Table.Columns[j], got.Table.Values(j)), fmt.Sprint(c, want.Table.Values(j))
		if a != b {
			t.Errorf("%s has\n%s\nbut %s has\n%s", name, a, csv, b)
		}
	}
	if !t.Failed() && showAll(got) != showAll(want) {
		t.Errorf("%s gives\n%s\nbut %s gives\n%s", name, showAll(got), csv, showAll(want))
	}
}

func testParquetEqualsCSV(t *testing.T) {
	variants, err := filepath.Glob("all-*")
	if must(t, err); len(variants) != 18 {
		t.Fatal(variants)
	}
	for _, name := range variants {
		checkTwins(t, "all.csv", Source{Data: name, Target: "y"})
	}
	for _, name := range []string{"types", "arrow", "shuffled", "range", "named", "uuid"} {
		checkTwins(t, name+".csv", Source{Data: name + ".parquet", Target: "Y"})
	}
	for _, src := range []Source{
		{Target: "bool", Group: "codes", Weights: "weight", ID: "double", Ignore: []string{"text"}},
		{Target: "category", NA: []string{"-999", "red", "?"}},
		{Target: "y", NA: []string{"inf", "?"}},
		{Target: "y", Categorical: []string{"odd", "int", "u64", "decimal", "bool", "digits", "weight", "nothing"}},
	} {
		src.Data = "types.parquet"
		checkTwins(t, "types.csv", src)
	}
	checkTwins(t, "hive.csv", Source{Data: "hive", Target: "y"})
	checkTwins(t, "small.csv", Source{Data: "nested.parquet", Target: "y", Ignore: []string{"tags", "point"}})
	checkTwins(t, "small.csv", Source{Data: "unlabelled.parquet", Labels: "labels.parquet", Target: "y"})
	content, err := os.ReadFile("types.parquet")
	must(t, err)
	checkTwins(t, "types.csv", Source{Data: saved(t, gzipped(t, string(content))), Target: "y"})
}

func testParquetIndex(t *testing.T) {
	for name, wantID := range map[string]string{"numbered.parquet": "22201", "levels.parquet": "10 20"} {
		set, err := Load(Source{Data: name, Target: "byte"})
		must(t, err)
		if last := set.IDs[149]; len(set.Table.Columns) != 2 || !slices.Contains(strings.Fields(wantID), last) {
			t.Errorf("%s has the features %v, and its last id is %s", name, set.Table.Columns, last)
		}
	}
}

func testParquetRefusals(t *testing.T) {
	for name, want := range map[string]string{
		"nested.parquet":                     `column "tags" cannot be read, as it is nested`,
		"unequal":                            `unequal/b.parquet lacks the column "byte"`,
		"stranger":                           "stranger/b.csv is among the Parquet files",
		"delta":                              "Delta table",
		"bomb.parquet":                       "would unpack to far more",
		saved(t, "PAR1\x15\x04 and no more"): "truncated or damaged",
		saved(t, "PARE\x15\x04\x00\x00\x00\x00PARE"): "encrypted",
	} {
		if _, err := Load(Source{Data: name, Target: "y"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	for name, want := range map[string]Look{"hive": Text, "all-restarted": Text, "arrow.parquet": Text,
		"stranger": Unknown, t.TempDir(): NoTable} {
		if got := LookAt(name); got != want {
			t.Errorf("%s looks like %d, want %d", name, got, want)
		}
	}
}

// testParquetPrediction damages a column that the model does not use.
func testParquetPrediction(t *testing.T) {
	column := "byte"
	model := &boost.Model{Stumps: make([]boost.Stump, 1)}
	model.Stumps[0].Feature.Column, model.Stumps[0].Above = &column, 1
	for _, name := range []string{"nested.parquet", "named.parquet"} {
		want, err := LoadFor(model, Source{Data: name}, false)
		must(t, err)
		content, err := os.ReadFile(name)
		must(t, err)
		clear(content[8:400])
		got, err := LoadFor(model, Source{Data: saved(t, string(content))}, false)
		if must(t, err); showAll(got) != showAll(want) || len(got.Table.Columns) != 1 {
			t.Errorf("%s: got %s", name, showAll(got))
		}
	}
}

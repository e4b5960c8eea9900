package tabular

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/internal/sys/floatbytes"
)

// loadBothWays loads a table into memory, and makes sure that a budget which is too small for it changes nothing.
func loadBothWays(t testing.TB, src Source, memory int64) (*Set, error) {
	t.Helper()
	want, wantErr := Load(src)
	src.Memory = memory
	got, err := Load(src)
	if fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("with a file the error is %v, and in memory %v", err, wantErr)
	}
	if err == nil {
		checkSame(t, got, want)
	}
	return want, wantErr
}

func checkSame(t testing.TB, stored, want *Set) {
	t.Helper()
	if stored.Stored == nil || stored.Table.Cells != nil || want.Stored != nil {
		t.Fatal("the cells are not where the budget puts them")
	}
	cells, err := io.ReadAll(io.NewSectionReader(stored.Stored, 0, math.MaxInt64))
	must(t, err)
	if !bytes.Equal(cells, floatbytes.Of(want.Table.Cells)) {
		t.Fatal("the file's cells differ from those in memory")
	}
	// DeepEqual takes a slice for equal to itself, even if it holds NaN.
	stored.Stored, stored.Table.Cells = nil, want.Table.Cells
	if !reflect.DeepEqual(stored, want) {
		t.Fatalf("with a file the set is %+v, and in memory %+v", stored, want)
	}
}

// randomForms spells one table in every form. Its labels have three classes and gaps, and --na 7 is a missing value.
func randomForms(t *testing.T, random *rand.Rand, rows, columns int) (forms map[string]string, labels string) {
	var wide, joined, sparse, idsAndLabels, inOrder strings.Builder
	var byRow []float32
	byColumn, lines := make([]float64, rows*columns), make([]string, columns+1)
	for j := range columns {
		lines[j] = fmt.Sprint("f", j)
	}
	lines[columns] = "y"
	fmt.Fprintln(&wide, strings.Join(lines, ","))
	fmt.Fprintln(&joined, "id,"+strings.Join(lines[:columns], ","))
	for i := range rows {
		label := []string{"1", "2", "3", "1", "2", "NA"}[i%6]
		cells := make([]string, columns)
		sparse.WriteString("\n" + label)
		for j := range cells {
			value := float64(random.IntN(40)) / 4
			byRow, byColumn[j*rows+i] = append(byRow, float32(value)), value
			if j == 0 || random.IntN(3) == 0 {
				fmt.Fprintf(&sparse, " %d:%v", j, value)
			}
			if cells[j] = fmt.Sprint(value); j%5 == 3 {
				cells[j] = []string{"AA", "AG", "GG", "?"}[random.IntN(4)]
			} else if random.IntN(9) == 0 {
				cells[j] = ""
			}
			lines[j] += "," + cells[j]
		}
		lines[columns] += "," + label
		fmt.Fprintln(&wide, strings.Join(cells, ",")+","+label)
		fmt.Fprintf(&joined, "r%d,%s\n", i, strings.Join(cells, ","))
		fmt.Fprintf(&idsAndLabels, "r%d,%s\n", rows-i, label)
		fmt.Fprintln(&inOrder, label)
	}
	shape := fmt.Sprintf("%d, %d", rows, columns)
	return map[string]string{
		"text": wide.String(), "gzip": gzipped(t, wide.String()), "LIBSVM": sparse.String(),
		"joined": joined.String(), "labels by id": "id,y\n" + idsAndLabels.String(),
		"transposed": lines[columns] + "\n" + strings.Join(lines[:columns], "\n"),
		"C":          numpy(t, "<f4", "False", shape, byRow...), "Fortran": numpy(t, "<f8", "True", shape, byColumn...),
	}, inOrder.String()
}

func TestFileHoldsTheSameTableAsMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 12 {
		rows, columns := 20+random.IntN(20), 200+random.IntN(200)
		if trial%3 == 0 {
			rows, columns = columns, rows
		}
		forms, labels := randomForms(t, random, rows, columns)
		named, numbered := []string{"f1", "f8"}, []string{"0", strconv.Itoa(columns - 1)}
		for form, src := range map[string]Source{
			"text":       {Target: "y", Ignore: named},
			"gzip":       {Target: "y", Categorical: named},
			"transposed": {Target: "y", FeaturesInRows: true, Ignore: named},
			"joined":     {Labels: saved(t, forms["labels by id"])},
			"LIBSVM":     {Ignore: numbered[:1]},
			"C":          {Labels: saved(t, labels), Ignore: numbered},
			"Fortran":    {Labels: saved(t, labels), Categorical: numbered},
		} {
			if src.Data = saved(t, forms[form]); trial%2 == 0 {
				src.Positive, src.Negative, src.NA = "1", "3", []string{"NA", "7"}
			}
			// Budgets up to four times the table give blocks and strips of many sizes.
			if _, err := loadBothWays(t, src, 1+int64(trial*rows*columns*2)); err != nil {
				t.Errorf("trial %d, %s: %v", trial, form, err)
			}
		}
	}
}

func TestTemporaryFile(t *testing.T) {
	src, pipe, folder := Source{Data: saved(t, clean), Target: "y"}, filepath.Join(t.TempDir(), "pipe"), t.TempDir()
	want, err := Load(src)
	must(t, err)

	t.Setenv("TMPDIR", folder)
	must(t, unix.Mkfifo(pipe, 0o600))
	written := make(chan error)
	go func() { written <- os.WriteFile(pipe, []byte(clean), 0o600) }()
	piped, err := Load(Source{Data: pipe, Target: "y", Memory: 64})
	must(t, err)
	must(t, <-written)
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("the folder holds %v (%v)", left, err)
	}
	checkSame(t, piped, want)

	t.Setenv("TMPDIR", filepath.Join(folder, "absent"))
	src.Memory = 64
	if _, err := Load(src); err == nil || !strings.Contains(err.Error(), "absent: no such file or directory; TMPDIR") {
		t.Errorf("without a folder: got %v", err)
	}
	src.Memory, src.ForWorkers = 1<<20, true
	if set, err := Load(src); err != nil || set.Stored != nil {
		t.Errorf("a small table did not stay in memory (%v)", err)
	}
}

func TestFailingDiskIsReported(t *testing.T) {
	if _, err := newFileCells(1<<30, 1<<25, 1); err == nil || !strings.Contains(err.Error(), "GiB of disk") {
		t.Errorf("a table larger than the disk: got %v", err)
	}
	cells, err := newFileCells(2, 1, 1)
	must(t, err)
	cells.close()
	cells.putColumn(0, []float64{1, 2})
	if err := cells.err(); cells.column(0, 2)[0] != 0 || err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("a failed write: got %v", err)
	}
}

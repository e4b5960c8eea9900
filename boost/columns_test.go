package boost

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// cellFile counts the bytes that are read, and fails beyond a limit if it has one.
type cellFile struct {
	*bytes.Reader
	read  atomic.Int64
	limit int64
}

func (f *cellFile) ReadAt(p []byte, offset int64) (int, error) {
	if read := f.read.Add(int64(len(p))); f.limit > 0 && read > f.limit {
		return 0, io.ErrClosedPipe
	}
	return f.Reader.ReadAt(p, offset)
}

func storedCopy(rows *Rows) (*Rows, *cellFile) {
	stored, file := *rows, &cellFile{Reader: bytes.NewReader(floatbytes.Of(rows.Table.Cells))}
	stored.Table, stored.Stored = &table.Table{Columns: rows.Table.Columns, Rows: rows.Table.Rows}, file
	return &stored, file
}

// tightMemory is a budget with which the workers together hold about a quarter of the columns.
func tightMemory(t *testing.T, ranks int, training Training, rows *Rows) (budget int64) {
	training.Rounds, training.OnPlan = 1, func(p MemoryPlan) { budget = p.Fixed + p.Prepared/4 }
	trainTable(t, ranks, training, rows)
	return budget
}

func TestColumnsBeyondTheBudgetGiveTheSameModel(t *testing.T) {
	t.Parallel()
	rows := awkwardRows(300, 420, 3)
	for i := range rows.Labels {
		rows.Weights = append(rows.Weights, float64(1+i%4))
	}
	settings := Settings{Variant: Gentle, Rounds: 5, NoReuse: true}
	want := trainTable(t, 1, Training{Settings: settings, Kernel: "reference"}, rows)
	if packed, _ := rows.Pack(); want.DataHash != digest.Of(packed...) {
		t.Errorf("the hash %s is not that of the packed rows", want.DataHash)
	}
	slow := []farm.Slowdown{{Rank: 1, Factor: 8, From: 3}}
	for name, c := range map[string]struct {
		ranks  int
		config farm.Config
	}{
		"alone":   {1, farm.Config{}},
		"moving":  {4, farm.Config{Slow: slow, Sched: sched.Config{Policy: "awf"}}},
		"working": {3, farm.Config{Slow: slow, MasterWorks: true}},
		"elect":   {4, farm.Config{Topology: farm.Elect}},
		"space":   {4, farm.Config{Topology: farm.Space}},
		"tree":    {4, farm.Config{Topology: farm.Tree}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stored, file := storedCopy(rows)
			training := Training{Settings: settings, Farm: c.config}
			training.Farm.Threads = 2
			training.Farm.Memory = tightMemory(t, c.ranks, training, stored) + int64(bit(c.config.MasterWorks))<<16
			training.Farm.Checkpoints.Path = filepath.Join(t.TempDir(), "checkpoint")
			training.Rounds = 2
			trainTable(t, c.ranks, training, stored)
			training.Rounds = settings.Rounds
			file.read.Store(0)
			got := trainTable(t, c.ranks, training, stored)
			if !bytes.Equal(encode(t, got.Model), encode(t, want.Model)) || !reflect.DeepEqual(got.Votes, want.Votes) {
				t.Errorf("got\n%+v\nwant\n%+v", got.Votes, want.Votes)
			}
			if passes := file.read.Load() / file.Size(); got.Record.Resumed != 6 || passes < 5 {
				t.Errorf("%d rounds were resumed, and the cells were read %d times", got.Record.Resumed, passes)
			}
		})
	}
}

// A column with missing values is two candidates, which move one by one.
func TestAWorkerReadsItsColumnsOnceAndReleasesThem(t *testing.T) {
	rows, file := storedCopy(awkwardRows(200, 70, 2))
	source := must[tablepool.Source](t)(tablepool.NewSource(rows.cells(), io.Discard))
	training, place := Training{}, farm.Place{Works: true, Workers: 1, Threads: 1}
	options, _ := training.kernelOptions()
	data := training.tableDataset(rows, source.Candidates(), source, place)
	j := must[job](t)(newJob(data, Settings{}, options, place))
	all := sched.Spans{{To: j.Plan().Items}}
	search := func(wantColumns int64) {
		t.Helper()
		file.read.Store(0)
		result, err := j.Work(all)
		if got := file.read.Load() / (8 * 200); err != nil || got != wantColumns {
			t.Fatalf("%d columns were read with error %v, want %d", got, err, wantColumns)
		}
		if err := j.Apply(result); err != nil {
			t.Fatal(err)
		}
	}
	search(70)
	search(0)
	j.searcher.Release([]int32{0, 4})
	search(1)
	j.searcher.Release(source.Candidates().Siblings(4))
	search(1)
	j.Release(all)
	search(70)
}

func TestAFailedReadEndsTraining(t *testing.T) {
	rows := awkwardRows(40, 14, 2)
	train := func(ranks int, limit int64) (read int64, err error) {
		stored, file := storedCopy(rows)
		file.limit = limit
		_, err = mpitest.InProcess(t, ranks, func(c comm.Comm) (*Result, error) {
			return TrainTable(t.Context(), c, Training{Settings: Settings{Rounds: 2}},
				func() (*Rows, error) { return stored, nil })
		})
		return file.read.Load(), err
	}
	all, _ := train(1, 0)
	for limit := int64(1); limit < all; limit += 8 * 40 {
		if _, err := train(1, limit); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("failing after %d of %d bytes gives %v", limit, all, err)
		}
	}
	if _, err := train(3, all*3/4); err == nil {
		t.Error("a worker's failed fetch is ignored")
	}
}

func TestStoredRowsEqualThoseInMemory(t *testing.T) {
	rows := awkwardRows(37, 14, 2)
	stored, _ := storedCopy(rows)
	chosen := rand.New(rand.NewPCG(1, 2)).Perm(37)[:20]
	want, _ := rows.Subset(chosen).Pack()
	subset := stored.Subset(chosen)
	if got, err := subset.Pack(); err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("the subsets differ, with error %v", err)
	}
	if err := iotest.TestReader(io.NewSectionReader(subset.Stored, 0, int64(len(want[1]))), want[1]); err != nil {
		t.Error(err)
	}
	rows.Table.Values(6)[3] = 9
	if got, want := stored.Check(), rows.Check(); got == nil || got.Error() != want.Error() {
		t.Errorf("a bad category gives %v, want %v", got, want)
	}
}

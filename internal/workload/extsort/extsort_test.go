package extsort

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// plainSort is the twin of the whole package.
func plainSort(records []byte, size int) []byte {
	return bytes.Join(slices.SortedFunc(slices.Chunk(records, size), bytes.Compare), nil)
}

// awkward returns records with few letters, long common parts, and stretches in order or in reverse.
func awkward(random *rand.Rand, count, size int) []byte {
	letters := [][]byte{{0xff}, {0, 0xff}, {0, '\n', 'a', 0x80, 0xff}, nil}[random.IntN(4)]
	records, fixedFrom := make([]byte, count*size), random.IntN(size)*random.IntN(2)
	fixedTo := fixedFrom + random.IntN(size)
	for i := range records {
		if records[i] = byte(random.Uint32()); i%size >= fixedFrom && i%size < fixedTo {
			records[i] = 0xff
		} else if letters != nil {
			records[i] = letters[random.IntN(len(letters))]
		}
	}
	stretch := records[random.IntN(count+1)*random.IntN(2)*size:]
	switch sorted := slices.Collect(slices.Chunk(plainSort(stretch, size), size)); random.IntN(4) {
	case 0:
		slices.Reverse(sorted)
		fallthrough
	case 1:
		copy(stretch, bytes.Join(sorted, nil))
	}
	return records
}

func options(t *testing.T, size int, contents ...[]byte) Options {
	o, folder := Options{RecordSize: size, Format: Auto, WorkDir: t.TempDir()}, t.TempDir()
	for i, content := range contents {
		o.Files = append(o.Files, filepath.Join(folder, fmt.Sprint("in", i)))
		must(0, os.WriteFile(o.Files[i], content, 0o644))(t)
	}
	return o
}

func sortOn(ctx context.Context, ranks int, config farm.Config, o Options) (*Result, error) {
	var workers sync.WaitGroup
	defer workers.Wait()
	comms := local.New(ranks)
	for _, c := range comms[1:] {
		workers.Go(func() { _, _ = Sort(context.WithoutCancel(ctx), c, config, o) })
	}
	return Sort(ctx, comms[0], config, o)
}

func wantSorted(t *testing.T, r *Result, o Options, records []byte) {
	t.Helper()
	if !bytes.Equal(must(os.ReadFile(r.File))(t), plainSort(records, o.RecordSize)) {
		t.Fatalf("%d bytes are sorted wrongly with %+v", len(records), o)
	}
	must(0, r.Close())(t)
	wantNothingLeft(t, o)
}

func wantNothingLeft(t *testing.T, o Options) {
	t.Helper()
	if left := must(os.ReadDir(o.WorkDir))(t); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestSortAgreesWithThePlainSort(t *testing.T) {
	random, mostPasses := rand.New(rand.NewPCG(1, 0)), 0
	for trial := range 80 {
		size, count := []int{1, 7, 8, 13, 100, 100}[trial%6], random.IntN(1+trial*trial)
		records, cut := awkward(random, count, size), random.IntN(count+1)*size
		o := options(t, size, records[:cut], nil, records[cut:])
		o.Format, o.RunSize = Binary, int64(size*(1+count/(1+random.IntN(1<<random.IntN(8)))))
		config := farm.Config{
			Memory: 1, Threads: 1 + random.IntN(8),
			Sched: sched.Config{Policy: sched.Policies()[trial%len(sched.Policies())]},
		}
		r := must(sortOn(t.Context(), 1+random.IntN(3), config, o))(t)
		wantSorted(t, r, o, records)
		mostPasses = max(mostPasses, r.Passes)
	}
	if mostPasses < 3 {
		t.Errorf("no trial took more than %d passes", mostPasses)
	}
}

func TestLargeRunsAndRecordsOnSeveralThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for _, size := range short.Or([]int{100, MaxRecordSize}, []int{10, 100, 100, 100, MaxRecordSize}) {
		records := awkward(random, 3<<20/size, size)
		o := options(t, size, records)
		o.Format, o.RunSize = Binary, 1<<20
		wantSorted(t, must(sortOn(t.Context(), 1, farm.Config{Threads: 3}, o))(t), o, records)
	}
}

func TestSplitPartsEqualRecordsExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 50 {
		var records []byte
		var runs []run
		var owners []int
		for i := range 1 + random.IntN(6) {
			part := plainSort(awkward(random, 1+random.IntN(70), 1), 1)
			runs = append(runs, run{pass: 1, from: int64(len(records)), to: int64(len(records) + len(part))})
			records = append(records, part...)
			for _, b := range part {
				owners = append(owners, int(b)<<8|i)
			}
		}
		slices.Sort(owners)
		want := make([]int64, len(runs))
		for i, r := range runs {
			want[i] = r.from
		}
		for count, owner := range owners {
			want[owner&0xff]++
			got := must(split(runs, int64(count+1), 1, func(_ int, to []byte, at int64) error {
				to[0] = records[at]
				return nil
			}))(t)
			if !slices.Equal(got, want) {
				t.Fatalf("the first %d of %v end at %v, want %v", count+1, runs, got, want)
			}
		}
	}
}

func sample(t *testing.T, s Sample) []byte {
	var text bytes.Buffer
	s.RecordSize = 100
	must(0, s.Write(&text))(t)
	return text.Bytes()
}

func TestPresortedChunksAreFound(t *testing.T) {
	records := sample(t, Sample{Records: 2000, Presorted: 0.25, RunSize: 10000})
	o := options(t, 100, records)
	o.RunSize = 10000
	r := must(sortOn(t.Context(), 2, farm.Config{}, o))(t)
	if wantSorted(t, r, o, records); r.Runs != 20 || r.Presorted != 5 {
		t.Errorf("%d of %d runs were in order, want 5 of 20", r.Presorted, r.Runs)
	}
	o = options(t, 100, plainSort(records, 100))
	o.RunSize = 1000
	r = must(sortOn(t.Context(), 2, farm.Config{Memory: 1}, o))(t)
	if wantSorted(t, r, o, records); r.Passes != 2 {
		t.Errorf("a sorted file took %d passes, want one to read and one to copy", r.Passes)
	}
}

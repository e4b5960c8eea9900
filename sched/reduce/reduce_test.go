package reduce

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it cannot fail
	return data
}

func saved(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "x")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// tally counts the bytes, adds up terms of many sizes that depend on the pass before, and finds the last offset.
type tally struct {
	passes  int
	objects [][]float64
}

func (y *tally) Pass() Pass { return Pass{Done: len(y.objects) == y.passes, Sums: 2, Others: 1} }

func (y *tally) Folder() Fold {
	before := 1.0
	if len(y.objects) > 0 {
		before = y.objects[len(y.objects)-1][1]
	}
	return func(object []float64, chunk Chunk, data []byte) error {
		for _, b := range data {
			object[0]++
			object[1] += float64(int8(b)) * float64(uint64(1)<<(data[0]%50)) / before
		}
		object[2] = -1 / float64(chunk.Offset+1)
		return nil
	}
}

func (*tally) Merge(into, from []float64) { into[0] = max(into[0], from[0]) }

func (y *tally) Next(object []float64) error {
	y.objects = append(y.objects, object)
	return nil
}

// trial is a run of a tally over all of a source.
type trial struct {
	source                   Source
	ranks, passes, chunkSize int
	config                   farm.Config
	afterPass                func(pass int)
}

type ending struct {
	objects  [][]float64
	counts   map[string]int64
	warnings string
	err      error
}

func (r trial) run(t *testing.T) ending {
	e, tallies := ending{counts: map[string]int64{}}, make([]tally, r.ranks)
	r.config.OnWarning = func(w farm.Warning) {
		if e.warnings += w.Text + "\n"; w.Kind != farm.WarnInput {
			t.Errorf("%v is not a warning about the input", w)
		}
	}
	app := App{
		Source: r.source,
		Load: func(store *Store) (index []Extent, _ []byte, _ error) {
			for i, file := range store.Files() {
				index = append(index, Extent{File: i, Size: file.Size, ChunkSize: r.chunkSize})
			}
			return index, nil, nil
		},
		Open: func(_ *Store, _ []byte, place farm.Place) (Reduction, error) {
			tallies[place.Rank].passes = r.passes
			return &tallies[place.Rank], nil
		},
		Progress: func(float64) error {
			if r.afterPass != nil {
				r.afterPass(len(tallies[0].objects))
			}
			return nil
		},
	}
	var group sync.WaitGroup
	ranks := local.New(r.ranks)
	for _, c := range ranks[1:] {
		group.Go(func() { _, _ = Run(t.Context(), c, r.config, app) }) // rank 0 has the error
	}
	record, err := Run(t.Context(), ranks[0], r.config, app)
	group.Wait()
	if e.objects, e.err = tallies[0].objects, err; err == nil {
		for _, w := range record.Workers {
			for name, count := range w.Counts {
				e.counts[name] += count
			}
		}
	}
	return e
}

func (e ending) equals(t *testing.T, want ending) {
	t.Helper()
	if e.err != nil || want.err != nil || !reflect.DeepEqual(e.objects, want.objects) {
		t.Fatalf("got %v (%v), want %v (%v)", e.objects, e.err, want.objects, want.err)
	}
}

func TestTheScheduleChangesNothing(t *testing.T) {
	first, second := noise(1, 10007), noise(2, 333)
	source := Source{Files: [][]string{{saved(t, first)}, {saved(t, second)}}}
	base := trial{source: source, ranks: 1, passes: short.Or(2, 3), chunkSize: 100}
	want, plain, size := base.run(t), 0.0, 0.0
	for _, data := range [][]byte{first, second} {
		for chunk := range slices.Chunk(data, 100) {
			object := make([]float64, 3)
			_ = new(tally).Folder()(object, Chunk{}, chunk)
			plain, size = plain+object[1], size+math.Abs(object[1])
		}
	}
	if got := want.objects[0]; got[0] != 10340 || math.Abs(got[1]-plain) > 1e-14*size || got[2] != -1.0/10001 {
		t.Fatalf("the first object is %v; a plain loop adds up to %v", got, plain)
	}
	remote := Source{Files: [][]string{{serve(t, first).address, serve(t, first).address}, {serve(t, second).address}}}
	var configs []farm.Config
	for i, policy := range sched.Policies() {
		configs = append(configs, farm.Config{
			Sched: sched.Config{Policy: policy}, Threads: 1 + i%3, MasterWorks: i%4 == 0,
		})
	}
	for _, topology := range []farm.Topology{farm.Tree, farm.Elect, farm.Space} {
		configs = append(configs, farm.Config{Topology: topology, Threads: 2})
	}
	for i, config := range configs {
		t.Run(config.Sched.Policy+string(config.Topology), func(t *testing.T) {
			other := base
			other.ranks, other.config = 2+i%3, config
			other.run(t).equals(t, want)
			if !testing.Short() || i%4 == 1 {
				other.source = remote
				other.run(t).equals(t, want)
			}
		})
	}
}

func TestResuming(t *testing.T) {
	data := noise(3, 3<<19)
	r := trial{source: Source{Files: [][]string{{saved(t, data)}}}, ranks: 2, passes: 3, chunkSize: 50000}
	want := r.run(t)
	r.passes, r.config.Checkpoints.Path = 2, filepath.Join(t.TempDir(), "saved")
	r.run(t)
	r.passes, r.source.Files[0][0] = 3, serve(t, data).address
	resumed := r.run(t)
	if resumed.equals(t, want); resumed.counts["chunks"] != 32 {
		t.Errorf("the last pass has 32 chunks, but the counts are %v", resumed.counts)
	}
	data = slices.Clone(data)
	data[len(data)-1]++
	r.source.Files[0][0] = saved(t, data)
	if err := r.run(t).err; !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), "another job") {
		t.Errorf("other data gives %v", err)
	}
}

func TestALocalFileChanges(t *testing.T) {
	path := saved(t, noise(4, 1000))
	r := trial{source: Source{Files: [][]string{{path}}}, ranks: 2, passes: 50, chunkSize: 100, afterPass: func(int) {
		if err := os.Truncate(path, 999); err != nil {
			t.Error(err)
		}
	}}
	err := r.run(t).err
	if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), path+": the file has changed") {
		t.Errorf("got %v", err)
	}
}

func TestAnIndexOutsideTheFilesIsRefused(t *testing.T) {
	for _, index := range [][]Extent{nil, {{1, 0, 5, 1}}, {{0, 6, 5, 1}}, {{0, 0, 5, 0}}, {{0, -1, 5, 1}}} {
		if _, err := newIndex(index, []File{{Size: 10}}); err == nil {
			t.Errorf("%v is accepted", index)
		}
	}
}

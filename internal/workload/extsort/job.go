package extsort

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// run is records in order, from one position up to another in the file of a pass. Pass 0 is the input.
type run struct {
	pass     int
	from, to int64
}

// step is how a round was cut into items. It is part of the round's result, so that a checkpoint
// can be replayed by ranks that would have cut it otherwise.
type step struct {
	Folder workdir.Dir `json:"folder"`
	Items  int         `json:"items"`
	Length int64       `json:"length"` // of an item, in records
	FanIn  int         `json:"fan_in"`
}

// result is stored in checkpoints: every later release must read it, and the passes' files.
type result struct {
	Step     step   `json:"step"`
	Checksum uint64 `json:"checksum"`
	// Presorted lists the items that were in order, and Continuing those of them that follow on from the record before.
	Presorted  []int `json:"presorted"`
	Continuing []int `json:"continuing"`
}

// job is a farm.Job. A round carries the current pass forward by some items.
type job struct {
	setup
	place farm.Place
	gate  *gate
	used  atomic.Pointer[workdir.Dir] // the folder that the applied rounds wrote to

	pass     int
	done     int64 // records of this pass
	runs     []run // those made so far in pass 1, and later those to merge
	fanIn    int   // of this pass, once it has begun
	passSum  uint64
	finished bool

	checksum          uint64
	chunks, presorted int
	latestPass        int
	latestDone        int64

	buffer  []byte
	entries []entry
}

func open(data []byte, place farm.Place, writes *gate) (*job, error) {
	j := &job{place: place, gate: writes, pass: 1}
	if err := json.Unmarshal(data, &j.setup); err != nil {
		return nil, err
	}
	if err := j.Folder.Check(); err != nil {
		return nil, farm.InputError{Err: err}
	}
	return j, nil
}

func (j *job) passFile(pass int) string { return j.Folder.File(fmt.Sprintf("pass%d", pass)) }

func (j *job) step() step {
	s := step{Folder: j.Folder, Length: j.Run}
	if j.pass > 1 {
		s.Length, s.FanIn = j.Piece, j.fanIn
		if j.done == 0 { // groups of about one size
			s.FanIn = ceilDiv(len(j.runs), ceilDiv(len(j.runs), j.FanIn))
		}
	}
	// Even an empty input has an item, which makes the empty output.
	s.Items = int(min(max(ceilDiv(j.Input.Records-j.done, s.Length), 1), int64(j.Items)))
	return s
}

// start is the position of an item's first record.
func (j *job) start(s step, item int) int64 { return min(j.done+int64(item)*s.Length, j.Input.Records) }

func (j *job) Plan() farm.Plan {
	if j.finished {
		return farm.Plan{Done: true}
	}
	return farm.Plan{Items: j.step().Items}
}

func (j *job) Work(items sched.Spans) ([]byte, error) {
	if items.Len() == 0 {
		return nil, nil
	}
	if j.buffer == nil {
		j.buffer = make([]byte, j.Buffer)
	}
	out, err := j.openTarget()
	if err != nil {
		return nil, err
	}
	defer out.Close()
	r := result{Step: j.step()}
	for _, span := range items {
		if j.pass == 1 {
			err = j.sortChunks(span, target{out, j.gate}, &r)
		} else {
			err = j.mergeRange(j.start(r.Step, span.From), j.start(r.Step, span.To), target{out, j.gate}, &r)
		}
		if err != nil {
			return nil, err
		}
	}
	if j.Durable {
		err = out.Sync()
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return nil, writeError(err)
	}
	return json.Marshal(r)
}

// openTarget never shortens the pass's file, as others are writing to it.
func (j *job) openTarget() (*os.File, error) {
	flags := os.O_WRONLY
	if j.done == 0 {
		flags |= os.O_CREATE
	}
	out, err := os.OpenFile(j.passFile(j.pass), flags, 0o666)
	return out, writeError(err)
}

func (*job) Merge(a, b []byte) ([]byte, error) {
	var x, y result
	if err := errors.Join(json.Unmarshal(a, &x), json.Unmarshal(b, &y)); err != nil {
		return nil, err
	}
	return json.Marshal(result{x.Step, x.Checksum + y.Checksum, append(x.Presorted, y.Presorted...), append(x.Continuing, y.Continuing...)})
}

func (j *job) Apply(data []byte) error {
	var r result
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	folder := r.Step.Folder
	if folder != j.Folder && !folder.Exists() {
		return farm.InputError{Err: fmt.Errorf("the checkpoint's work folder %s is gone, or cannot be seen from here: remove the checkpoint to start again", folder)}
	}
	j.used.Store(&folder)
	if j.pass == 1 {
		j.addRuns(r)
	}
	j.Folder, j.fanIn, j.passSum, j.done = folder, r.Step.FanIn, j.passSum+r.Checksum, j.start(r.Step, r.Step.Items)
	if j.latestPass, j.latestDone = j.pass, j.done; j.done < j.Input.Records {
		return nil
	}
	return j.endPass()
}

// addRuns leaves presorted chunks in the input, and joins those that follow on from each other.
func (j *job) addRuns(r result) {
	slices.Sort(r.Presorted)
	slices.Sort(r.Continuing)
	for item := range r.Step.Items {
		next := run{1, j.start(r.Step, item), j.start(r.Step, item+1)}
		if next.from == next.to {
			continue
		}
		j.chunks++
		if _, found := slices.BinarySearch(r.Presorted, item); found {
			next.pass = 0
			j.presorted++
		}
		if _, found := slices.BinarySearch(r.Continuing, item); found && j.runs[len(j.runs)-1].pass == 0 {
			j.runs[len(j.runs)-1].to = next.to
		} else {
			j.runs = append(j.runs, next)
		}
	}
}

func (j *job) endPass() error {
	if j.pass == 1 {
		j.checksum = j.passSum
	} else {
		if j.passSum != j.checksum {
			return errDamaged
		}
		var merged []run
		for group := range slices.Chunk(j.runs, j.fanIn) {
			merged = append(merged, run{j.pass, group[0].from, group[len(group)-1].to})
		}
		j.runs = merged
		if j.place.Rank == 0 && !j.KeepPasses {
			_ = os.Remove(j.passFile(j.pass - 1)) // it only takes room, and goes with the folder at the latest
		}
	}
	j.finished = len(j.runs) == 0 || len(j.runs) == 1 && j.runs[0].pass == j.pass
	j.pass, j.done, j.passSum = j.pass+1, 0, 0
	return nil
}

func (*job) Release(sched.Spans) {}

// inParts cuts the records from one position up to another into parts, works on them side by side,
// and returns the sum of their checksums or the first part's error.
func inParts(from, to int64, parts int, work func(part int, from, to int64) (uint64, error)) (checksum uint64, err error) {
	sums, errs := make([]uint64, parts), make([]error, parts)
	edge := func(part int) int64 { return from + (to-from)*int64(part)/int64(parts) }
	var running sync.WaitGroup
	for part := range parts {
		running.Go(func() { sums[part], errs[part] = work(part, edge(part), edge(part+1)) })
	}
	running.Wait()
	for part, sum := range sums {
		if errs[part] != nil {
			return 0, errs[part]
		}
		checksum += sum
	}
	return checksum, nil
}

package extsort

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// run is a sorted range of records in the file of a pass. Pass 0 is the input.
type run struct {
	pass     int
	from, to int64
	gap      int64 // The file has this many unused bytes before the run. Only that of pass 1 has any.
}

// step is how a round was cut into items. It is part of the round's result, so that a checkpoint
// can be replayed by ranks that would have cut it otherwise.
type step struct {
	Folder workdir.Dir `json:"folder"`
	Items  int         `json:"items"`
	Length int64       `json:"length"` // Length is the number of records in an item.
	FanIn  int         `json:"fan_in"`
	// Each run of pass 1 starts at a multiple of Block bytes. Older checkpoints have none, and their runs no gaps.
	Block int64 `json:"block,omitempty"`
}

// result is stored in checkpoints as JSON. Every later release must read it, and the files of the passes.
type result struct {
	Step     step   `json:"step"`
	Checksum uint64 `json:"checksum"`
	// Presorted lists the items that were in order. Continuing lists those that also extend the previous run.
	Presorted  []int `json:"presorted"`
	Continuing []int `json:"continuing"`
}

// job is a farm.Job. A round carries the current pass forward by some items.
//
// Only Apply changes the state, so every rank has the same one, and a checkpoint's results rebuild it.
// The current pass has written its first done records, and passSum is their checksum.
// After pass 1 the runs cover the input without gaps, and every later pass must end with pass 1's checksum.
type job struct {
	setup
	place farm.Place
	fence *fence
	used  atomic.Pointer[workdir.Dir] // The applied rounds wrote to this folder.

	pass     int
	done     int64
	runs     []run // In pass 1 these are the runs made so far, and later the runs to merge.
	gap      int64 // This is the gap of the latest chunk of pass 1.
	fanIn    int   // The first round of a pass fixes its fan-in.
	passSum  uint64
	finished bool

	checksum          uint64
	chunks, presorted int
	latestPass        int
	latestDone        int64

	buffer  []byte
	entries []entry
}

func open(data []byte, place farm.Place, writes *fence) (*job, error) {
	j := &job{place: place, fence: writes, pass: 1}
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
	s := step{Folder: j.Folder, Length: j.RunLength, Block: blockSize}
	if j.pass > 1 {
		s.Length, s.FanIn = j.MergeLength, j.fanIn
		if j.done == 0 { // Make the groups about equal in size.
			s.FanIn = ceilDiv(len(j.runs), ceilDiv(len(j.runs), j.FanIn))
		}
	}
	// Even an empty input has an item, which makes the empty output.
	s.Items = int(min(max(ceilDiv(j.Input.Records-j.done, s.Length), 1), int64(j.Items)))
	return s
}

// start is the position of an item's first record.
func (j *job) start(s step, item int) int64 { return min(j.done+int64(item)*s.Length, j.Input.Records) }

// offset is where an item of pass 1 starts in that pass's file, in bytes.
func (j *job) offset(s step, item int) int64 {
	size, block := int64(j.Input.RecordSize), max(s.Block, 1)
	first := ceilDiv(j.done*size+j.gap, block)
	return (first + int64(item)*ceilDiv(s.Length*size, block)) * block
}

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
	flags := os.O_WRONLY // The file is never truncated, as other ranks are writing to it.
	if j.done == 0 {
		flags |= os.O_CREATE
	}
	out, err := os.OpenFile(j.passFile(j.pass), flags, 0o666)
	if err != nil {
		return nil, writeError(err)
	}
	defer out.Close()
	r := result{Step: j.step()}
	for _, span := range items {
		if j.pass == 1 {
			err = j.sortChunks(span, out, &r)
		} else {
			err = j.mergeRange(j.start(r.Step, span.From), j.start(r.Step, span.To), out, &r)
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

func (*job) Merge(a, b []byte) ([]byte, error) {
	var x, y result
	if err := errors.Join(json.Unmarshal(a, &x), json.Unmarshal(b, &y)); err != nil {
		return nil, err
	}
	x.Checksum += y.Checksum
	x.Presorted, x.Continuing = append(x.Presorted, y.Presorted...), append(x.Continuing, y.Continuing...)
	return json.Marshal(x)
}

func (j *job) Apply(data []byte) error {
	var r result
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	folder := r.Step.Folder
	if folder != j.Folder && !folder.Exists() {
		return farm.InputError{Err: fmt.Errorf("the checkpoint's work folder %s is gone, or cannot be seen from here: "+
			"remove the checkpoint to start again", folder)}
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
	var next run
	for item := range r.Step.Items {
		next = run{pass: 1, from: j.start(r.Step, item), to: j.start(r.Step, item+1)}
		next.gap = j.offset(r.Step, item) - next.from*int64(j.Input.RecordSize)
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
	j.gap = next.gap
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
			merged = append(merged, run{pass: j.pass, from: group[0].from, to: group[len(group)-1].to})
		}
		j.runs = merged
		if j.place.Rank == 0 && !j.KeepPasses {
			_ = os.Remove(j.passFile(j.pass - 1)) // If this fails, the file goes with the folder.
		}
	}
	j.finished = len(j.runs) == 0 || len(j.runs) == 1 && j.runs[0].pass == j.pass
	j.pass, j.done, j.passSum = j.pass+1, 0, 0
	return nil
}

func (*job) Release(sched.Spans) {}

// inParts cuts a range of records into parts and works on them in parallel.
// It returns the sum of their checksums, and the error of the earliest part that has one.
func inParts(from, to int64, parts int, work func(part int, from, to int64) (uint64, error)) (uint64, error) {
	var checksum atomic.Uint64
	errs := make([]error, parts)
	edge := func(part int) int64 { return from + (to-from)*int64(part)/int64(parts) }
	parallel.For(parts, parts, func(_, part int) {
		var sum uint64
		sum, errs[part] = work(part, edge(part), edge(part+1))
		checksum.Add(sum)
	})
	return checksum.Load(), cmp.Or(errs...)
}

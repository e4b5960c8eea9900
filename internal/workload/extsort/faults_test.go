package extsort

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	line := strings.Repeat("x", 99) + "\n"
	for content, want := range map[string]string{
		line + "short\n": "line 2 has 6 bytes with its line end",
		line + "short":   "line 2 has 5 bytes and no line end",
		line + "\n":      "line 2 has 1 bytes",
		"\ufeff" + line:  "line 1 has 103 bytes",
		strings.Repeat(line, 900) + line[1:] + "y" + line + line: "line 901 has 99 bytes",
		strings.Repeat(line[50:], 4):                             "line 1 has 50 bytes",
		strings.Repeat("\x00", 250):                              "at byte 200, has 50 bytes instead of 100",
		"\x1f\x8b\x08\x00":                                       "gzip",
	} {
		o := options(t, 100, []byte(content))
		o.RunSize = 10000
		_, err := sortOn(t.Context(), 3, farm.Config{}, o)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
		wantNothingLeft(t, o)
	}
}

func TestFilesThatChangeAreNoticed(t *testing.T) {
	records := sample(t, Sample{Records: 400})
	for _, c := range []struct {
		pass          int
		pattern, want string
		content       []byte
	}{
		{1, "in0", "has changed", records[100:]},
		{2, "in0", "has changed", records[100:]},
		{1, "*/pass1", "damaged", records[:100]},
		{1, "*/pass1", "damaged", make([]byte, len(records))},
	} {
		o := options(t, 100, records)
		o.RunSize, o.WorkDir = 2000, filepath.Dir(o.Files[0])
		o.Progress = func(pass int, _, _ int64) {
			if pass == c.pass {
				must(0, os.WriteFile(must(filepath.Glob(filepath.Join(o.WorkDir, c.pattern)))(t)[0], c.content,
					0o644))(t)
			}
		}
		if _, err := sortOn(t.Context(), 1, farm.Config{}, o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("after a change to %s in pass %d: %v", c.pattern, c.pass, err)
		}
		must(0, os.Remove(o.Files[0]))(t)
		wantNothingLeft(t, o)
	}
}

func TestEveryRoundResumesWithOtherSettings(t *testing.T) {
	records := sample(t, Sample{Records: short.Or[int64](12000, 30000), Presorted: 0.3, RunSize: 5000})
	o, sittings := options(t, 100, records), 0
	config := farm.Config{Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved")}}
	for ; ; sittings++ {
		ctx, stop := context.WithCancelCause(t.Context())
		o.Progress = func(int, int64, int64) { stop(farm.ErrInterrupted) }
		o.RunSize, config.Memory, config.Threads = int64(5000+sittings%3*2500), 1<<(sittings%2*30), 8
		r, err := sortOn(ctx, 1+sittings%3, config, o)
		if stop(nil); err == nil {
			wantSorted(t, r, o, records)
			break
		}
		if !errors.As(err, new(*farm.SavedError)) {
			t.Fatal(err)
		}
	}
	if left := must(filepath.Glob(config.Checkpoints.Path + "*"))(t); sittings < 5 || len(left) > 0 {
		t.Errorf("%d interruptions, and %v is left", sittings, left)
	}
}

func TestACheckpointWithoutItsFolderIsRefused(t *testing.T) {
	o := options(t, 100, sample(t, Sample{Records: 10}))
	config := farm.Config{Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved")}}
	must(0, must(sortOn(t.Context(), 1, config, o))(t).folder.Remove())(t)
	if _, err := sortOn(t.Context(), 1, config, o); !errors.As(err, new(farm.InputError)) ||
		!strings.Contains(err.Error(), "is gone") {
		t.Errorf("got %v", err)
	}
	wantNothingLeft(t, o)
}

func TestACheckpointIsBoundToContentAndFormat(t *testing.T) {
	records := sample(t, Sample{Records: 10})
	o := options(t, 100, records)
	config := farm.Config{Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "saved")}}
	sortAs := func(content []byte, size int, format Format) (*Result, error) {
		must(0, os.WriteFile(o.Files[0], content, 0o644))(t)
		must(0, os.Chtimes(o.Files[0], time.Time{}, time.Unix(1e9, 0)))(t)
		o.RecordSize, o.Format = size, format
		return sortOn(t.Context(), 1, config, o)
	}
	must(sortAs(records, 100, Text))(t)
	edited := bytes.Clone(records)
	edited[500] ^= 1
	for _, c := range []struct {
		content []byte
		size    int
		format  Format
		want    string
	}{
		{edited, 100, Text, "the content was"},
		{records, 100, Binary, "whether file 1 is text was"},
		{records, 50, Binary, "--record-size was"},
	} {
		_, err := sortAs(c.content, c.size, c.format)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want bad input with %q", err, c.want)
		}
	}
	r := must(sortAs(records, 100, Auto))(t)
	if wantSorted(t, r, o, records); r.Record.Resumed == 0 {
		t.Error("the refusals have spoilt the checkpoint")
	}
}

// jobs returns a way to open copies of a job of many small items.
func jobs(t *testing.T, records []byte) func() *job {
	o := options(t, 100, records)
	s := setup{
		Input: must(describeInput(o.Files, 100, Auto))(t), Folder: must(workdir.Make(o.WorkDir, "sort"))(t),
		KeepPasses: true,
	}
	s.divideMemory(minMemory, 1, 1, 2000)
	s.FanIn, s.MergeLength, s.Items = 4, 37, 5
	return func() *job { return must(open(must(json.Marshal(s))(t), farm.Place{Threads: 1}, new(fence)))(t) }
}

func TestALateWorkerDoesNoHarm(t *testing.T) {
	records := sample(t, Sample{Records: 500, Presorted: 0.3, RunSize: 2000})
	newJob := jobs(t, records)
	j := newJob()
	var log [][]byte
	for !j.Plan().Done {
		log = append(log, must(j.Work(sched.Spans{{To: j.Plan().Items}}))(t))
		must(0, j.Apply(log[len(log)-1]))(t)
		// Another copy now does the first item of every round so far.
		late := newJob()
		for _, result := range log {
			must(late.Work(sched.Spans{{To: 1}}))(t)
			must(0, late.Apply(result))(t)
		}
	}
	if !bytes.Equal(must(os.ReadFile(j.passFile(j.latestPass)))(t), plainSort(records, 100)) || j.latestPass != 4 {
		t.Errorf("the output of pass %d is wrong", j.latestPass)
	}
}

// Each task writes to an empty file of its own, as to its host's cache, and whole blocks of that are written back.
func TestNoTwoTasksWriteIntoOneBlock(t *testing.T) {
	records := sample(t, Sample{Records: 3000, Presorted: 0.3, RunSize: 30000})
	j := jobs(t, records)()
	j.RunLength, j.MergeLength, j.Items, j.Buffer = 300, 401, 3, 1<<20
	for server := map[int][]byte{}; !j.Plan().Done; {
		path, merged := j.passFile(j.pass), []byte(nil)
		for item := range j.Plan().Items {
			must(0, os.WriteFile(path, nil, 0o644))(t)
			result := must(j.Work(sched.Spans{{From: item, To: item + 1}}))(t)
			if item > 0 {
				result = must(j.Merge(merged, result))(t)
			}
			merged = result
			cache := must(os.ReadFile(path))(t)
			file := append(server[j.pass], make([]byte, max(len(cache)-len(server[j.pass]), 0))...)
			for at := 0; at < len(cache); at += blockSize {
				if block := cache[at:min(at+blockSize, len(cache))]; len(bytes.Trim(block, "\x00")) > 0 {
					copy(file[at:], block)
				}
			}
			server[j.pass] = file
		}
		must(0, os.WriteFile(path, server[j.pass], 0o644))(t)
		must(0, j.Apply(merged))(t)
	}
	if !bytes.Equal(must(os.ReadFile(j.passFile(j.latestPass)))(t), plainSort(records, 100)) || j.latestPass < 3 {
		t.Errorf("the output of pass %d is wrong", j.latestPass)
	}
}

func TestATaskThatOutlastsTheSortWritesNothing(t *testing.T) {
	j := jobs(t, sample(t, Sample{Records: 50}))()
	j.fence.close()
	_, err := j.Work(sched.Spans{{To: 1}})
	if written := must(os.ReadFile(j.passFile(1)))(t); err == nil || len(written) > 0 {
		t.Errorf("%d bytes were written, with the error %v", len(written), err)
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	j := jobs(t, sample(t, Sample{Records: 50}))()
	must(0, os.Symlink("/dev/full", j.passFile(1)))(t)
	if _, err := j.Work(sched.Spans{{To: 1}}); !errors.Is(err, syscall.ENOSPC) ||
		!strings.Contains(err.Error(), "--work-dir") {
		t.Errorf("got %v", err)
	}
}

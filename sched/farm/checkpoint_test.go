package farm_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

func checkpointed(path string, ranks, rounds int) (tr *trial, notices *[]string) {
	tr, notices = newTrial(ranks, 40, rounds), new([]string)
	tr.config.Checkpoints.Path = path
	tr.config.Notice = func(text string) { *notices = append(*notices, text) }
	return tr, notices
}

func resumes(t *testing.T, path string, ranks, rounds, from int) []string {
	t.Helper()
	tr, notices := checkpointed(path, ranks, rounds)
	if tr.succeed(t); tr.record.Resumed != from || len(tr.record.Rounds) != rounds-from {
		t.Errorf("resumed from round %d and ran %d more, want %d of %d",
			tr.record.Resumed, len(tr.record.Rounds), from, rounds)
	}
	return *notices
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func write(t *testing.T, path string, file []byte) {
	t.Helper()
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAFinishedJobTakesMoreOrFewerRounds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job")
	resumes(t, path, 3, 4, 0)
	resumes(t, path, 1, 7, 4)
	resumes(t, path, 2, 2, 2)
	resumes(t, path, 5, 7, 7) // The shorter job has lost nothing.
}

func TestAnInterruptionOnAnyRankSaves(t *testing.T) {
	for _, interrupted := range []int{0, 2} {
		path := filepath.Join(t.TempDir(), "job")
		tr, _ := checkpointed("", 3, 100000)
		ctx, cancel := context.WithCancelCause(t.Context())
		tr.config.Checkpoints.Rescue, tr.contexts = path, map[int]context.Context{interrupted: ctx}
		tr.hook = func(_, round int) error {
			if round == 4 {
				cancel(farm.ErrInterrupted)
			}
			return nil
		}
		tr.run(t.Context(), tr.app())
		tr.failed(t, "interrupted; the work up to round")
		saved, is := errors.AsType[*farm.SavedError](tr.errs[0])
		if !is || saved.Rounds < 3 {
			t.Fatalf("rank 0 returned %v", tr.errs[0])
		}
		record := farm.RecordSoFar(tr.errs[0])
		// On a busy machine, one worker may take all the items before the other asks.
		if w := record.Workers; len(record.Rounds) != saved.Rounds || len(w) != 2 ||
			w[0].Compute+w[1].Compute == 0 || w[1].Compute+w[1].Wait == 0 {
			t.Errorf("the record of %d rounds is %+v", saved.Rounds, record)
		}
		resumes(t, path, 2, saved.Rounds+2, saved.Rounds)
	}
}

func TestAFailedJobIsSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job")
	tr, _ := checkpointed(path, 3, 9)
	tr.config.Checkpoints.Every = 1 << 62
	tr.hook = func(_, round int) error { return map[int]error{5: errors.New("no luck")}[round] }
	tr.run(t.Context(), tr.app())
	tr.failed(t, "no luck")
	resumes(t, path, 2, 9, 4)
}

func TestADamagedCheckpointFallsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job")
	resumes(t, path, 1, 4, 0)
	resumes(t, path, 1, 5, 4)
	whole, previous := read(t, path), read(t, path+".prev")
	for at := 0; at < len(whole); at += 13 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{whole[:at], flipped} {
			write(t, path, damaged)
			if notices := resumes(t, path, 1, 5, 4); !strings.Contains(notices[0], "damaged") {
				t.Errorf("the notices are %q", notices)
			}
			if len(farm.Checkpoints{Path: path}.RoundSeconds()) != 5 || !bytes.Equal(read(t, path+".prev"), previous) {
				t.Fatal("the checkpoints were not restored")
			}
		}
	}
}

func TestUnusableCheckpointsAreRefusedAndKept(t *testing.T) {
	other := filepath.Join(t.TempDir(), "job")
	resumes(t, other, 1, 2, 0)
	for want, file := range map[string][]byte{
		"is not a checkpoint":               []byte("my notes, which are not to be lost\n"),
		"there is no whole one before it":   read(t, other)[:60],
		"another job: the data was SHA-256": read(t, other),
	} {
		path := filepath.Join(t.TempDir(), "job")
		write(t, path, file)
		tr, _ := checkpointed(path, 2, 3)
		tr.data = [][]byte{{1}}
		tr.run(t.Context(), tr.app())
		if tr.failed(t, want, path); !errors.As(tr.errs[0], new(farm.InputError)) || !bytes.Equal(read(t, path), file) {
			t.Errorf("%v is no InputError, or the file has changed", tr.errs[0])
		}
	}
}

// blockSaves makes every save but the first wait, on a pipe in the place of the previous checkpoint.
func blockSaves(t *testing.T, c farm.Checkpoints) (unblock func()) {
	t.Helper()
	if err := syscall.Mkfifo(c.Previous(), 0o600); err != nil {
		t.Fatal(err)
	}
	return sync.OnceFunc(func() {
		pipe, err := os.OpenFile(c.Previous(), os.O_RDWR, 0)
		if err != nil {
			t.Error(err)
		}
		t.Cleanup(func() { _ = pipe.Close() })
	})
}

func TestRoundsAndHeartbeatsGoOnWhileASaveIsBlocked(t *testing.T) {
	t.Parallel()
	const rounds = 20
	path := filepath.Join(t.TempDir(), "job")
	resumes(t, path, 1, 1, 0)
	tr, _ := checkpointed(path, 3, rounds)
	tr.config.StallTimeout = 500 * time.Millisecond
	unblock, app, left := blockSaves(t, tr.config.Checkpoints), tr.app(), rounds-1
	app.Progress = func(float64) error {
		if left--; left == 0 {
			time.AfterFunc(2*tr.config.StallTimeout, unblock)
		}
		return nil
	}
	if tr.run(t.Context(), app); errors.Join(tr.errs...) != nil {
		t.Fatal(tr.errs)
	}
	resumes(t, path, 1, rounds, rounds)
}

func TestTasksGoOnWhileASaveIsBlocked(t *testing.T) {
	t.Parallel()
	const rounds = 5
	config := farm.Config{Threads: 1, Checkpoints: farm.Checkpoints{Path: filepath.Join(t.TempDir(), "job")}}
	unblock := blockSaves(t, config.Checkpoints)
	_, _, err := farm.RunTasks(t.Context(), local.New(1)[0], config, farm.Tasks[int, int, int, int]{
		Start: func(_ *int, queue *farm.Queue[int]) (int, error) { queue.Add(1, farm.Terms{}); return 1, nil },
		Work:  func(_, task int) (int, error) { time.Sleep(time.Millisecond); return task, nil },
		Done: func(round *int, queue *farm.Queue[int], _ farm.Outcome[int, int]) error {
			if *round < rounds {
				queue.Add(1, farm.Terms{})
			} else {
				unblock()
			}
			return nil
		},
		Progress: func(round *int, _ *farm.Queue[int]) { *round++ },
	})
	if saved := len(config.Checkpoints.RoundSeconds()); err != nil || saved <= rounds {
		t.Errorf("%d rounds are saved: %v", saved, err)
	}
}

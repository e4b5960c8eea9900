package farm_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
	resumes(t, path, 1, 5, 0)
	whole, previous := read(t, path), read(t, path+".prev")
	for at := 0; at < len(whole); at += 13 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{whole[:at], flipped} {
			write(t, path, damaged)
			if notices := resumes(t, path, 1, 5, 4); !strings.Contains(notices[0], "damaged") {
				t.Errorf("the notices are %q", notices)
			}
			if !bytes.Equal(read(t, path), whole) || !bytes.Equal(read(t, path+".prev"), previous) {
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

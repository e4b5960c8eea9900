package study

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// The fixture stands for the studies that users keep: never write it anew.
func TestFormat1StillOpens(t *testing.T) {
	s, err := Read("testdata/format1")
	if err != nil {
		t.Fatal(err)
	}
	runs, missing, err := s.Runs()
	if err != nil || len(runs) != 1 || runs[0].Ranks != 3 || !slices.Equal(missing, []string{"n5_awf-b_c8_tree_r2"}) {
		t.Fatal(runs, missing, err)
	}
	const want = "train --data=/data/x.npy --labels=/data/y.npy --threads=1 " +
		"--examples=180 --sched=awf-b --chunk=8 --topology=tree --out="
	if got := strings.Join(s.Arguments(s.Points[1]), " "); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestAnInterruptedRunIsNotDone(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	s, err := Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	p := s.Points[0]
	finished, err := os.ReadFile(s.path(p, recordName))
	if err != nil || !s.Done(p) {
		t.Fatalf("%s is not done: %v", p.Name(), err)
	}
	interrupted := strings.Replace(string(finished), `"stop": "rounds"`, `"stop": "interrupted"`, 1)
	if err := os.WriteFile(s.path(p, recordName), []byte(interrupted), 0o644); err != nil {
		t.Fatal(err)
	}
	runs, missing, err := s.Runs()
	if s.Done(p) || err != nil || len(runs) > 0 || !slices.Contains(missing, p.Name()) {
		t.Errorf("%d runs are done, and %v are missing: %v", len(runs), missing, err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		`{"format": 2, "train": 1}`: "study of format 2",
		`{"format": 1}`:             `"train" is missing`,
		`{"format": 1, "train": ["a"], ` +
			`"points": [{"ranks": 1, "policy": "/../a", "topology": "tree", "repeat": 1}]}`: "point 1 has impossible",
	} {
		if _, err := decode([]byte(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}

func TestEachRepeatIsShuffledByTheSeed(t *testing.T) {
	sweep := Sweep{
		Ranks: []int{1, 2, 3, 2}, Chunks: []int{0, 9}, Policies: []string{"a", "b"},
		Topologies: []string{"c"}, Repeats: 2, Seed: 1,
	}
	points, seen := sweep.Points(), map[Point]bool{}
	alike := 0
	for i, p := range points {
		if seen[p] || p.Repeat != 1+i/12 {
			t.Errorf("place %d has %+v", i, p)
		}
		seen[p] = true
		if p.Repeat--; i >= 12 && p == points[i-12] {
			alike++
		}
	}
	if len(points) != 24 || alike == 12 || !slices.Equal(points, sweep.Points()) {
		t.Errorf("got %v", points)
	}
	if sweep.Seed++; slices.Equal(points, sweep.Points()) {
		t.Error("the seed changes nothing")
	}
}

func TestOneCommandAtATime(t *testing.T) {
	folder := t.TempDir()
	lock, err := Lock(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if _, err := Lock(folder); !strings.Contains(fmt.Sprint(err), "another gridboost study") {
		t.Errorf("got %v", err)
	}
}

func TestSecretsOfURLsAreUsedButNotStored(t *testing.T) {
	folder := t.TempDir()
	for _, flag := range []string{"--data=http://u:secret@h/x?key=secret", "--data=http://u:secret@h/x?key=secret2"} {
		s, err := Open(folder, Task{Command: "run pca", Train: []string{flag}}, false)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Save(nil); err != nil || !slices.Contains(s.Arguments(Point{}), flag) {
			t.Errorf("a point gets %v, after the error %v", s.Arguments(Point{}), err)
		}
		if stored, err := Read(folder); err != nil || !slices.Equal(stored.Train, []string{"--data=http://h/x"}) {
			t.Errorf("read %v: %v", stored, err)
		}
	}
}

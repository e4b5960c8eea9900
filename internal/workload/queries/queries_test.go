package queries

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

func save(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// onRanks runs a job in this process, and returns its output.
func onRanks(t *testing.T, ranks int, config farm.Config, r Request) ([]byte, *Output, error) {
	var others sync.WaitGroup
	defer others.Wait()
	world := local.New(ranks)
	for _, c := range world[1:] {
		others.Go(func() { _, _ = Run(t.Context(), c, config, r) })
	}
	output, err := Run(t.Context(), world[0], config, r)
	if err != nil {
		return nil, nil, err
	}
	var all bytes.Buffer
	if err := output.Write(&all); err != nil {
		return nil, nil, err
	}
	return all.Bytes(), output, output.Clear()
}

func entries(folder string) (names []string) {
	found, _ := os.ReadDir(folder)
	for _, entry := range found {
		names = append(names, entry.Name())
	}
	return names
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestOutputIsThatOfTheCommandsOneByOne(t *testing.T) {
	folder, work := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", work)
	var fine, coarse []string
	var contents [][]byte
	for i, size := range []int{10, 0, 1 << 20, 32, 33, 5000, 0, 1, 700, 9, 400_000, 3} {
		contents = append(contents, noise(byte(i), size))
		fine = append(fine, save(t, filepath.Join(folder, fmt.Sprintf("a \"b'\n\xff%d", i)), contents[i]))
		if i%4 == 3 {
			coarse = append(coarse, save(t, filepath.Join(folder, fmt.Sprint("c", i)),
				slices.Concat(contents[i-3:]...)))
		}
	}
	all, queries := slices.Concat(contents...), []string{"0", "a", "z"}
	var want []byte
	for _, query := range queries {
		want = append(want, bytes.ReplaceAll(all, []byte(query), []byte("#"))...)
	}
	byName := Command{Words: []string{"sh", "-c", `LC_ALL=C tr "$0" '#' <"$1"`, "{query}", "{fragment}"}}
	requests := []Request{
		{Command: byName, Inputs: Inputs{Fragments: fine}},
		{Command: byName, Inputs: Inputs{Partitions: [][]string{fine, coarse}}},
		{Command: byName, Inputs: Inputs{Data: fine, Records: Records{kind: "lines"}}},
		{Command: Command{Words: []string{"env", "LC_ALL=C", "tr", "{query}", "#"}},
			Inputs: Inputs{Data: coarse, Records: Records{"bytes", 1}}},
	}
	random := rand.New(rand.NewPCG(1, 0))
	policies := []string{"hff", "hff-factor", "adaptive", "auto", "static"}
	for _, policy := range short.Or(policies[1:3], policies) {
		for kind, r := range requests {
			r.Queries = queries
			ranks := 1 + random.IntN(4)
			config := farm.Config{
				Sched: sched.Config{Policy: policy}, Threads: 1 + random.IntN(3), MasterWorks: random.IntN(2) == 0,
				Topology: []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space}[random.IntN(4)],
			}
			if kind >= 2 {
				config.Sched.Chunk = 500
			}
			if got, _, err := onRanks(t, ranks, config, r); err != nil || !bytes.Equal(got, want) {
				t.Errorf("request %d on %d ranks with %+v: %d bytes differ from the %d wanted: %v", kind, ranks,
					config, len(got), len(want), err)
			}
		}
	}
	if left := entries(work); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

// Each command ends only once the other has started.
func TestThreadsRunCommandsInParallel(t *testing.T) {
	for _, policy := range []string{"hff", "adaptive", "ss"} {
		folder := t.TempDir()
		script := `: >"$0.up"; for i in $(seq 3000); do
		[ -e "$1/a.up" -a -e "$1/b.up" ] && exit; sleep 0.01; done; exit 1`
		r := Request{Command: Command{Words: []string{"sh", "-c", script, "{fragment}", folder}}}
		r.Fragments = []string{save(t, filepath.Join(folder, "a"), nil), save(t, filepath.Join(folder, "b"), nil)}
		config := farm.Config{Sched: sched.Config{Policy: policy}, Threads: 2, Workers: 1}
		if _, _, err := onRanks(t, 3, config, r); err != nil {
			t.Error(policy, err)
		}
	}
}

func TestResumingKeepsLargeOutputs(t *testing.T) {
	folder, saved := t.TempDir(), t.TempDir()
	large, second := noise(1, inlineInQuery+1), filepath.Join(folder, "second")
	var r Request
	r.Fragments = []string{save(t, filepath.Join(folder, "large"), large)}
	r.Command.Words = []string{"sh", "-c", `echo "$0"; cat "$1"; [ "$0" != two ] || [ -e "$2" ]`, "{query}",
		"{fragment}", second}
	r.Queries = []string{"one", "two"}
	config := farm.Config{Checkpoints: farm.Checkpoints{Path: filepath.Join(saved, "saved")}}
	if _, _, err := onRanks(t, 2, config, r); err == nil || !strings.Contains(err.Error(), "query two on fragment") {
		t.Fatalf("the second query ends with %v", err)
	}
	save(t, second, nil)

	other, elsewhere := r, r
	other.Queries, elsewhere.WorkDir = []string{"one", "three"}, t.TempDir()
	for message, r := range map[string]Request{"belongs to another job": other, "needs the work folder": elsewhere} {
		if _, _, err := onRanks(t, 1, config, r); !errors.As(err, new(farm.InputError)) ||
			!strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}

	got, output, err := onRanks(t, 3, config, r)
	if err != nil || !bytes.Equal(got, slices.Concat([]byte("one\n"), large, []byte("two\n"), large)) ||
		output.Record.Resumed != 1 {
		t.Fatalf("resuming gives %d bytes and %v", len(got), err)
	}
	if left := entries(saved); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func TestACheckpointIsBoundToItsScriptAndContent(t *testing.T) {
	const script = "#!/bin/sh\ncat \"$2\"; [ $1 = one ] || [ -e ready ] # 1\n"
	for _, c := range []struct {
		program []string
		edited  string
	}{
		{[]string{"./script"}, "script"}, {[]string{"sh", "script"}, "script"}, {[]string{"sh", "script"}, "fragment"},
	} {
		t.Chdir(t.TempDir())
		// The edits keep each file's size and time.
		write := func(path, content string) {
			err := os.WriteFile(path, []byte(content), 0o755)
			if err := errors.Join(err, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))); err != nil {
				t.Fatal(err)
			}
		}
		write("script", script)
		write("fragment", script)
		var r Request
		r.Command.Words = slices.Concat(c.program, []string{"{query}", "{fragment}"})
		r.Fragments, r.Queries = []string{"fragment"}, []string{"one", "two"}
		config := farm.Config{Checkpoints: farm.Checkpoints{Path: "saved"}}
		if _, _, err := onRanks(t, 1, config, r); err == nil || !strings.Contains(err.Error(), "query two") {
			t.Fatalf("%v: the second query ends with %v", c, err)
		}
		write("ready", "")

		write(c.edited, strings.Replace(script, "# 1", "# 2", 1))
		_, _, err := onRanks(t, 1, config, r)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), "the content was") {
			t.Errorf("%v: the edit gives %v", c, err)
		}

		write(c.edited, script)
		got, output, err := onRanks(t, 1, config, r)
		if err != nil || string(got) != script+script || output.Record.Resumed != 1 {
			t.Errorf("%v: resuming gives %q and %v", c, got, err)
		}
	}
}

func TestOnlyLargeOutputsNeedTheFolder(t *testing.T) {
	s, err := newSpillDir(t.TempDir(), farm.Checkpoints{}, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	large := s.newCollector(100)
	if _, err := large.Write(noise(1, 101)); err != nil {
		t.Fatal(err)
	}
	p, err := large.finish(sched.Span{To: 1})
	if err != nil {
		t.Fatal(err)
	}
	save(t, s.path(p.content), noise(2, 101))
	if err := s.copy(new(bytes.Buffer), p); err == nil {
		t.Error("a changed output passes")
	}

	s.Token += "-of-another-host"
	c := s.newCollector(100)
	if _, err := c.Write(make([]byte, 100)); err != nil {
		t.Error(err)
	}
	if _, err := c.Write([]byte{0}); !errors.As(err, new(farm.InputError)) ||
		!strings.Contains(err.Error(), "not shared with this host") {
		t.Errorf("got %v", err)
	}
}

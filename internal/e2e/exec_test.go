package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func execLine(flags []string, command ...string) []string {
	return slices.Concat([]string{"run", "exec"}, flags, []string{"--"}, command)
}

// blastFixture is 8 fragments of a database, the same as 2, and queries with relatives in most of them.
type blastFixture struct {
	folder            string
	fragments, coarse []string
	queries           []string
}

func newBlastFixture(t *testing.T) blastFixture {
	mpitest.Need(t, "blastn")
	t.Setenv("BLAST_USAGE_REPORT", "false") // or BLAST reports each run to its makers
	random := rand.New(rand.NewPCG(8, 0))
	mutated := func(sequence []byte, rate float64) []byte {
		sequence = slices.Clone(sequence)
		for i := range sequence {
			if random.Float64() < rate {
				sequence[i] = "ACGT"[random.IntN(4)]
			}
		}
		return sequence
	}
	b, ancestor := blastFixture{folder: t.TempDir()}, mutated(make([]byte, 400), 1)
	save := func(name string, content []byte) string {
		writeFile(t, filepath.Join(b.folder, name), content)
		return filepath.Join(b.folder, name)
	}
	var half []byte
	for i, relatives := range []int{2, 0, 1, 60, 3, 0, 9, 1} {
		fasta := fmt.Appendf(nil, ">s%d_other\n%s\n", i, mutated(ancestor, 1))
		for k := range relatives {
			fasta = fmt.Appendf(fasta, ">s%d_%02d\n%s\n", i, k, mutated(ancestor, 0.05))
		}
		b.fragments, half = append(b.fragments, save(fmt.Sprintf("fine%d.fa", i), fasta)), append(half, fasta...)
		if i%4 == 3 {
			b.coarse, half = append(b.coarse, save(fmt.Sprintf("coarse%d.fa", i/4), half)), nil
		}
	}
	for _, path := range slices.Concat(b.fragments, b.coarse) {
		run(t, exec.Command(mpitest.Need(t, "makeblastdb"), "-dbtype", "nucl", "-in", path)).must(t)
	}
	for i := range 3 {
		b.queries = append(b.queries, save(fmt.Sprintf("query%d.fa", i),
			fmt.Appendf(nil, ">q%d\n%s\n", i, mutated(ancestor, 0.03))))
	}
	return b
}

func TestExecBlast(t *testing.T) {
	b := newBlastFixture(t)
	search := func(db, query string) []string {
		return []string{"blastn", "-db", db, "-query", query, "-outfmt", "6", "-dbsize", "100000", "-searchsp",
			"40000000"}
	}
	var want, sorted string
	for _, query := range b.queries {
		for _, fragment := range b.fragments {
			words := search(fragment, query)
			hits := run(t, exec.Command(words[0], words[1:]...)).must(t)
			want, sorted = want+hits, sorted+strings.Join(slices.Sorted(strings.Lines(hits)), "")
		}
	}
	if hits := strings.Count(want, "\n"); hits < 200 {
		t.Fatalf("blastn finds only %d of 228 relatives", hits)
	}
	queries := []string{"--query-files", filepath.Join(b.folder, "query*.fa")}
	whole := append([]string{"--fragment", filepath.Join(b.folder, "fine*.fa")}, queries...)
	same := func(t *testing.T, o outcome, want string) {
		t.Helper()
		if got := o.must(t); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", o.line, got, want)
		}
	}
	program := build(t, mpitest.OpenMPI)
	sideBySide(t, map[string]func(*testing.T){
		"fragments": func(t *testing.T) {
			same(t, launch(t, mpitest.OpenMPI, 3,
				execLine(slices.Concat(whole, []string{"--threads=2"}), search("{fragment}", "{query}")...)...), want)
		},
		"partitions": func(t *testing.T) {
			flags := append([]string{"--partition", filepath.Join(b.folder, "fine*.fa"), "--partition",
				filepath.Join(b.folder, "coarse*.fa"), "--chunk=4", "--threads=1"}, queries...)
			command := append([]string{"sh", "-c", `"$@" | LC_ALL=C sort`, "sh"}, search("{fragment}", "{query}")...)
			same(t, launch(t, mpitest.OpenMPI, 3, execLine(flags, command...)...), sorted)
		},
		"split queries": func(t *testing.T) {
			words := search(b.coarse[1], b.fragments[6])
			flags := []string{"--data", b.fragments[6], "--split=fasta", "--chunk=3", "--threads=1"}
			same(t, launch(t, mpitest.OpenMPI, 3, execLine(flags, search(b.coarse[1], "{fragment}")...)...),
				run(t, exec.Command(words[0], words[1:]...)).must(t))
		},
		"a worker is killed": func(t *testing.T) {
			// The first command of the second query kills the rank that runs it.
			script := `case $6 in *query1.fa) mkdir "$1" 2>/dev/null && kill -s KILL $PPID;; esac; shift; exec "$@"`
			command := append([]string{"sh", "-c", script, "sh", filepath.Join(t.TempDir(), "killed")},
				search("{fragment}", "{query}")...)
			o := run(t, surviving(mpitest.OpenMPI).Command(t, 3, program,
				execLine(slices.Concat(whole, []string{stallTimeout, "--threads=1"}), command...)...))
			if same(t, o, want); !strings.Contains(o.stderr, "going on without it") {
				t.Errorf("no worker was lost:\n%s", o.stderr)
			}
		},
	})
}

// Each command holds a pipe open through a child of its own. The pipe ends when all of them have.
func TestExecLeavesNoProcess(t *testing.T) {
	program := build(t, mpitest.OpenMPI)
	test := func(ranks int, disturb func(j *liveJob, folder string), ending string) func(*testing.T) {
		return func(t *testing.T) {
			folder, work := t.TempDir(), t.TempDir()
			data, pipe := filepath.Join(folder, "data"), filepath.Join(folder, "pipe")
			writeFile(t, data, []byte("a\nb\n"))
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			held := must(os.OpenFile(pipe, os.O_RDWR, 0))(t)
			reader := must(os.Open(pipe))(t)
			defer reader.Close()
			script := `head -c 3000000 /dev/zero; (echo; sleep 100; :) >"$1/pipe" 2>&1 &
				until [ -e "$1/fail" ] && grep -q a "$2"; do sleep 0.1; done; exit 3`
			line := execLine([]string{"--data", data, "--split=lines", "--threads", fmt.Sprint(2 / max(ranks-1, 1)),
				"--work-dir", work},
				"sh", "-c", script, "sh", folder, "{fragment}")
			command := exec.CommandContext(t.Context(), program, line...)
			if ranks > 0 {
				command = mpitest.OpenMPI.Command(t, ranks, program, line...)
			}
			command.Env = append(command.Environ(), "TMPDIR="+work)
			j := startLive(t, command)
			_ = reader.SetDeadline(time.Now().Add(time.Minute))
			for range 2 {
				must(reader.Read(make([]byte, 1)))(t)
			}
			_ = held.Close()
			disturb(j, folder)
			o := j.end()
			if _, err := reader.Read(make([]byte, 1)); os.IsTimeout(err) {
				t.Errorf("a command has outlived %s", o.line)
			}
			if ending != "" {
				o.endsWith(t, 1, ending)
				if left := must(filepath.Glob(filepath.Join(work, "gridboost*")))(t); len(left) > 0 {
					t.Errorf("%v is left behind", left)
				}
			}
		}
	}
	fail := func(j *liveJob, folder string) { writeFile(j.t, filepath.Join(folder, "fail"), nil) }
	sideBySide(t, map[string]func(*testing.T){
		"interrupted": test(0, func(j *liveJob, _ string) { j.signal(j.command.Process, syscall.SIGINT) },
			"interrupted by SIGINT"),
		"killed":              test(0, func(j *liveJob, _ string) { j.signal(j.command.Process, syscall.SIGKILL) }, ""),
		"a failure elsewhere": test(3, fail, `rank \d on .*: bytes 0 to 2 of .*data: sh -c .* ended with status 3`),
	})
}

// A command that is an MPI program itself must not take itself for a rank.
func TestExecHidesTheLauncher(t *testing.T) {
	t.Parallel()
	for _, m := range mpitest.All {
		t.Run(m.Name, func(t *testing.T) {
			program := build(t, m)
			inner := []string{
				"sh", "-c", `exec "$0" run exec --fragment "$1" -- echo "{frag""ment}"`, program, "{fragment}",
			}
			first, second := filepath.Join(checkout, "go.mod"), filepath.Join(checkout, "go.sum")
			line := execLine([]string{"--fragment", first, "--fragment", second}, inner...)
			if got := launch(t, m, 2, line...).must(t); got != first+"\n"+second+"\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}

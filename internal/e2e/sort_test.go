package e2e_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// sortCase is a file to sort, alone in its folder, and what sort(1) makes of it.
type sortCase struct {
	t                     *testing.T
	in, out, report, want string
}

func newSortCase(t *testing.T, content string) sortCase {
	t.Helper()
	folder := t.TempDir()
	c := sortCase{
		t: t, in: filepath.Join(folder, "in"), out: filepath.Join(folder, "out"),
		report: filepath.Join(t.TempDir(), "run.json"),
	}
	writeFile(t, c.in, []byte(content))
	peer := exec.Command(mpitest.Need(t, "sort"), c.in)
	peer.Env = []string{"LC_ALL=C"}
	c.want = run(t, peer).must(t)
	return c
}

func (c sortCase) with(flags ...string) []string {
	return append([]string{"run", "sort", c.in, "--out", c.out, "--report", c.report}, flags...)
}

type sortRecord struct {
	runRecord
	Workers []struct {
		PeakMemory int64 `json:"peak_memory"`
	}
}

// agrees wants sort's output, and nothing else left in the folder.
func (c sortCase) agrees(o outcome) sortRecord {
	c.t.Helper()
	if o.must(c.t); string(must(os.ReadFile(c.out))(c.t)) != c.want {
		c.t.Fatalf("%s differs from sort:\n%s", o.line, o.stderr)
	}
	for _, left := range must(os.ReadDir(filepath.Dir(c.in)))(c.t) {
		if left.Name() != "in" && left.Name() != "out" {
			c.t.Errorf("%s leaves %s", o.line, left.Name())
		}
	}
	return fromJSON[sortRecord](c.t, string(must(os.ReadFile(c.report))(c.t)))
}

// awkwardLines have duplicates, long common prefixes, and bytes both above 127 and below the newline.
func awkwardLines(count int, end string) string {
	random := rand.New(rand.NewPCG(1, 0))
	var text strings.Builder
	for range count {
		line := bytes.Repeat([]byte{'k'}, 100-len(end))
		for range random.IntN(4) {
			line[random.IntN(len(line))] = "\x00\t a\x80\xff"[random.IntN(6)]
		}
		text.WriteString(string(line) + end)
	}
	return text.String()
}

func TestRunSortAgreesWithSort(t *testing.T) {
	t.Parallel()
	lines := awkwardLines(3000, "\n")
	sorted := newSortCase(t, lines).want
	reversed := slices.Collect(strings.Lines(sorted))
	slices.Reverse(reversed)
	for name, content := range map[string]string{
		"LF": lines, "CRLF": awkwardLines(3000, "\r\n"), "no last newline": lines[:len(lines)-1], "empty": "",
		"one line without newline": strings.Repeat("a", 99), "all equal": strings.Repeat(lines[:100], 3000),
		"sorted": sorted, "reversed": strings.Join(reversed, ""),
	} {
		t.Run(name, func(t *testing.T) {
			c := newSortCase(t, content)
			if name == "LF" || name == "empty" {
				c.agrees(launch(t, mpitest.OpenMPI, 3, c.with("--run-size", "10kB")...))
			}
			if alone(t, "run", "sort", c.in, "--work-dir", t.TempDir()).must(t) != c.want {
				t.Error("standard output differs from sort's")
			}
			c.out = c.in
			c.agrees(alone(t, c.with("--run-size", "10kB")...))
		})
	}
}

func TestRunSortClearsUpAfterAClosedPipe(t *testing.T) {
	c, folder := newSortCase(t, awkwardLines(3000, "\n")), t.TempDir()
	run(t, exec.Command("sh", "-c", `"$@" | true`, "sh", build(t, mpitest.OpenMPI), "run", "sort", c.in, "--work-dir",
		folder)).must(t)
	if left := must(os.ReadDir(folder))(t); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestRunSortKeepsToItsMemory(t *testing.T) {
	c := newSortCase(t, alone(t, "run", "sort", "--generate", "1000000").must(t))
	record := c.agrees(launch(t, mpitest.OpenMPI, 2,
		c.with("--memory", "64MiB", "--threads", "4", "--run-size", "1GiB")...))
	if peak := record.Workers[0].PeakMemory; peak == 0 || peak > 64<<20 {
		t.Errorf("the peak is %d bytes", peak)
	}
}

func TestRunSortUnderFaults(t *testing.T) {
	content := alone(t, "run", "sort", "--generate", "200000", "--presorted", "0.3", "--run-size", "50kB").must(t)
	slowly := []string{"--run-size", "50kB", "--sched", "static", "--slow", "2:40@2"}
	sideBySide(t, map[string]func(*testing.T){
		"a worker is killed": func(t *testing.T) {
			c := newSortCase(t, content)
			if lost := c.agrees(killWorker(t, `pass 1: `, c.with(slowly...)...)).Lost; !slices.Equal(lost, []int{2}) {
				t.Errorf("ranks %v were lost", lost)
			}
		},
		"it is stopped and resumed": func(t *testing.T) {
			c := newSortCase(t, content)
			interrupt(t, `pass 1: `, c.with(slowly...)...).endsWith(t, 75, `needs the folder .*add --checkpoint`)
			if c.agrees(alone(t, c.with("--checkpoint", c.out+".checkpoint", "--memory", "1MiB")...)).ResumedFrom == 0 {
				t.Error("it began anew")
			}
		},
	})
}

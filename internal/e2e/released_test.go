package e2e_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// These tests build the released commit from the git history, and give what it writes to today's program.
// The fixtures in testdata folders check the same promise for a few files, and need no history.

// versions holds the paths of the released program and of today's.
type versions struct{ released, current string }

func buildVersions(t *testing.T) versions {
	t.Helper()
	v := versions{released: filepath.Join(binaries, "released"), current: build(t, mpitest.OpenMPI)}
	source := run(t, exec.Command(filepath.Join(checkout, ".ci", "released-source")))
	if source.status != 0 {
		mpitest.Missing(t, strings.TrimSpace(source.stderr))
	}
	building.Lock()
	defer building.Unlock()
	if _, err := os.Stat(v.released); err != nil {
		command := exec.Command("go", "build", "-buildvcs=false", "-o", v.released, ".")
		command.Dir = strings.TrimSpace(source.stdout)
		command.Env = append(command.Environ(), "CGO_ENABLED=1")
		run(t, command).must(t)
	}
	return v
}

// succeed runs a program with the words of a line, and stops the test if it fails.
func succeed(t *testing.T, program, line string) outcome {
	t.Helper()
	o := run(t, exec.CommandContext(t.Context(), program, strings.Fields(line)...))
	o.must(t)
	return o
}

var addedFields = regexp.MustCompile(`,"log_loss":[^,}]*`)

// sameOutput returns what both versions must print for a command line, apart from fields that were added.
func (v versions) sameOutput(t *testing.T, line string) string {
	t.Helper()
	want := succeed(t, v.released, line).stdout
	if got := addedFields.ReplaceAllString(succeed(t, v.current, line).stdout, ""); got != want || want == "" {
		t.Errorf("%s prints\n%s\nbut the released version prints\n%s", line, got, want)
	}
	return want
}

// resume runs today's program on a line that names a checkpoint, which it must use, and returns its output.
func (v versions) resume(t *testing.T, line string) string {
	t.Helper()
	o := succeed(t, v.current, line)
	if !strings.Contains(o.stderr, "resuming after round") {
		t.Errorf("%s did not use the checkpoint:\n%s", line, o.stderr)
	}
	return o.stdout
}

// enterSamples enters a folder with images in x.npy and y.npy, numbers in rows.csv, and mixed.csv.
// The last has categories, missing cells and three classes.
func enterSamples(t *testing.T) {
	t.Chdir(t.TempDir())
	synthetic(5, 150, 9, 7).write(t, ".")
	random := rand.New(rand.NewPCG(5, 5))
	rows, mixed := []byte("a,b,c,y\n"), []byte("größe,colour,b,y\n")
	for i := range 150 {
		a, b, c := random.Float64()+float64(i%3)/3, random.Float64()+float64(i%2)/3, random.Float64()
		rows = fmt.Appendf(rows, "%.3f,%.3f,%.3f,%d\n", a, b, c, i%2)
		size := fmt.Sprintf("%.2f", a)
		if i%11 == 0 {
			size = ""
		}
		colour := []string{"red", "green", "blue", "grey"}[i%3+random.IntN(2)]
		mixed = fmt.Appendf(mixed, "%s,%s,%.2f,class%d\n", size, colour, b, i%3)
	}
	writeFile(t, "rows.csv", rows)
	writeFile(t, "mixed.csv", mixed)
}

func TestTheReleaseReadsCalibratedStumpsAndRefusesTrees(t *testing.T) {
	v := buildVersions(t)
	enterSamples(t)
	const train = "train --data mixed.csv --target y --rounds 3 --out m.json"
	const predict = "predict --model m.json --data mixed.csv"
	succeed(t, v.current, train+" --validation 0.2 --learning-rate 0.5")
	v.sameOutput(t, predict)
	succeed(t, v.current, train+" --depth 2")
	run(t, exec.Command(v.released, strings.Fields(predict)...)).endsWith(t, 2, "model of format 2")
}

func TestReleasedModelsAndTheirCheckpoints(t *testing.T) {
	v := buildVersions(t)
	const images, labelled = "--data x.npy", "--data x.npy --labels y.npy"
	for name, c := range map[string]struct{ data, labelled, learning string }{
		"haar":    {images, labelled, ""},
		"tilted":  {images, labelled, "--features all --variant gentle --normalize none"},
		"paper":   {images, labelled, "--features paper --variant real --no-reuse"},
		"lbp":     {images, labelled, "--features lbp"},
		"numbers": {"--data rows.csv", "--data rows.csv --target y", "--variant real --class-weight 0=2,1=1"},
		"mixed":   {"--data mixed.csv", "--data mixed.csv --target y", "--positive class1"},
		"classes": {"--data mixed.csv", "--data mixed.csv --target y", "--variant gentle"},
	} {
		t.Run(name, func(t *testing.T) {
			enterSamples(t)
			train := "train " + c.labelled + " " + c.learning
			model := v.sameOutput(t, train+" --rounds 9")
			writeFile(t, "model.json", []byte(model))
			v.sameOutput(t, "predict --model model.json "+c.data)
			v.sameOutput(t, "eval --json --model model.json "+c.labelled)

			succeed(t, v.released, train+" --rounds 4 --checkpoint saved")
			if got := v.resume(t, train+" --rounds 9 --checkpoint saved"); got != model {
				t.Errorf("the resumed run gives\n%s\nwant\n%s", got, model)
			}
		})
	}
}

func TestReleasedCascadesAndTheirCheckpoints(t *testing.T) {
	v := buildVersions(t)
	for _, learning := range []string{"--features all --depth 2", "--features lbp"} {
		t.Run(learning, func(t *testing.T) {
			enterNoisyCorners(t)
			train := "cascade --pos pos --neg neg --negatives 200 --target-acceptance 1e-9 " + learning
			succeed(t, v.released, train+" --stages 3 --out released")
			succeed(t, v.current, train+" --stages 3 --out current")
			succeed(t, v.released, train+" --stages 2 --out resumed --checkpoint saved")
			v.resume(t, train+" --stages 3 --out resumed --checkpoint saved")
			for _, folder := range []string{"current", "resumed"} {
				if !bytes.Equal(cascadeIn(t, folder), cascadeIn(t, "released")) {
					t.Errorf("the %s cascade differs from the released version's", folder)
				}
			}
			v.sameOutput(t, "detect --cascade released/cascade.xml --neighbors 0 neg/0.pgm")
			v.sameOutput(t, "export --cascade released/cascade.xml")
		})
	}
}

// A finished sort removes its checkpoint, so that of sort is left to the fixture in its package.
func TestReleasedCheckpointsOfOtherJobs(t *testing.T) {
	v := buildVersions(t)
	examples := filepath.Join(checkout, "docs", "examples")
	for name, c := range map[string]struct{ command, arguments string }{
		"select":  {"select", "--data rows.csv --target y --top 2 --cv 4 --stability 6 --permutations 8 --json"},
		"kmeans":  {"run kmeans", "--data rows.csv --clusters 6 --json"},
		"pca":     {"run pca", "--data rows.csv --json"},
		"qap":     {"run qap", "offices.dat --grain 20"},
		"lshaped": {"run lshaped", "depots.cor --sample 40"},
		"exec":    {"run exec", "--fragment rows.csv --query 0.1 --query 0.2 --query 0.3 -- grep {query} {fragment}"},
	} {
		t.Run(name, func(t *testing.T) {
			enterSamples(t)
			if err := os.CopyFS(".", os.DirFS(examples)); err != nil {
				t.Fatal(err)
			}
			line := func(flags string) string { return c.command + " --threads 1 " + flags + " " + c.arguments }
			want := succeed(t, v.released, line("--checkpoint finished")).stdout
			interruptAtFirstSave(t, v.released, line("--checkpoint saved --checkpoint-every 0s --slow 0:5"))
			for how, got := range map[string]string{
				"from the start":        succeed(t, v.current, line("")).stdout,
				"from a finished run":   v.resume(t, line("--checkpoint finished")),
				"after an interruption": v.resume(t, line("--checkpoint saved")),
			} {
				if got != want || want == "" {
					t.Errorf("%s, the result is\n%s\nwant\n%s", how, got, want)
				}
			}
		})
	}
}

// interruptAtFirstSave stops a job once the file "saved" exists. A job that ends first leaves that file too.
func interruptAtFirstSave(t *testing.T, program, line string) {
	t.Helper()
	job := startLive(t, exec.CommandContext(t.Context(), program, strings.Fields(line)...))
	// A signal fails only if the job has ended, and signal 0 has no other effect.
	for job.command.Process.Signal(syscall.Signal(0)) == nil {
		if _, err := os.Stat("saved"); err == nil {
			_ = job.command.Process.Signal(syscall.SIGUSR1)
			break
		}
		time.Sleep(time.Millisecond)
	}
	if o := job.end(); o.status != statusSaved {
		o.must(t)
	}
}

// sameTables has both versions draw a report, and compares the figures that they read. New columns may follow.
func (v versions) sameTables(t *testing.T, source string) {
	t.Helper()
	folder := t.TempDir()
	tables := func(program, out string) map[string][][]string {
		out = filepath.Join(folder, out)
		run(t, exec.CommandContext(t.Context(), program, "report", source, "--out", out)).must(t)
		contents := map[string][][]string{}
		for _, path := range must(filepath.Glob(filepath.Join(out, "*.csv")))(t) {
			contents[filepath.Base(path)] = readCSV(t, path)
		}
		return contents
	}
	got, want := tables(v.current, "current"), tables(v.released, "released")
	extends := func(got, want []string) bool { return len(got) >= len(want) && slices.Equal(got[:len(want)], want) }
	sameRows := func(got, want [][]string) bool { return slices.EqualFunc(got, want, extends) }
	if !maps.EqualFunc(got, want, sameRows) || len(want) == 0 {
		t.Errorf("the report on %s has the tables\n%v\nwant\n%v", source, got, want)
	}
}

func TestReleasedRunRecords(t *testing.T) {
	v := buildVersions(t)
	enterNoisyCorners(t)
	synthetic(5, 150, 9, 7).write(t, ".")
	for name, line := range map[string]string{
		"train.json":   "train --data x.npy --labels y.npy --rounds 5 --slow 0:2@3",
		"cascade.json": "cascade --pos pos --neg neg --negatives 100 --stages 2 --out detector",
		"kmeans.json":  "run kmeans --data x.npy --clusters 3",
	} {
		succeed(t, v.released, line+" --report "+name)
		v.sameTables(t, name)
	}
}

func TestReleasedStudyIsReadAndContinued(t *testing.T) {
	v := buildVersions(t)
	enterSamples(t)
	study := func(program, ranks string) outcome {
		o := run(t, studyCommand(t, mpitest.OpenMPI, program, "--out", "study", "--ranks", ranks,
			"--", "--data", "x.npy", "--labels", "y.npy", "--rounds", "4"))
		o.must(t)
		return o
	}
	study(v.released, "1,2")
	v.sameTables(t, "study")
	// A study refuses runs whose models differ, so this also compares the versions under a launcher.
	if o := study(v.current, "1,2,3"); !strings.Contains(o.stderr, "2 done, 0 queued, 1 to start") {
		t.Errorf("the released version's runs were not kept:\n%s", o.stderr)
	}
}

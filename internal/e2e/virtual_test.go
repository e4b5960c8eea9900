package e2e_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/sim"
)

const smallJob = "--data x.npy --labels y.npy --rounds 8"

var virtualWorkers = []int{1, 2, 9, 40, 300}

// enterSmallJob enters a folder with the files of smallJob, and the shipped platforms in hostfiles/.
func enterSmallJob(t *testing.T) {
	t.Chdir(t.TempDir())
	synthetic(3, 120, 10, 8).write(t, ".")
	link(t, filepath.Join(checkout, "hostfiles"), "hostfiles")
}

func command(t *testing.T, format string, values ...any) outcome {
	t.Helper()
	return alone(t, strings.Fields(fmt.Sprintf(format, values...))...)
}

func readText(t *testing.T, path string) string {
	t.Helper()
	return string(must(os.ReadFile(path))(t))
}

func TestVirtualWorkersTrainTheSameModel(t *testing.T) {
	enterSmallJob(t)
	want := command(t, "train %s --report real.json", smallJob).must(t)
	if text := readText(t, "real.json"); strings.Contains(text, "simulated") || strings.Contains(text, "platform") {
		t.Errorf("a real run's record is\n%s", text)
	}
	cases := map[string]int{"--virtual-workers 9 --topology master": 9, "--virtual-workers 9 --topology elect": 9}
	for _, workers := range virtualWorkers {
		cases[fmt.Sprint("--virtual-workers ", workers)] = workers
	}
	for _, path := range must(filepath.Glob("hostfiles/*.json"))(t) {
		cases["--virtual-workers 12 --platform "+path] = 12
	}
	cases["--platform hostfiles/ethernet.json"] = 64
	for flags, workers := range cases {
		o := command(t, "train %s --report run.json %s", smallJob, flags)
		if o.must(t) != want {
			t.Errorf("%s trains another model", flags)
		}
		if strings.Count(o.stderr, "stopped after") != 1 || !strings.Contains(o.stderr, "simulated s") {
			t.Errorf("%s says\n%s", flags, o.stderr)
		}
		checkSimulated(t, "run.json", workers)
	}
}

func checkSimulated(t *testing.T, path string, workers int) {
	t.Helper()
	r := must(record.Read(path))(t)
	if !r.Simulated || r.Ranks != workers+1 || len(r.Workers) != workers || r.Platform.Workers() != workers ||
		r.Threads != 1 || r.Idle >= workers {
		t.Errorf("the record of %d virtual workers is\n%.1000s", workers, readText(t, path))
	}
	seconds := r.Setup
	for _, round := range r.Rounds {
		seconds += round.Seconds
	}
	if r.Setup <= 0 || math.Abs(seconds-r.Wall) > 1e-9 {
		t.Errorf("%d workers: set-up and rounds take %v and %v s, but wall_s is %v", workers, r.Setup, seconds, r.Wall)
	}
}

func TestVirtualWorkersTrainTheSameCascade(t *testing.T) {
	enterNoisyCorners(t)
	const line = "cascade --pos pos --neg neg --negatives 200 --stages 2 --target-acceptance 1e-9"
	command(t, "%s --out alone", line).must(t)
	for _, workers := range virtualWorkers {
		command(t, "%s --out virtual --report run.json --virtual-workers %d", line, workers).must(t)
		if !bytes.Equal(cascadeIn(t, "virtual"), cascadeIn(t, "alone")) {
			t.Errorf("%d virtual workers train another cascade", workers)
		}
		checkSimulated(t, "run.json", workers)
	}
}

func TestVirtualWorkersRefuse(t *testing.T) {
	enterSmallJob(t)
	const platform = `{"format": 1, "groups": [{"workers": 20000}]}`
	writeFile(t, "large.json", []byte(platform))
	writeFile(t, "bad.json", []byte(`{"format": 1, "groups": [{"workers": 2}], "latency": 1}`))
	for flags, pattern := range map[string]string{
		"--virtual-workers 0":                                            "out of range: give 1 to 16384",
		"--virtual-workers 16385":                                        "out of range",
		"--virtual-workers 2 --threads 2":                                "has one thread",
		"--virtual-workers 2 --survive":                                  "--survive does not go with",
		"--virtual-workers 2 --workers-file w":                           "--workers-file does not go with",
		"--virtual-workers 2 --slow 3:2":                                 "rank 3",
		"--platform=":                                                    "needs the name of a file",
		"--platform missing.json":                                        "missing.json",
		"--platform bad.json":                                            `bad.json.*latency`,
		"--platform large.json":                                          "has 20000 workers",
		"--virtual-workers 2 --platform large.json --out large.json":     "--platform",
		"--virtual-workers 2 --platform large.json --report large.json":  "--platform",
		"--virtual-workers 2 --platform large.json --labels missing.npy": "missing.npy",
	} {
		command(t, "train %s %s", smallJob, flags).endsWith(t, 2, pattern)
	}
	if readText(t, "large.json") != platform {
		t.Error("the platform was overwritten")
	}
	launch(t, mpitest.OpenMPI, 2, strings.Fields("train --virtual-workers 2 "+smallJob)...).
		endsWith(t, 2, "without mpirun")
	command(t, "train %s --virtual-workers 2 --report run.json", smallJob).must(t)
	command(t, "simulate --from run.json").endsWith(t, 2, "run.json: its times are simulated")

	synthetic(1, 1_000_000, 4, 4).write(t, ".") // So many ranks would need a terabyte for their weights.
	command(t, "train %s --virtual-workers 4096", smallJob).endsWith(t, 2, "4096 virtual workers need")
}

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	return must(csv.NewReader(strings.NewReader(readText(t, path))).ReadAll())(t)
}

// columns returns the named cells of each row of a CSV file, joined by spaces.
func columns(t *testing.T, path string, names ...string) (lines []string) {
	t.Helper()
	rows := readCSV(t, path)
	for _, row := range rows[1:] {
		var cells []string
		for _, name := range names {
			cells = append(cells, row[slices.Index(rows[0], name)])
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func TestReportKeepsSimulatedRunsApart(t *testing.T) {
	enterSmallJob(t)
	launch(t, mpitest.OpenMPI, 3, strings.Fields("train --threads 1 --report real.json "+smallJob)...).must(t)
	for name, flags := range map[string]string{
		"built-in": "", "shipped": "--platform hostfiles/infiniband.json", "slow": "--platform hostfiles/ethernet.json",
	} {
		command(t, "train %s --virtual-workers 2 --report %s.json %s", smallJob, name, flags).must(t)
	}
	command(t, "report real.json built-in.json shipped.json slow.json --out mixed").must(t)
	got := slices.Sorted(slices.Values(columns(t, "mixed/summary.csv", "simulated", "runs", "speedup")))
	if want := []string{"false 1 2", "true 1 2", "true 2 2"}; !slices.Equal(got, want) {
		t.Errorf("the settings are %q, want %q", got, want)
	}
	command(t, "report built-in.json slow.json --out simulated").must(t)
	for _, path := range must(filepath.Glob("simulated/*"))(t) {
		switch filepath.Ext(path) {
		case ".csv":
			if cells := slices.Compact(columns(t, path, "simulated")); !slices.Equal(cells, []string{"true"}) {
				t.Errorf("%s has %q", path, cells)
			}
		case ".svg", ".html":
			if !strings.Contains(readText(t, path), "(simulated)") {
				t.Errorf("%s is not marked", path)
			}
		}
	}
}

func TestStudyOfVirtualWorkers(t *testing.T) {
	enterSmallJob(t)
	const flags = "--out curve --ranks 1 --virtual-workers 2,9 --platform hostfiles/four-sites.json -- " + smallJob
	command(t, "study --repeats 1 %s", flags).must(t)
	if log := readText(t, "curve/runs/n1_auto_c0_auto_r1/log"); strings.Contains(log, "mpirun") {
		t.Errorf("the time of the base includes starting MPI:\n%s", log)
	}
	got := columns(t, "curve/report/summary.csv", "workers", "simulated", "topology")
	if want := []string{"1 false auto", "2 true auto", "9 true auto"}; !slices.Equal(got, want) {
		t.Errorf("the settings are %q, want %q", got, want)
	}
	if names := columns(t, "curve/report/summary.csv", "platform"); names[1] != names[2] {
		t.Errorf("one curve has the platforms %q", names)
	}
	if page := readText(t, "curve/report/index.html"); !strings.Contains(page, "Speed-ups refer to auto on 1 rank") {
		t.Error("the real run is not the base")
	}
	checkSimulated(t, "curve/runs/v9_auto_c0_auto_r1/run.json", 9)
	for line, pattern := range map[string]string{
		"--out curve --virtual-workers 3 --":              "another --platform",
		"--out other --virtual-workers 0,3 --":            "--virtual-workers needs numbers",
		"--out other --virtual-workers 3 -- --threads 2":  "has one thread",
		"--out other --ranks 1 -- --virtual-workers 3":    "put it before the --",
		"--out other --platform hostfiles/one-cluster --": "one-cluster",
	} {
		command(t, "study %s %s", line, smallJob).endsWith(t, 2, pattern)
	}
}

func TestAStudyBegunWithMasterKeepsIt(t *testing.T) {
	enterSmallJob(t)
	const line = "study --repeats 1 --out old %s -- " + smallJob
	command(t, line, "--virtual-workers 2 --topology master").must(t)
	command(t, line, "--virtual-workers 2,3").must(t)
	points := must(study.Read("old"))(t).Points
	if len(points) != 2 || points[1].Topology != "master" {
		t.Errorf("the points are %+v", points)
	}
}

func TestDoctorWritesAPlatform(t *testing.T) {
	enterSmallJob(t)
	command(t, "doctor --write-platform p.json").endsWith(t, 2, "at least 2 ranks")
	for _, m := range mpitest.All {
		launch(t, m, 4, strings.Fields("doctor --site far=3 --write-platform p.json")...).must(t)
		p := must(sim.DecodePlatform([]byte(readText(t, "p.json"))))(t)
		if p.Workers() != 3 || len(p.Groups) != 2 || len(p.Links) != 1 || p.Links[0].To != "far" || p.Message <= 0 {
			t.Errorf("%s: the platform is %+v", m.Name, p)
		}
	}
	command(t, "simulate --platform p.json").must(t)
	command(t, "train %s --platform p.json --report run.json", smallJob).must(t)
	checkSimulated(t, "run.json", 3)
}

package e2e_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

type kmeansResult struct {
	Centers    [][]float64
	Sizes      []int
	Inertia    float64
	Iterations int
}

// kmeansPeer writes cases into a folder, and prints what scikit-learn makes of each in float64.
const kmeansPeer = `
import json, os, sys
import numpy as np
from sklearn.cluster import KMeans
os.chdir(sys.argv[1])
random, answers = np.random.default_rng(1), {}
def case(name, x, k, tol=1e-4, iterations=300, stray=0):
    start = x[:k] + random.normal(0, 0.01, x[:k].shape)
    start[-1] += stray
    np.save(name, x)
    np.save(name + "-start", start)
    m = KMeans(k, init=start, n_init=1, algorithm="lloyd", tol=tol, max_iter=iterations).fit(x.astype(float))
    np.save(name + "-labels", m.labels_)
    answers[name] = dict(flags=[f"--tolerance={tol}", f"--iterations={iterations}"],
        centers=m.cluster_centers_.tolist(), sizes=np.bincount(m.labels_).tolist(),
        inertia=m.inertia_, iterations=m.n_iter_)
case("plane", random.normal(size=(5001, 2)), 7)
case("loose", random.normal(size=(3000, 3)) * [1, 5, 20] + 100, 5, tol=1e-2)
case("strict", random.normal(size=(2000, 5)).astype("f4"), 4, tol=0)
case("bytes", random.integers(256, size=(1500, 150)).astype("u1"), 20, iterations=4)
case("offset", random.normal(1e9, 1, size=(3000, 4)), 6)
case("empty", random.normal(size=(2000, 3)), 5, stray=1000)
json.dump(answers, sys.stdout)
`

func TestKMeansAgreesWithScikitLearn(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	peer := run(t, exec.CommandContext(t.Context(), mpitest.Need(t, "/usr/bin/python3"), "-c", kmeansPeer, folder))
	if strings.Contains(peer.stderr, "ModuleNotFoundError") && os.Getenv("GRIDBOOST_REQUIRE_ALL") != "1" {
		t.Skip("scikit-learn is not installed")
	}
	type answer struct {
		kmeansResult
		Flags []string
	}
	for name, want := range fromJSON[map[string]answer](t, peer.must(t)) {
		path := filepath.Join(folder, name)
		got := fromJSON[kmeansResult](t, alone(t, append([]string{
			"run", "kmeans", "--json", "--data", path + ".npy", "--init", path + "-start.npy", "--save-labels",
			path + "-ours.npy",
		}, want.Flags...)...).must(t))
		if got.Iterations != want.Iterations || !slices.Equal(got.Sizes, want.Sizes) ||
			!(math.Abs(got.Inertia/want.Inertia-1) < 1e-7) {
			t.Errorf("%s: got %v, want %v", name, got, want.kmeansResult)
		}
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-11+1e-15*math.Abs(b) }
		if !slices.EqualFunc(slices.Concat(got.Centers...), slices.Concat(want.Centers...), near) {
			t.Errorf("%s: the centres are %v, want %v", name, got.Centers, want.Centers)
		}
		if !bytes.Equal(must(os.ReadFile(path+"-ours.npy"))(t), must(os.ReadFile(path+"-labels.npy"))(t)) {
			t.Errorf("%s: the file of labels differs from NumPy's", name)
		}
	}
}

func TestKMeansIsTheSameEverywhere(t *testing.T) {
	t.Parallel()
	const n, columns, k = 20000, 33, 16
	folder, random, values := t.TempDir(), rand.New(rand.NewPCG(1, 2)), make([]float64, n*columns)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	start := slices.Clone(values[:k*columns])
	start[0], start[columns], start[2*columns] = 1e3, 2e3, 3e3 // three clusters begin empty
	data, centres := filepath.Join(folder, "x.npy"), filepath.Join(folder, "start.npy")
	writeNumPy(t, data, values, n, columns)
	writeNumPy(t, centres, start, k, columns)
	for name, ways := range map[string]map[int][]string{
		"--clusters=16": {1: {"--isa=go", "--threads=3"}, 3: {}},
		"--init=" + centres: {1: {"--isa=go", "--threads=2"}, 2: {"--master-works", "--sched=gss"},
			3: {"--topology=elect"}, 4: {"--topology=space", "--slow=2:3"}},
	} {
		command := []string{"run", "kmeans", "--json", "--data", data, "--iterations=6", name}
		want := alone(t, append(command, "--threads=1")...).must(t)
		for ranks, flags := range ways {
			if got := launch(t, mpitest.OpenMPI, ranks, slices.Concat(command, flags)...).must(t); got != want {
				t.Errorf("%s on %d ranks with %v gives another result", name, ranks, flags)
			}
		}
	}
}

func TestKMeansOutlivesAWorkerAndAnInterruption(t *testing.T) {
	const n, columns = 40000, 8
	folder, random, values := t.TempDir(), rand.New(rand.NewPCG(3, 4)), make([]float64, n*columns)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	data, out := filepath.Join(folder, "x.npy"), filepath.Join(folder, "out.json")
	writeNumPy(t, data, values, n, columns)
	command := []string{"run", "kmeans", "--json", "--data", data, "-k", "12", "--iterations=40", "--tolerance=0"}
	want := alone(t, command...).must(t)
	check := func(what string) {
		if got := string(must(os.ReadFile(out))(t)); got != want {
			t.Errorf("%s: got %s, want %s", what, got, want)
		}
		must(0, os.Remove(out))(t)
	}

	saving := slices.Concat(command, []string{"--out", out, "--checkpoint", out + ".saved", "--checkpoint-every=0s"})
	j := launchLive(t, mpitest.OpenMPI, 2, append(saving, "--slow=1:1000@4")...)
	j.awaitSaved(out+".saved", 2)
	j.signal(j.ranks()[0], os.Kill)
	j.end()
	alone(t, append(saving, "--seed=1")...).endsWith(t, 2, "checkpoint")
	if o := alone(t, saving...); o.must(t) != "" || strings.Contains(o.stderr, "iteration 1:") {
		t.Errorf("it began again:\n%s", o.stderr)
	}
	check("resumed")

	flags := []string{"--out", out, "--survive", "--stall-timeout=1s", "--sched=static", "--slow=2:1000@2"}
	j = launchLive(t, surviving(mpitest.OpenMPI), 3, slices.Concat(command, flags)...)
	j.await("iteration 1:")
	j.signal(j.ranks()[2], os.Kill)
	j.end()
	check("after the loss of a worker")
}

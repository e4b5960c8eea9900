package e2e_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched"
)

// identity is a training command, and the model that the reference kernel makes of it.
type identity struct {
	arguments []string
	want      string
}

func newIdentity(t *testing.T, learning string) identity {
	t.Helper()
	x, y := synthetic(2, 301, 10, 7).write(t, t.TempDir())
	id := identity{arguments: []string{"train", "--data", x, "--labels", y, "--rounds", "12"}}
	id.arguments = id.with(learning)
	id.want = alone(t, id.with("--kernel reference --isa go --threads 1")...).must(t)
	if n := len(fromJSON[plainModel](t, id.want).Stumps); n != 12 {
		t.Fatalf("the reference has %d stumps", n)
	}
	return id
}

func (id identity) with(flags string, more ...string) []string {
	return slices.Concat(id.arguments, strings.Fields(flags), more)
}

func (id identity) check(t *testing.T, o outcome) {
	t.Helper()
	if got := o.must(t); got != id.want {
		t.Errorf("%s gives\n%sbut the reference gives\n%s", o.line, got, id.want)
	}
}

func TestSameModelFromEveryKernel(t *testing.T) {
	t.Parallel()
	searches := []string{
		"--kernel auto --threads 1", "--kernel auto --threads 5",
		"--kernel fine --threads 1", "--kernel fine --threads 4",
		"--kernel scan --threads 1", "--kernel scan --threads 3",
	}
	for _, learning := range []string{
		"", "--normalize none --features paper --no-reuse", "--variant real", "--variant gentle",
	} {
		t.Run(learning, func(t *testing.T) {
			id := newIdentity(t, learning)
			for _, isa := range []string{"go", "avx2", "avx512", "neon"} {
				t.Run(isa, func(t *testing.T) {
					for _, flags := range searches {
						o := alone(t, id.with(flags, "--isa", isa)...)
						if isa != "go" && strings.Contains(o.stderr, "not available on this processor") {
							t.Skip(o.stderr)
						}
						id.check(t, o)
					}
				})
			}
			id.check(t, alone(t, id.with("--kernel reference --threads 2")...))
			id.check(t, run(t, exec.Command(build(t, launcherless), id.arguments...)))
		})
	}
}

func TestSameModelFromTooLittleMemory(t *testing.T) {
	t.Parallel()
	x, y := synthetic(3, 2000, 12, 12).write(t, t.TempDir())
	id := identity{arguments: []string{"train", "--data", x, "--labels", y, "--rounds", "4", "--threads", "1"}}
	id.want = alone(t, id.arguments...).must(t)
	for _, kernel := range []string{"auto", "fine", "scan"} {
		o := alone(t, id.with("--memory 56MiB --kernel", kernel)...)
		if id.check(t, o); !strings.Contains(o.stderr, "recomputed every round") {
			t.Errorf("%s does not say that features are recomputed:\n%s", o.line, o.stderr)
		}
	}
}

func TestSameModelFromEveryJob(t *testing.T) {
	t.Parallel()
	id := newIdentity(t, "--no-reuse")
	for _, m := range mpitest.All {
		for _, job := range []struct {
			ranks, workers int
			flags          string
		}{
			{1, 1, "--sched adaptive"},
			{2, 1, "--sched static --threads 3"},
			{2, 2, "--master-works --kernel scan"},
			{3, 2, "--sched static"},
			{3, 2, "--sched adaptive --kernel fine"},
			{3, 2, "--sched adaptive --chunk 7 --threads 2 --slow 1:3"},
			{17, 16, "--sched static --kernel scan"},
			{17, 16, "--sched adaptive --chunk 500"}, // This makes fewer chunks than workers.
		} {
			t.Run(fmt.Sprintf("%s %d %s", m.Name, job.ranks, job.flags), func(t *testing.T) {
				report := filepath.Join(t.TempDir(), "run.json")
				id.check(t, launch(t, m, job.ranks, id.with(job.flags, "--report", report)...))
				r, held := must(record.Read(report))(t), 0
				for _, w := range r.Workers {
					held += w.Items
				}
				if r.Ranks != job.ranks || len(r.Workers) != job.workers || held != r.Features {
					t.Errorf("the record has %d ranks, and %d workers with %d of %d features",
						r.Ranks, len(r.Workers), held, r.Features)
				}
			})
		}
	}
}

// Policies take turns with the topologies, as every pair would take too long.
func TestSameModelFromEveryPolicyAndTopology(t *testing.T) {
	t.Parallel()
	id := newIdentity(t, "--no-reuse")
	topologies := []string{"auto", "master", "tree", "elect", "space"}
	for i, policy := range sched.Policies() {
		topology := topologies[i%len(topologies)]
		t.Run(policy+" "+topology, func(t *testing.T) {
			t.Parallel()
			report := filepath.Join(t.TempDir(), "run.json")
			line := id.with("--threads 1 --slow 2:3 --site east=1-2 --site west=3",
				"--sched", policy, "--topology", topology, "--report", report)
			id.check(t, launch(t, mpitest.OpenMPI, 4, line...))
			if r := must(record.Read(report))(t); r.Policy != policy || r.Topology != topology {
				t.Errorf("the record says %s and %s", r.Policy, r.Topology)
			}
		})
	}
}

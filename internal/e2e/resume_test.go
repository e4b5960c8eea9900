package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/boost/record"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestACheckpointGoesByContentNotByTime(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"run pca --data X", "run kmeans --clusters 2 --data X", "run exec --fragment X -- cksum {fragment}",
	} {
		folder := t.TempDir()
		x, values := filepath.Join(folder, "x.npy"), make([]float64, 200_000)
		for i := range values {
			values[i] = float64(i % 7)
		}
		line := slices.Insert(strings.Fields(command), 2, "--checkpoint", filepath.Join(folder, "saved"))
		line[slices.Index(line, "X")] = x
		write := func(modified int64) {
			writeNumPy(t, x, values, len(values)/2, 2)
			if err := os.Chtimes(x, time.Time{}, time.Unix(modified, 0)); err != nil {
				t.Fatal(err)
			}
		}
		write(1e9)
		alone(t, line...).must(t)
		if line[1] != "exec" {
			write(2e9)
			alone(t, line...).must(t)
		}
		values[6001] = 100 // It lies between the pieces of the file's sample.
		write(1e9)
		alone(t, line...).endsWith(t, 2, `the content was SHA-256`)
	}
}

func TestSeveralClassesTakeOtherRoundsButNoOtherTarget(t *testing.T) {
	t.Parallel()
	folder, random, table := t.TempDir(), rand.New(rand.NewPCG(1, 2)), []byte("a,b,kind\n")
	for range 90 {
		a, b := random.Float64(), random.Float64()
		table = fmt.Appendf(table, "%.3f,%.3f,k%d\n", a, b, int(1.5*(a+b)))
	}
	writeFile(t, filepath.Join(folder, "t.csv"), table)
	train := func(flags ...string) outcome {
		return alone(t, slices.Insert(flags, 0, "train", "--data", filepath.Join(folder, "t.csv"), "--target=kind")...)
	}
	checkpoint := "--checkpoint=" + filepath.Join(folder, "saved")
	for _, rounds := range []string{"--rounds=4", "--rounds=30", "--rounds=9"} {
		if train(rounds, "--target-error=0.05", checkpoint).must(t) != train(rounds, "--target-error=0.05").must(t) {
			t.Errorf("resumed with %s, the model is another", rounds)
		}
	}
	train("--target-error=0.01", checkpoint).endsWith(t, 2, `the target error was`)
	train(checkpoint).endsWith(t, 2, `is now "none"`)
}

func TestAHangUpSavesAndReportsARunThatHoldsItsCheckpoint(t *testing.T) {
	t.Parallel()
	a := newLongRun(t).attempt(t)
	report := filepath.Join(t.TempDir(), "run.json")
	flags := []string{"--checkpoint", a.checkpoint, "--report", report}
	j := a.start(mpitest.OpenMPI, 3, append(flags, endless)...)
	j.await(`round 10/`)
	alone(t, a.with(flags...)...).endsWith(t, 2, `in use by another run`)
	j.signal(j.ranks()[0], syscall.SIGHUP)
	j.end().endsWith(t, statusSaved, `interrupted by SIGHUP`)
	stopped := must(record.Decode(must(os.ReadFile(report))(t)))(t)
	if stopped.Stop != record.Interrupted || len(stopped.Rounds) < 10 || len(stopped.Workers) != 2 {
		t.Fatalf("stop %q after %d rounds on %d workers", stopped.Stop, len(stopped.Rounds), len(stopped.Workers))
	}
	alone(t, "report", report, "--out", report+".html").must(t)
	alone(t, a.with(append(flags, "--rounds=10")...)...).must(t)
	for i, round := range must(record.Decode(must(os.ReadFile(report))(t)))(t).Rounds {
		before := stopped.Rounds[i]
		if float32(round.Seconds) != float32(before.Seconds) || round.Error != before.Error {
			t.Errorf("round %d was %v, and is %v after resuming", i+1, before, round)
		}
	}
}

func TestRunsWithOneOutputAreRescuedApart(t *testing.T) {
	t.Parallel()
	a := newLongRun(t).attempt(t)
	first := a.start(mpitest.OpenMPI, 0, endless)
	first.await(`round 2/`)
	second := a.start(mpitest.OpenMPI, 0, endless)
	second.await(`round 2/`)
	for name, j := range map[string]*liveJob{"checkpoint ": first, "checkpoint2 ": second} {
		j.signal(j.command.Process, syscall.SIGTERM)
		j.end().endsWith(t, statusSaved, name+"to go on")
	}
}

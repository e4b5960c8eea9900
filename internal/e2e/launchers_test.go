package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// withTable runs a shell script in a folder that has t.csv, with gridboost as $0. $TRAIN trains on that table.
func withTable(t *testing.T, variables, script string) (_ outcome, folder string) {
	t.Helper()
	program := build(t, mpitest.OpenMPI)
	command := exec.CommandContext(t.Context(), "sh", "-c", script, program)
	command.Dir = t.TempDir()
	writeFile(t, filepath.Join(command.Dir, "t.csv"), []byte("a,y\n"+strings.Repeat("1,0\n2,1\n3,0\n4,1\n", 5)))
	command.Env = append(os.Environ(), strings.Fields(variables)...)
	command.Env = append(command.Env, "TRAIN="+program+" train --data t.csv --target y --rounds 2 --out model.json")
	return run(t, command), command.Dir
}

const slurmStep = "SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 "

func TestOnlyTheShellOfSrunPtyRunsAlone(t *testing.T) {
	t.Parallel()
	mpitest.Need(t, "script")
	mpitest.Need(t, "setsid")
	for line, status := range map[string]int{
		`script -qec "$TRAIN" /dev/null`:                          0,
		`PMIX_RANK=0 script -qec "$TRAIN" /dev/null`:              0,
		`script -qec 'SLURM_TASK_PID=$$ exec '"$TRAIN" /dev/null`: 2, // srun --pty gridboost
		`setsid --wait $TRAIN`:                                    2, // a task of an srun in that shell
	} {
		if got, _ := withTable(t, slurmStep+"SLURM_PROCID=0 SLURM_PTY_PORT=1", line); got.status != status {
			t.Errorf("want status %d; got %+v", status, got)
		}
	}
}

func TestALaterTaskSaysWhyItDoesNothing(t *testing.T) {
	t.Parallel()
	const predict = `$TRAIN --alone 2>/dev/null; "$0" predict --model model.json --data t.csv --out p.csv`
	got, folder := withTable(t, slurmStep+"SLURM_PROCID=2", predict)
	if _, err := os.Stat(filepath.Join(folder, "p.csv")); err == nil || got.status != 0 ||
		!strings.Contains(got.stderr, "rank 2 does nothing, as only rank 0 runs gridboost predict: add --alone") {
		t.Errorf("got %+v", got)
	}
	got, _ = withTable(t, slurmStep+"SLURM_PROCID=2", "$TRAIN")
	got.endsWith(t, 2, "started by srun.*add --alone")
}

func TestARankThatNeverJoinsEndsTheJob(t *testing.T) {
	t.Parallel()
	got := launch(t, mpitest.OpenMPI, 1, "run", "qap", "x.dat", "--stall-timeout=1s", ":", "-n", "1", "sleep", "60")
	got.endsWith(t, 1, `rank 0 on \S+: MPI did not start within 5.5s.*--stall-timeout`)
}

func TestThreadsOnOneCoreDrawAWarning(t *testing.T) {
	t.Parallel()
	mpitest.Need(t, "taskset")
	const onOneCore = `taskset -c "$(taskset -pc $$ | grep -o '[0-9]*$')" $TRAIN `
	for flags, warns := range map[string]bool{"--threads 3": true, "": false} {
		got, _ := withTable(t, "", onOneCore+flags)
		if got.must(t); strings.Contains(got.stderr, "threads are bound to one core") != warns {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAURLThatIsRefusedKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	got, _ := withTable(t, "", `"$0" train --data 'http://u:secret@localhost/t.csv?key=secret' --target y`)
	if got.endsWith(t, 2, "http://localhost/t.csv"); strings.Contains(got.stderr, "secret") {
		t.Errorf("got %+v", got)
	}
}

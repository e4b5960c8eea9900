package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// writeProgram keeps other tests from forking meanwhile: a child would hold the file open, and it could not be run.
func writeProgram(t testing.TB, path, content string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

// runScript runs one of scripts/ in a folder, whose programs come first on PATH, outside any batch job.
func runScript(t testing.TB, folder string, environment []string, script string, arguments ...string) outcome {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(checkout, "scripts", script), arguments...)
	command.Dir, command.Env = folder, append([]string{"PATH=" + folder + ":" + os.Getenv("PATH")}, environment...)
	return run(t, command)
}

func TestHostfileFromOARAndPBS(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, nodes := range map[string]string{
		"plain":    "b.x\nb.x\na.x\nb.x\n",
		"windows":  "\ufeffb.x\r\nb.x\r\na.x\r\nb.x",
		"comments": "\ufeff# nodes\n\n  b.x # first\n\tb.x\n \r\na.x\nb.x\n#a.x\n",
		"counted":  "b.x slots=2 max_slots=4\na.x:1\nb.x\n",
	} {
		writeFile(t, filepath.Join(folder, name), []byte(nodes))
		variable := map[bool]string{false: "OAR_NODEFILE=", true: "PBS_NODEFILE="}[name == "plain"]
		for flag, want := range map[string]string{
			"--form=openmpi": "b.x slots=3\na.x slots=1\n",
			"--form=hydra":   "b.x:3\na.x:1\n",
			"--slots=2":      "b.x slots=2\na.x slots=2\n",
		} {
			got := runScript(t, folder, []string{variable + name}, "hostfile", flag).must(t)
			if got != want {
				t.Errorf("%s with %s: got %q, want %q", name, flag, got, want)
			}
		}
	}
}

func TestHostfileFromSlurm(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ nodes, tasks, want string }{
		{"n[08-10,7],gpu", "2(x3),1,16", "n08:2 n09:2 n10:2 n7:1 gpu:16"},
		{"r[1-2]n[9-10].x", "", "r1n9.x:1 r1n10.x:1 r2n9.x:1 r2n10.x:1"},
		{"\ufeffa\r\n\r\nb # last\r\n", "3(x2)\r", "a:3 b:3"},
	} {
		job := []string{"SLURM_JOB_NODELIST=" + c.nodes, "SLURM_TASKS_PER_NODE=" + c.tasks}
		got := runScript(t, t.TempDir(), job, "hostfile", "--form", "hydra").must(t)
		if got = strings.Join(strings.Fields(got), " "); got != c.want {
			t.Errorf("%q with %q: got %q, want %q", c.nodes, c.tasks, got, c.want)
		}
	}
}

func TestScriptsRefuseBadInput(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "bad"), []byte("a\n\nb slots=0\n"))
	writeFile(t, filepath.Join(folder, "empty"), []byte("# none\n"))
	for line, want := range map[string]string{
		"hostfile":                          "neither an OAR nor a Slurm job",
		"hostfile bad":                      "bad:3: 'b slots=0' is not",
		"hostfile empty":                    "empty: it names no host",
		"hostfile absent":                   "absent: there is no such file",
		"hostfile --form":                   "--form needs a value",
		"hostfile --form lam bad":           "give openmpi or hydra",
		"hostfile --nodes n[3-1]":           "'3-1' in 'n[3-1]'",
		"hostfile --nodes a,n[1-2":          "at 'n[1-2'",
		"hostfile --nodes $(id)":            "'$(id)' is not a host name",
		"hostfile --nodes a,b --tasks 2":    "counts for 1 nodes, but --nodes has 2",
		"hostfile --nodes a --tasks 2(x)":   "'2(x)' is not a count",
		"package --version 1.0/../x":        "give one such as 1.2.0",
		"package --out":                     "--out needs a value",
		"package --out bad":                 "give a folder that you can write to",
		"pbs/rank-per-core.pbs train":       "submit this script with qsub",
		"survive":                           "survive: usage",
		"sites":                             "give a command",
		"sites --delays 1.5 true":           "give whole milliseconds",
		"oar/rank-per-core.oar --rounds 10": "submit this script with oarsub",
	} {
		words := strings.Fields(line)
		got := runScript(t, folder, nil, words[0], words[1:]...)
		oneLine := strings.Count(got.stderr, "\n") == 1
		if got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) || !oneLine {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestBothFormsOfAHostfileAgree(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"one-cluster", "mixed-speeds", "four-sites"} {
		path := filepath.Join(checkout, "hostfiles", name)
		sources := map[string][]string{path: {path + ".hydra"}, path + ".hydra": {"--form=hydra", path}}
		for file, source := range sources {
			lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(must(os.ReadFile(file))(t)))),
				func(line string) bool { return line == "\n" || line[0] == '#' })
			if want := runScript(t, t.TempDir(), nil, "hostfile", source...).must(t); strings.Join(lines, "") != want {
				t.Errorf("%s has %q, and its twin %q", file, lines, want)
			}
		}
	}
}

// mockLauncher stands for a launcher and its ranks. If there is a SIGNAL, it sends that to the job script as the
// scheduler would, and waits for SIGUSR1. Rank 0 then ends with OUTCOME, and the launcher with EXIT.
const mockLauncher = `#!/bin/bash
printf '%s\n' "$@" >arguments
while (($# > 0)); do
	case $1 in
	--checkpoint) checkpoint=$2 ;;
	--status-file) status_file=$2 ;;
	--hostfile | -f) cp "$2" hosts ;;
	esac
	shift
done
trap 'told=yes' USR1
[[ -z $SIGNAL ]] || { echo running >"$status_file" && kill -s "$SIGNAL" $PPID; }
while [[ -n $SIGNAL && -z $told ]]; do
	((SECONDS < 60)) || exit 3
	sleep 0.01
done
echo run >>"$checkpoint"
[[ -z $OUTCOME ]] || echo "$OUTCOME" >"$status_file"
exit "${EXIT:-0}"
`

// linkProgram makes gridboost available under another path.
func linkProgram(t *testing.T, path string) {
	t.Helper()
	if err := os.Symlink(build(t, mpitest.OpenMPI), path); err != nil {
		t.Fatal(err)
	}
}

// mockJob is a job script in a folder of mocks for Slurm, OAR, PBS and the launchers.
type mockJob struct {
	script, folder string
	isOAR          bool
	submissions    int
}

func newMockJob(t *testing.T, script string) *mockJob {
	j := &mockJob{script: script, folder: t.TempDir(), isOAR: strings.HasSuffix(script, ".oar")}
	for name, content := range map[string]string{
		"srun": mockLauncher, "mpirun": mockLauncher,
		"qstat":    "#!/bin/sh\necho '    Resource_List.walltime = 08:10:00'\n",
		"oarsh":    "#!/bin/sh\nexit 1\n",
		"squeue":   "#!/bin/sh\necho ${STATE:-RUNNING}\n",
		"scontrol": "#!/bin/sh\necho scontrol $*\n",
	} {
		writeProgram(t, filepath.Join(j.folder, name), content)
	}
	linkProgram(t, filepath.Join(j.folder, "gridboost"))
	writeFile(t, filepath.Join(j.folder, "nodes"), []byte("a\na\nb\n"))
	return j
}

// submit runs the job once more, and says what became of it: "requeued" or its exit status.
func (j *mockJob) submit(t *testing.T, settings string, arguments ...string) string {
	t.Helper()
	job := fmt.Sprintf("SLURM_JOB_ID=7 SLURM_RESTART_COUNT=%d ", j.submissions)
	if j.isOAR {
		job = fmt.Sprintf("OAR_NODEFILE=nodes OAR_JOB_ID=%d ", 7+j.submissions)
	}
	if strings.HasSuffix(j.script, ".pbs") {
		job = fmt.Sprintf("PBS_NODEFILE=nodes PBS_JOBID=%d.server ", 7+j.submissions)
	}
	j.submissions++
	got := runScript(t, j.folder, strings.Fields(job+settings), j.script, arguments...)
	t.Log(got.stderr)
	switch {
	case j.isOAR && got.status == 99 || got.stdout == "scontrol requeue 7\n":
		return "requeued"
	case got.stdout != "":
		return got.stdout
	}
	return fmt.Sprint(got.status)
}

// read joins the files that match a pattern.
func (j *mockJob) read(t *testing.T, pattern string) (text string) {
	for _, path := range must(filepath.Glob(filepath.Join(j.folder, pattern)))(t) {
		text += string(must(os.ReadFile(path))(t))
	}
	return text
}

func forEachJobScript(t *testing.T, test func(t *testing.T, j *mockJob)) {
	for _, script := range []string{
		"slurm/rank-per-core.sbatch", "slurm/rank-per-node.sbatch", "oar/rank-per-core.oar", "oar/rank-per-node.oar",
	} {
		t.Run(script, func(t *testing.T) { test(t, newMockJob(t, script)) })
	}
}

func TestJobsRequeueUpToACap(t *testing.T) {
	forEachJobScript(t, func(t *testing.T, j *mockJob) {
		warning := map[bool]string{false: "USR1", true: "USR2"}[j.isOAR]
		for _, want := range []string{"requeued", "requeued", "75"} {
			if got := j.submit(t, "GRIDBOOST_MAX_RESTARTS=2 OUTCOME=75 EXIT=137 SIGNAL="+warning); got != want {
				t.Fatalf("submission %d: got %s, want %s", j.submissions, got, want)
			}
		}
		checkpoints := must(filepath.Glob(filepath.Join(j.folder, "gridboost-*.checkpoint")))(t)
		if len(checkpoints) != 1 || j.read(t, "*.checkpoint") != "run\nrun\nrun\n" {
			t.Errorf("the submissions did not share a checkpoint: %q", checkpoints)
		}
		if got, left := j.submit(t, "OUTCOME=0"), j.read(t, "gridboost-*"); got != "0" || left != "" {
			t.Errorf("the last submission ended with %s and left %q", got, left)
		}
	})
}

func TestJobsDoNotRequeueAfterFailureOrCancelling(t *testing.T) {
	forEachJobScript(t, func(t *testing.T, j *mockJob) {
		endings := map[string]string{
			"OUTCOME=2 EXIT=137": "2", "OUTCOME=running EXIT=137": "137", "OUTCOME=running EXIT=0": "1",
			"EXIT=127": "127", "OUTCOME=75 SIGNAL=TERM": "75", "OUTCOME=0 GRIDBOOST_MAX_RESTARTS=many": "2",
		}
		if !j.isOAR {
			endings["OUTCOME=75 STATE=COMPLETING"] = "75"
		}
		for settings, want := range endings {
			if got := j.submit(t, settings); got != want {
				t.Errorf("%s: got %s, want %s", settings, got, want)
			}
		}
	})
}

func TestJobsUseTheUsersOwnFiles(t *testing.T) {
	t.Parallel()
	forEachJobScript(t, func(t *testing.T, j *mockJob) {
		own := []string{"--checkpoint", "my $(file)", "--status-file", "my status"}
		got := []string{
			j.submit(t, "OUTCOME=75", own...), j.submit(t, "EXIT=127", own...), j.submit(t, "OUTCOME=0", own...),
		}
		if !slices.Equal(got, []string{"requeued", "127", "0"}) || j.read(t, "my *") != "run\nrun\nrun\n0\n" {
			t.Errorf("got %q, with %q in the user's files", got, j.read(t, "my *"))
		}
	})
}

func TestSlurmRequeuesOneTaskOfAnArray(t *testing.T) {
	j := newMockJob(t, "slurm/rank-per-core.sbatch")
	if got := j.submit(t, "OUTCOME=75 SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=3"); got != "scontrol requeue 7_3\n" {
		t.Errorf("got %q", got)
	}
}

func TestOARJobsLaunchOnTheirNodes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ script, library, want string }{
		{"oar/rank-per-core.oar", "openmpi", "a slots=2\nb slots=1\n"},
		{"oar/rank-per-node.oar", "mpich", "a:1\nb:1\n"},
	} {
		j := newMockJob(t, c.script)
		j.submit(t, "OUTCOME=0 GRIDBOOST_MPI="+c.library)
		hosts, arguments := j.read(t, "hosts"), j.read(t, "arguments")
		if hosts != c.want || !strings.Contains(arguments, "oarsh\n") {
			t.Errorf("%s launched %q on %q", c.script, arguments, hosts)
		}
	}
}

func TestSurviveFindsTheBinary(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"gridboost", "mine", "wrapper"} {
		writeProgram(t, filepath.Join(folder, name), "#!/bin/sh\necho "+name+" $*\n")
	}
	for line, want := range map[string]string{
		"-np 2 ./mine train":                   "mine",
		"-np 2 wrapper run image mine select":  "mine",
		"-np 2 mine run exec -- wrapper train": "mine",
		"-np 2 wrapper /in/an/image train":     "gridboost",
		"-np 2 wrapper":                        "gridboost",
	} {
		got := runScript(t, folder, nil, "survive", strings.Fields(line)...).must(t)
		if got != want+" supervise -- mpirun "+line+"\n" {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}

func TestJobsFindTheBinary(t *testing.T) {
	t.Parallel()
	forEachJobScript(t, func(t *testing.T, j *mockJob) {
		here, bin := filepath.Join(j.folder, "gridboost"), t.TempDir()
		installed := filepath.Join(bin, "gridboost")
		linkProgram(t, installed)
		expect := func(settings, want string) {
			t.Helper()
			j.submit(t, "OUTCOME=0 PATH="+j.folder+":"+bin+":/usr/bin:/bin "+settings)
			if got := j.read(t, "arguments"); !strings.Contains(got, "\n"+want+"\ntrain\n") {
				t.Errorf("launched %q, want %s", got, want)
			}
		}
		expect("GRIDBOOST="+installed, installed)
		expect("", "./gridboost")
		// A checkout in the working folder has the binary's name.
		if err := errors.Join(os.Remove(here), os.Mkdir(here, 0o755)); err != nil {
			t.Fatal(err)
		}
		expect("", installed)
	})
}

func TestJobsTakeAnyCommand(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"slurm/rank-per-core.sbatch", "oar/rank-per-core.oar", "pbs/rank-per-core.pbs"} {
		j := newMockJob(t, script)
		writeFile(t, filepath.Join(j.folder, "mine"), []byte("--threads 2\n--checkpoint 'my own'\n"))
		for line, want := range map[string]string{
			"--rounds 3":                `train --rounds 3 --threads 1 .*--checkpoint gridboost-`,
			"run exec -- cat --threads": `run exec --threads 1 .*--status-file \S+ -- cat --threads$`,
			"select --flags-file mine":  `select --flags-file mine (--time-limit \S+ )?--status-file \S+$`,
			"traincascade -w 9":         `traincascade -w 9 --threads 1 (--time-limit \S+ )?--status-file \S+$`,
			"doctor":                    `doctor$`,
		} {
			status := j.submit(t, "OUTCOME=0", strings.Fields(line)...)
			got := strings.Join(strings.Fields(j.read(t, "arguments")), " ")
			if status != "0" || !regexp.MustCompile(`/gridboost `+want).MatchString(got) {
				t.Errorf("%s %s: ended with %s after launching %s", script, line, status, got)
			}
		}
		got := j.submit(t, "", "completion", "bash")
		if !strings.Contains(got, "complete ") || j.read(t, "*.hosts") != "" {
			t.Errorf("%s did not run a command without the launcher, or left its hostfile: %.80q", script, got)
		}
	}
}

func TestPBSJobsSaveBeforeTheWalltimeAndResume(t *testing.T) {
	t.Parallel()
	for script, hosts := range map[string]string{
		"pbs/rank-per-core.pbs": "a slots=2\nb slots=1\n", "pbs/rank-per-node.pbs": "a slots=1\nb slots=1\n",
	} {
		j := newMockJob(t, script)
		// PBS starts a job in the home folder.
		home := runScript(t, t.TempDir(), []string{
			"PBS_O_WORKDIR=" + j.folder, "PBS_O_PATH=" + j.folder, "PBS_NODEFILE=" + filepath.Join(j.folder, "nodes"),
			"GRIDBOOST_ARGS=select --rounds 3", "OUTCOME=75",
		}, script)
		if got := j.read(t, "arguments"); home.status != 75 || j.read(t, "hosts") != hosts ||
			!strings.Contains(got, "\n--time-limit\n29280s\n") {
			t.Errorf("%s launched %q on %q, and ended with %+v", script, got, j.read(t, "hosts"), home)
		}
		if j.submit(t, "OUTCOME=75", "select", "--rounds", "3"); j.read(t, "*.checkpoint") != "run\nrun\n" {
			t.Errorf("%s has the checkpoints %q", script, j.read(t, "*.checkpoint"))
		}
		if got := j.submit(t, "OUTCOME=0", "select", "--rounds", "3"); got != "0" || j.read(t, "gridboost-*") != "" {
			t.Errorf("%s ended with %s and left %q", script, got, j.read(t, "gridboost-*"))
		}
	}
}

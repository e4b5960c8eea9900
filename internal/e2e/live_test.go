package e2e_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// liveJob is a command that a test watches and disturbs while it runs.
type liveJob struct {
	t       *testing.T
	command *exec.Cmd
	stdout  strings.Builder
	grown   chan struct{}
	ended   chan struct{}

	mutex  sync.Mutex
	stderr []byte
	read   int // how much of stderr await has passed
}

func startLive(t *testing.T, command *exec.Cmd) *liveJob {
	t.Helper()
	j := &liveJob{t: t, command: command, grown: make(chan struct{}, 1), ended: make(chan struct{})}
	command.Stdout, command.Stderr = &j.stdout, j
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = command.Wait(); close(j.ended) }() // The method end reports the status.
	t.Cleanup(func() { <-j.ended })
	return j
}

// launchLive is launch for a job that is to be disturbed.
func launchLive(t *testing.T, m mpitest.MPI, ranks int, arguments ...string) *liveJob {
	t.Helper()
	return startLive(t, m.Command(t, ranks, build(t, m), arguments...))
}

func (j *liveJob) Write(text []byte) (int, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.stderr = append(j.stderr, text...)
	select {
	case j.grown <- struct{}{}:
	default:
	}
	return len(text), nil
}

func (j *liveJob) shows(pattern *regexp.Regexp) bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	found := pattern.FindIndex(j.stderr[j.read:])
	if found != nil {
		j.read += found[1]
	}
	return found != nil
}

// await waits for the pattern to appear on standard error, after what it matched last.
func (j *liveJob) await(pattern string) {
	j.t.Helper()
	for wanted := regexp.MustCompile(pattern); !j.shows(wanted); {
		select {
		case <-j.grown:
		case <-j.ended:
			if !j.shows(wanted) {
				j.t.Fatalf("%v ended without %q:\n%s", j.command, pattern, j.stderr)
			}
			return
		}
	}
}

// awaitSaved waits until the checkpoint holds so many rounds, as the rounds do not wait for it.
func (j *liveJob) awaitSaved(checkpoint string, rounds int) {
	j.t.Helper()
	j.pollUntil(func() bool { return len(farm.Checkpoints{Path: checkpoint}.RoundSeconds()) >= rounds })
}

// pollUntil waits for something that must happen while the command runs.
func (j *liveJob) pollUntil(happened func() bool) {
	j.t.Helper()
	for !happened() {
		select {
		case <-j.ended:
			j.t.Fatalf("%v has ended too soon:\n%s", j.command, j.stderr)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// awaitChange waits until a file appears, or is modified or touched.
func (j *liveJob) awaitChange(path string) {
	j.t.Helper()
	before, _ := os.Stat(path)
	j.pollUntil(func() bool {
		now, err := os.Stat(path)
		return err == nil && (before == nil || !now.ModTime().Equal(before.ModTime()))
	})
}

func (j *liveJob) end() outcome {
	j.t.Helper()
	select {
	case <-j.ended:
	case <-time.After(mpitest.Timeout / 2):
		j.mutex.Lock()
		defer j.mutex.Unlock()
		j.t.Fatalf("%v hangs:\n%s", j.command, j.stderr)
	}
	return outcome{j.command.String(), j.stdout.String(), string(j.stderr), j.command.ProcessState.ExitCode()}
}

func (j *liveJob) signal(process *os.Process, signal os.Signal) {
	j.t.Helper()
	if err := process.Signal(signal); err != nil {
		j.t.Fatal(err)
	}
}

// ranks finds the job's ranks among the command's descendants. None outlives the test.
func (j *liveJob) ranks() map[int]*os.Process {
	j.t.Helper()
	ranks, folder := map[int]*os.Process{}, must(filepath.EvalSymlinks(binaries))(j.t)
	for _, pid := range descendants(j.command.Process.Pid) {
		if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); !strings.HasPrefix(program, folder) {
			continue
		}
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		number := func(name string) int {
			_, rest, _ := bytes.Cut(append([]byte{0}, environment...), []byte("\x00"+name+"="))
			digits, _, _ := bytes.Cut(rest, []byte{0})
			n, _ := strconv.Atoi(string(digits))
			return n
		}
		process := must(os.FindProcess(pid))(j.t) // The handle cannot reach a later process with this number.
		j.t.Cleanup(func() { _ = process.Kill() })
		rank := cmp.Or(number("OMPI_COMM_WORLD_RANK"), number("PMI_RANK"))
		ranks[number("GRIDBOOST_FIRST_SPAWNED_RANK")+rank] = process
	}
	if len(ranks) == 0 {
		j.t.Fatalf("%v has no ranks left", j.command)
	}
	return ranks
}

func descendants(pid int) (all []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		content, _ := os.ReadFile(list) // The thread may have ended.
		for word := range strings.FieldsSeq(string(content)) {
			child, _ := strconv.Atoi(word)
			all = slices.Concat(all, []int{child}, descendants(child))
		}
	}
	return all
}

// killWorker runs a job on three ranks, and kills rank 2 once the progress shows. The job must succeed without it.
func killWorker(t *testing.T, progress string, arguments ...string) outcome {
	t.Helper()
	j := launchLive(t, surviving(mpitest.OpenMPI), 3, append(slices.Clip(arguments), stallTimeout)...)
	j.await(progress)
	j.signal(j.ranks()[2], syscall.SIGKILL)
	o := j.end()
	if o.must(t); !regexp.MustCompile(`rank 2 .* going on without it`).MatchString(o.stderr) {
		t.Errorf("%s has not lost rank 2:\n%s", o.line, o.stderr)
	}
	return o
}

// interrupt runs a job on three ranks, and tells it to save and stop once the progress shows.
func interrupt(t *testing.T, progress string, arguments ...string) outcome {
	t.Helper()
	j := launchLive(t, mpitest.OpenMPI, 3, arguments...)
	j.await(progress)
	j.signal(j.ranks()[0], syscall.SIGUSR1)
	return j.end()
}

// sideBySide runs subtests that mostly wait, more of them at once than t.Parallel would on a small machine.
func sideBySide(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	places := make(chan struct{}, 5)
	for name, test := range tests {
		running.Go(func() {
			places <- struct{}{}
			defer func() { <-places }()
			t.Run(name, test)
		})
	}
	running.Wait()
}

// longRun is a training that lasts long enough to be disturbed, and the model it makes undisturbed.
type longRun struct {
	arguments []string
	want      string
}

func newLongRun(t *testing.T) longRun {
	t.Helper()
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip("this system does not list a process's children")
	}
	x, y := synthetic(3, 120, 8, 6).write(t, t.TempDir())
	r := longRun{arguments: []string{"train", "--data", x, "--labels", y, "--rounds", "400", "--threads", "1"}}
	r.want = alone(t, r.arguments...).must(t)
	return r
}

// attempt is a longRun with files of its own.
type attempt struct {
	longRun
	t                       *testing.T
	out, checkpoint, report string
}

func (r longRun) attempt(t *testing.T) attempt {
	folder := t.TempDir()
	path := func(name string) string { return filepath.Join(folder, name) }
	return attempt{r, t, path("model.json"), path("saved"), path("run.json")}
}

func (a attempt) with(flags ...string) []string {
	return slices.Concat(a.arguments, []string{"--out", a.out, "--report", a.report}, flags)
}

// start runs it slowed, so that the ranks mostly sleep. With no ranks there is no launcher.
func (a attempt) start(m mpitest.MPI, ranks int, flags ...string) *liveJob {
	a.t.Helper()
	return startLive(a.t, a.command(m, ranks, flags...))
}

func (a attempt) command(m mpitest.MPI, ranks int, flags ...string) *exec.Cmd {
	a.t.Helper()
	var slow []string
	for rank := range max(ranks, 1) {
		slow = append(slow, "--slow", fmt.Sprintf("%d:5@2", rank))
	}
	line := a.with(append(slow, flags...)...)
	if ranks == 0 {
		return exec.CommandContext(a.t.Context(), build(a.t, m), line...)
	}
	return m.Command(a.t, ranks, build(a.t, m), line...)
}

// runRecord is the part of run.json that tells of faults.
type runRecord struct {
	ResumedFrom int   `json:"resumed_from"`
	Lost        []int `json:"lost_ranks"`
	Workers     []struct {
		Rank, Features int
		RoundCompute   []float64 `json:"round_compute_s"`
	}
}

// undisturbed wants success and the undisturbed model.
func (a attempt) undisturbed(o outcome) runRecord {
	a.t.Helper()
	o.must(a.t)
	if got, err := os.ReadFile(a.out); string(got) != a.want {
		a.t.Fatalf("%s gives another model (%v):\n%s", o.line, err, o.stderr)
	}
	return fromJSON[runRecord](a.t, string(must(os.ReadFile(a.report))(a.t)))
}

// resumes finishes the run alone from a checkpoint, which must hold at least so many rounds.
func (a attempt) resumes(checkpoint string, rounds int) {
	a.t.Helper()
	if from := a.undisturbed(alone(a.t, a.with("--checkpoint", checkpoint)...)).ResumedFrom; from < rounds {
		a.t.Errorf("resumed after round %d, want at least %d", from, rounds)
	}
}

// endsWith wants the status, and one message that matches.
func (o outcome) endsWith(t *testing.T, status int, pattern string) {
	t.Helper()
	messages := regexp.MustCompile(`(?m)^gridboost: .*`).FindAllString(o.stderr, -1)
	if o.status != status || len(messages) != 1 || !regexp.MustCompile(pattern).MatchString(messages[0]) {
		t.Fatalf("%s: want status %d and one message like %q; got status %d and\n%s",
			o.line, status, pattern, o.status, o.stderr)
	}
}

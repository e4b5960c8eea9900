package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// stallTimeout is well above the pauses of a loaded machine.
const stallTimeout = "--stall-timeout=3s"

func surviving(m mpitest.MPI) mpitest.MPI {
	return m.Through(filepath.Join(checkout, "scripts", "survive"))
}

// A fault disturbs a run under one MPI library, and checks how the run ends.
type fault func(attempt, mpitest.MPI)

func plain(m mpitest.MPI) mpitest.MPI { return m }

func survivingOverTCP(m mpitest.MPI) mpitest.MPI { return surviving(m.OverTCP()) }

var faults = map[string]fault{
	"a worker is killed in round 1":        killInRound1,
	"a worker is killed later":             loseWorkers(surviving, syscall.SIGKILL, 2),
	"all workers but one are killed":       loseWorkers(survivingOverTCP, syscall.SIGKILL, 1, 3),
	"a sub-master is killed":               loseSubMaster(surviving, syscall.SIGKILL),
	"a sub-master is killed over TCP":      loseSubMaster(survivingOverTCP, syscall.SIGKILL),
	"a sub-master is stopped, no recovery": loseSubMaster(plain, syscall.SIGSTOP),
	"a sub-master leaves, no recovery":     loseSubMaster(plain, syscall.SIGTERM),
	"a worker is stopped":                  loseWorkers(mpitest.MPI.Recovering, syscall.SIGSTOP, 1),
	"a worker is stopped, no recovery":     loseWorkers(plain, syscall.SIGSTOP, 1),
	"a worker gets SIGTERM":                loseWorkers(surviving, syscall.SIGTERM, 3),
	"a worker gets SIGTERM, no recovery":   loseWorkers(plain, syscall.SIGTERM, 3),
	"a worker is stopped and continued":    stopAndContinue,
	"a remote worker is stopped":           stopARemoteWorker,
	"a worker is slow":                     keepASlowWorker,
	"the master is killed":                 killTheMaster,
	"the master is stopped":                stopTheMaster,
	"workers are added":                    addWorkers,
	"a dead worker is replaced":            replaceAWorker,
	"workers retire and are woken":         retireAndWake,
	"a stall without --survive":            stallEndsTheJob,
	"a stall without --survive, recovery":  stallUnderRecovery,
}

func TestFaults(t *testing.T) {
	r := newLongRun(t)
	for _, library := range []mpitest.MPI{mpitest.OpenMPI, mpitest.OpenMPI5} {
		t.Run(library.Name, func(t *testing.T) {
			build(t, library)
			tests := map[string]func(*testing.T){}
			for name, inject := range faults {
				tests[name] = func(t *testing.T) { inject(r.attempt(t), library) }
			}
			if library.Name == mpitest.OpenMPI.Name {
				for _, name := range []string{"a stall without --survive", "a worker is stopped, no recovery"} {
					tests["MPICH, "+name] = func(t *testing.T) { faults[name](r.attempt(t), mpitest.MPICH) }
				}
			} else {
				delete(tests, "a dead worker is replaced") // ULFM and spawning exclude each other.
			}
			sideBySide(t, tests)
		})
	}
}

func (a attempt) survives(j *liveJob, lost ...int) runRecord {
	a.t.Helper()
	o := j.end()
	record := a.undisturbed(o)
	if !slices.Equal(record.Lost, lost) {
		a.t.Errorf("ranks %v were lost, want %v:\n%s", record.Lost, lost, o.stderr)
	}
	return record
}

func killInRound1(a attempt, m mpitest.MPI) {
	j := a.start(surviving(m), 3, stallTimeout, "--sched", "static", "--slow", "2:1000")
	j.await(`features on 2 workers`)
	j.signal(j.ranks()[2], syscall.SIGKILL)
	j.await(`rank 2 .* going on without it`)
	j.await(`round 1/`)
	a.survives(j, 2)
}

func loseWorkers(launcher func(mpitest.MPI) mpitest.MPI, signal syscall.Signal, victims ...int) fault {
	return func(a attempt, m mpitest.MPI) {
		j := a.start(launcher(m), 4, "--survive", stallTimeout)
		j.await(`round 10/`)
		ranks := j.ranks()
		for _, rank := range victims {
			j.signal(ranks[rank], signal)
		}
		a.survives(j, victims...)
	}
}

// twoSites makes rank 1 the sub-master of ranks 2 and 3, and rank 4 that of rank 5.
var twoSites = []string{"--site", "east=1-3", "--site", "west=4-5"}

func loseSubMaster(launcher func(mpitest.MPI) mpitest.MPI, signal syscall.Signal) fault {
	return func(a attempt, m mpitest.MPI) {
		j := a.start(launcher(m), 6, slices.Concat(twoSites, []string{"--survive", stallTimeout})...)
		j.await(`round 10/`)
		j.signal(j.ranks()[1], signal)
		if record := a.survives(j, 1); len(record.Workers) != 4 {
			a.t.Errorf("%d workers have finished, want 4:\n%s", len(record.Workers), j.end().stderr)
		}
	}
}

func TestNestedMastersGiveTheSameModel(t *testing.T) {
	r := newLongRun(t)
	for _, library := range mpitest.All {
		t.Run(library.Name, func(t *testing.T) {
			a := r.attempt(t)
			a.undisturbed(launch(t, library, 11, a.with()...))
			a.undisturbed(launch(t, library, 6, a.with(append([]string{"--survive"}, twoSites...)...)...))
		})
	}
}

func stopAndContinue(a attempt, m mpitest.MPI) {
	j := a.start(surviving(m), 3, stallTimeout, "--sched", "static")
	j.await(`round 10/`)
	worker := j.ranks()[2]
	j.signal(worker, syscall.SIGSTOP)
	j.await(`rank 2 .* going on without it`)
	j.signal(worker, syscall.SIGCONT)
	j.await(`rank 2 .* is back`)
	a.survives(j)
}

// stopARemoteWorker gives each rank a parent of its own. As on another host, no rank can then end the stopped one.
func stopARemoteWorker(a attempt, m mpitest.MPI) {
	arguments := a.with(stallTimeout, "--sched", "static", "--slow", "1:5@2")
	line := slices.Concat([]string{"-c", `"$@"; exit`, "sh", build(a.t, m)}, arguments)
	j := startLive(a.t, surviving(m).Command(a.t, 3, "sh", line...))
	j.await(`round 10/`)
	j.signal(j.ranks()[2], syscall.SIGSTOP)
	a.survives(j, 2)
}

// keepASlowWorker slows rank 2 until its round outlasts the timeout.
func keepASlowWorker(a attempt, m mpitest.MPI) {
	x, y := synthetic(4, 400, 10, 8).write(a.t, a.t.TempDir())
	job := []string{"--data", x, "--labels", y, "--rounds", "1", "--kernel", "reference"}
	a.want = alone(a.t, slices.Concat(a.arguments, job)...).must(a.t)
	for factor := 10.0; ; {
		slow := fmt.Sprintf("--slow=2:%f", factor)
		j := a.start(surviving(m), 3, append(job, "--stall-timeout=2s", "--sched", "static", slow)...)
		record := a.survives(j)
		if strings.Contains(j.end().stderr, "going on without") {
			a.t.Fatalf("a living worker was given up:\n%s", j.end().stderr)
		}
		seconds := record.Workers[1].RoundCompute[0]
		if seconds > 2.5 {
			return
		}
		if factor == 1000 {
			a.t.Skip("this machine is too fast for a round to outlast the timeout")
		}
		factor = min(factor*3/seconds, 1000)
	}
}

func killTheMaster(a attempt, m mpitest.MPI) {
	j := a.start(surviving(m), 4, endless, stallTimeout,
		"--checkpoint", a.checkpoint, "--checkpoint-every=0s", "--sched=gss")
	j.awaitSaved(a.checkpoint, 10)
	j.signal(j.ranks()[0], syscall.SIGKILL)
	j.await(`no sign of life from rank 0`)
	j.await(`survive: rank 0 did not finish`)
	j.end().endsWith(a.t, 1, `no sign of life from rank 0`)
	resumed := launch(a.t, m, 3, a.with("--checkpoint", a.checkpoint, "--sched", "fac")...)
	if from := a.undisturbed(resumed).ResumedFrom; from < 9 {
		a.t.Errorf("resumed after round %d", from)
	}
}

func stopTheMaster(a attempt, m mpitest.MPI) {
	j := a.start(surviving(m).WithEnvironment("SURVIVE_PATIENCE=4"), 2, endless, stallTimeout)
	j.await(`round 10/`)
	j.signal(j.ranks()[0], syscall.SIGSTOP)
	if o := j.end(); o.status != 1 || !strings.Contains(o.stderr, "survive: rank 0 did not finish") {
		a.t.Errorf("exit status %d\n%s", o.status, o.stderr)
	}
}

func (a attempt) workersFile() string { return a.out + ".workers" }

func (a attempt) setWorkers(j *liveJob, workers int) {
	a.t.Helper()
	writeFile(a.t, a.workersFile(), fmt.Appendln(nil, workers))
	j.await(fmt.Sprintf(`sets the number of workers to %d`, workers))
}

// worked reports whether a rank has computed at all.
func (r runRecord) worked(rank int) bool {
	for _, w := range r.Workers {
		if w.Rank == rank {
			return slices.ContainsFunc(w.RoundCompute, func(seconds float64) bool { return seconds > 0 })
		}
	}
	return false
}

func addWorkers(a attempt, m mpitest.MPI) {
	j := a.start(m.OverTCP().WithSlots(4), 2, "--workers-file", a.workersFile())
	j.await(`round 10/`)
	a.setWorkers(j, 9)
	j.await(`9 workers are wanted.* 4 slots`)
	a.setWorkers(j, 3)
	record := a.survives(j)
	if !record.worked(2) || !record.worked(3) || strings.Count(j.end().stderr, "round 10/") != 1 {
		a.t.Errorf("ranks 2 and 3 should have worked in silence:\n%s", j.end().stderr)
	}
}

func replaceAWorker(a attempt, m mpitest.MPI) {
	j := a.start(surviving(m.OverTCP().WithSlots(5)), 3, stallTimeout, "--workers-file", a.workersFile())
	j.await(`round 10/`)
	j.signal(j.ranks()[1], syscall.SIGKILL)
	j.await(`rank 1 .* going on without it`)
	a.setWorkers(j, 3)
	j.await(`(?s)has joined.*has joined|on an unknown host`)
	if j.shows(regexp.MustCompile(`unexpected process identifier`)) {
		a.undisturbed(j.end())
		a.t.Skip("a new rank took the dead one's port, which Open MPI was still dialling")
	}
	j.signal(j.ranks()[3], syscall.SIGKILL)
	if !a.survives(j, 1, 3).worked(4) {
		a.t.Errorf("rank 4 has not worked:\n%s", j.end().stderr)
	}
}

func retireAndWake(a attempt, m mpitest.MPI) {
	j := a.start(m, 4, "--workers", "1", "--workers-file", a.workersFile(), "--sched", "static")
	j.await(`round 10/`)
	a.setWorkers(j, 3)
	a.setWorkers(j, 2)
	record := a.survives(j)
	var first, ever, last int
	for _, w := range record.Workers {
		if w.RoundCompute[0] > 0 {
			first++
		}
		if record.worked(w.Rank) {
			ever++
		}
		last += min(w.Features, 1)
	}
	if first != 1 || ever != 3 || last != 2 {
		a.t.Errorf("%d workers began, %d worked and %d ended; want 1, 3 and 2", first, ever, last)
	}
}

func (a attempt) stalled(m mpitest.MPI, flags ...string) outcome {
	j := a.start(m, 3, append(flags, endless, stallTimeout, "--checkpoint", a.checkpoint)...)
	j.await(`round 10/`)
	j.signal(j.ranks()[2], syscall.SIGSTOP)
	return j.end()
}

func stallEndsTheJob(a attempt, m mpitest.MPI) {
	a.stalled(m).endsWith(a.t, 1, `rank 2 on \S+: no sign of life for 3 s`)
	a.resumes(a.checkpoint, 10)
}

func stallUnderRecovery(a attempt, m mpitest.MPI) {
	status := a.out + ".status"
	o := a.stalled(m.Recovering(), "--status-file", status)
	o.endsWith(a.t, o.status, `rank 2 on \S+: no sign of life for 3 s`) // The launcher's status means nothing.
	if text := string(must(os.ReadFile(status))(a.t)); text != "1\n" {
		a.t.Errorf("the status file reads %q", text)
	}
}

func TestOtherTopologiesRefuseToSurvive(t *testing.T) {
	d := newFailingRun(t)
	for _, topology := range []string{"tree", "elect", "space"} {
		o := launch(t, surviving(mpitest.OpenMPI), 3, d.with("--topology "+topology)...)
		d.check(t, o, 2, topology+` topology cannot lose or gain workers`)
	}
}

func TestSurviveIgnoresAnEarlierStatus(t *testing.T) {
	status := filepath.Join(t.TempDir(), "status")
	writeFile(t, status, []byte("0\n"))
	o := launch(t, surviving(mpitest.OpenMPI), 2, "train", "--no-such-flag", "--status-file", status)
	if o.status == 0 {
		t.Errorf("a job that did not start has succeeded:\n%s", o.stderr)
	}
}

// Rank 1 is held in a shell, which SIGUSR1 would kill, until the stop has been pending for a whole heartbeat.
func TestSurviveHoldsAStopUntilAllRanksAreReady(t *testing.T) {
	a := newLongRun(t).attempt(t)
	status, gate := a.out+".status", a.out+".gate"
	const hold = `until [ "$OMPI_COMM_WORLD_RANK" = 0 ] || [ -e "$0" ]; do sleep 0.02; done; exec "$@"`
	line := slices.Concat([]string{"-c", hold, gate, build(t, mpitest.OpenMPI)},
		a.with(endless, "--checkpoint", a.checkpoint, "--status-file", status))
	j := startLive(t, surviving(mpitest.OpenMPI).Command(t, 2, "sh", line...))
	j.awaitChange(status)
	j.signal(j.command.Process, syscall.SIGUSR2)
	j.awaitChange(status)
	j.awaitChange(status)
	writeFile(t, gate, nil)
	j.end().endsWith(t, statusSaved, `interrupted by SIGUSR1`)
}

// A shell starts a background job with SIGINT ignored, and nohup does the same with SIGHUP.
func TestSurviveTakesAnIgnoredSIGINTButKeepsNohup(t *testing.T) {
	a := newLongRun(t).attempt(t)
	command := a.command(surviving(mpitest.OpenMPI), 2, endless, "--checkpoint", a.checkpoint)
	command.Path = "/bin/sh"
	command.Args = append([]string{"sh", "-c", `trap "" INT HUP; exec "$@"`, "sh"}, command.Args...)
	j := startLive(t, command)
	j.await(`round 10/`)
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid)))(t)
	if !regexp.MustCompile(`SigIgn:\s\w*[13579bdf]\n`).Match(status) { // SIGHUP is the lowest bit.
		t.Errorf("SIGHUP is no longer ignored:\n%s", status)
	}
	j.signal(command.Process, syscall.SIGINT)
	j.end().endsWith(t, statusSaved, `interrupted by SIGUSR1`)
}

package supervise

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const (
	statusSaved    = 75 // The job has stopped early with a checkpoint.
	statusResubmit = 99 // OAR submits an idempotent job again that exits with this.
)

// Slurm runs a Slurm job, and requeues it if it stops with a checkpoint.
func (j *Job) Slurm() int {
	id := os.Getenv("SLURM_JOB_ID")
	// One task of an array has the whole array's number, and must not requeue the others.
	if task := os.Getenv("SLURM_ARRAY_TASK_ID"); task != "" {
		id = os.Getenv("SLURM_ARRAY_JOB_ID") + "_" + task
	}
	status, limit := j.runBatch("gridboost-" + id)
	if status != statusSaved {
		return status
	}
	// A cancelled job would be revived by scontrol, and the ranks may have stopped before our own SIGTERM came.
	state, _ := exec.Command("squeue", "--noheader", "--jobs="+id, "--format=%T").Output()
	restarts, _ := strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT"))
	switch {
	case j.monitor.cancelled || regexp.MustCompile(`CANCELLED|COMPLETING`).Match(state):
		return j.report(status, "job %s is being ended, so it does not requeue itself", id)
	case restarts >= limit:
		return j.report(status, "job %s is not done after %d restarts (GRIDBOOST_MAX_RESTARTS): "+
			"submit it again with its --checkpoint", id, restarts)
	}
	j.report(status, "requeueing job %s: restart %d of at most %d", id, restarts+1, limit)
	if err := j.command("scontrol", "requeue", id).Run(); err != nil {
		return j.report(1, "scontrol requeue: %v", err)
	}
	return status
}

// OAR runs an OAR job, and has it submitted again if it stops with a checkpoint. OAR does not count restarts,
// so the file prefix.restarts does. The launcher's hostfile, prefix.hosts, is removed at the end.
func (j *Job) OAR(prefix string) int {
	counter := prefix + ".restarts"
	text, _ := os.ReadFile(counter) // The first submission has none.
	restarts, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	status, limit := j.runBatch(prefix)
	remove(prefix+".hosts", counter)
	switch {
	case status != statusSaved:
		return status
	case j.monitor.cancelled:
		return j.report(status, "==> The job is being ended, so it does not ask to run again")
	case restarts >= limit:
		return j.report(status, "==> The job is not done after %d restarts (GRIDBOOST_MAX_RESTARTS): "+
			"submit it again to go on", restarts)
	}
	if err := os.WriteFile(counter, []byte(strconv.Itoa(restarts+1)+"\n"), 0o666); err != nil {
		return j.report(1, "%v", err)
	}
	return j.report(statusResubmit, "==> Asking OAR for restart %d of at most %d", restarts+1, limit)
}

// PBS runs a PBS job, whose files are named as OAR's are. Only an operator may requeue it, so the user submits again.
func (j *Job) PBS(prefix string) int {
	status, _ := j.runBatch(prefix)
	remove(prefix + ".hosts")
	if status == statusSaved {
		return j.report(status, "==> The job has saved its work: submit it again to go on")
	}
	return status
}

// Once runs a batch job whose command has no checkpoint, and so no use for the scheduler's warning.
// The prefix is that of OAR or PBS, or empty.
func (j *Job) Once(prefix string) int {
	if prefix != "" {
		defer remove(prefix + ".hosts")
	}
	command := j.command(j.Line...)
	if err := command.Start(); err != nil {
		return j.report(127, "%v", err)
	}
	go func() {
		for s := range j.Signals {
			if s != syscall.SIGUSR1 && s != syscall.SIGUSR2 {
				_ = command.Process.Signal(s) // It may have ended.
			}
		}
	}()
	_ = command.Wait() // The status tells all.
	return shellStatus(command.ProcessState)
}

// runBatch runs the job with a checkpoint and a status file, which are named after prefix unless the user names them.
func (j *Job) runBatch(prefix string) (status, maxRestarts int) {
	setting := cmp.Or(os.Getenv("GRIDBOOST_MAX_RESTARTS"), "20")
	maxRestarts, err := strconv.Atoi(setting)
	if err != nil || maxRestarts < 0 {
		return j.report(2, "GRIDBOOST_MAX_RESTARTS is '%s': give a whole number", setting), 0
	}
	for _, flag := range j.Defaults {
		words := strings.SplitN(flag, "=", 2)
		j.ensureFlag("--"+words[0], words[1:]...)
	}
	if !j.OwnCheckpoint {
		j.ensureFlag("--checkpoint", prefix+".checkpoint")
	}
	file := StatusFile(j.ensureFlag("--status-file", prefix+".status"))
	defer remove(prefix + ".status")
	_ = file.reset() // Any other kind of file is for rank 0 to judge.
	state, status := j.run(file)
	if reported, err := strconv.Atoi(state); err == nil {
		status = reported
	} else if status == 0 || status == statusSaved || status == statusResubmit {
		status = 1 // Rank 0 did not get to the end.
	}
	if status == 0 {
		remove(prefix+".checkpoint", prefix+".checkpoint.prev")
	}
	return status, maxRestarts
}

// remove deletes those of the files that exist.
func remove(paths ...string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}

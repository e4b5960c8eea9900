// Package supervise runs an MPI launcher for the job scripts. It passes signals on, follows the status file that
// rank 0 writes, and requeues a batch job that has saved its work. It makes no MPI call.
package supervise

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gridboost/gridboost/internal/sys/flagfile"
)

// Job is a launcher that starts a gridboost command. Its exported methods run it, and return the job's exit status.
type Job struct {
	Line []string
	// Defaults are flags, as NAME or NAME=VALUE, that a batch job's command gets unless it has them.
	Defaults []string
	// OwnCheckpoint is set for a command that names its checkpoint itself.
	OwnCheckpoint  bool
	Signals        <-chan os.Signal
	Stdout, Stderr io.Writer
	monitor        monitor
}

// Survive runs Open MPI's mpirun in the mode in which a job outlives its workers.
func (j *Job) Survive() int {
	patience, err := strconv.ParseInt(cmp.Or(os.Getenv("SURVIVE_PATIENCE"), "120"), 10, 48)
	if err != nil || patience < 1 {
		return j.report(2, "survive: SURVIVE_PATIENCE must be a whole number of seconds")
	}
	j.monitor.patience = int(patience) * ticksPerSecond
	switch version, _ := exec.Command(j.Line[0], "--version").CombinedOutput(); {
	case regexp.MustCompile(`\(Open.*\) [1-4]\.`).Match(version):
		j.Line = slices.Insert(j.Line, 1, "--enable-recovery")
	case strings.Contains(string(version), "(Open MPI) "):
		j.Line = slices.Insert(j.Line, 1, "--with-ft", "ulfm")
	default:
		return j.report(2, "survive: %s is not Open MPI's mpirun, and no other launcher outlives a rank: set MPIRUN",
			j.Line[0])
	}
	j.Line = slices.Insert(j.Line, j.endOfFlags(), "--survive")
	temporary, _ := filepath.Abs(".gridboost-status." + rand.Text()) // Rank 0 may have another working folder.
	defer remove(temporary)
	file := StatusFile(j.ensureFlag("--status-file", temporary))
	if err := file.reset(); err != nil {
		return j.report(2, "survive: %v", err)
	}
	state, _ := j.run(file)
	if status, err := strconv.Atoi(state); err == nil {
		return status
	} else if state == Running {
		return j.report(1, "survive: rank 0 did not finish the job; with --checkpoint, the same command resumes it")
	}
	return j.report(1, "survive: the job did not start, or rank 0 could not write %s", file)
}

// run follows the launcher to its end, and returns the job's last state and the launcher's status as a shell gives it.
func (j *Job) run(file StatusFile) (state string, launcherStatus int) {
	launcher := j.command(j.Line...)
	// A process group of its own keeps Ctrl-C from an interactive job's launcher.
	launcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: j.monitor.patience > 0}
	_, j.monitor.heartbeat, _ = file.read()
	if err := launcher.Start(); err != nil {
		return Starting, j.report(127, "%v", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- launcher.Wait() }()
	for ticks := time.Tick(time.Second / ticksPerSecond); len(exited) == 0 || len(j.Signals) > 0; {
		select {
		case s := <-j.Signals:
			j.monitor.receive(s)
		case <-ticks:
			state, heartbeat, _ := file.read()
			_ = launcher.Process.Signal(j.monitor.tick(state, heartbeat)) // Signal 0 does nothing.
		}
	}
	<-exited
	state, _, _ = file.read()
	return state, shellStatus(launcher.ProcessState)
}

func shellStatus(ended *os.ProcessState) int {
	if status := ended.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return ended.ExitCode()
}

// ensureFlag gives the gridboost command a flag unless it has it, and returns the value that counts, the last.
// A switch has no default, and its value means nothing.
func (j *Job) ensureFlag(name string, byDefault ...string) string {
	end := j.endOfFlags()
	var words []string
	for _, path := range valuesOf("--flags-file", j.Line[:end]) {
		inFile, _ := flagfile.Read(path) // The command itself reports a bad file.
		for _, word := range inFile {
			words = append(words, word.Text)
		}
	}
	if values := valuesOf(name, append(words, j.Line[:end]...)); len(values) > 0 {
		return values[len(values)-1]
	}
	j.Line = slices.Insert(j.Line, end, append([]string{name}, byDefault...)...)
	return strings.Join(byDefault, "")
}

// valuesOf returns what follows each mention of a flag.
func valuesOf(name string, words []string) (values []string) {
	for i, word := range words {
		if value, found := strings.CutPrefix(word, name+"="); found {
			values = append(values, value)
		} else if word == name {
			values = append(values, words[min(i+1, len(words)-1)])
		}
	}
	return values
}

// endOfFlags is where gridboost's own arguments end: what follows -- in run exec belongs to another program.
func (j *Job) endOfFlags() int {
	inExec := false
	for i := 1; i < len(j.Line); i++ {
		if inExec && j.Line[i] == "--" {
			return i
		}
		inExec = inExec || j.Line[i-1] == "run" && j.Line[i] == "exec"
	}
	return len(j.Line)
}

func (j *Job) command(line ...string) *exec.Cmd {
	command := exec.Command(line[0], line[1:]...)
	command.Stdout, command.Stderr = j.Stdout, j.Stderr
	command.WaitDelay = time.Second // A rank that outlives its launcher would keep the pipe of a timed log open.
	return command
}

// report prints a message, and returns the status that goes with it.
func (j *Job) report(status int, format string, values ...any) int {
	fmt.Fprintf(j.Stderr, format+"\n", values...)
	return status
}

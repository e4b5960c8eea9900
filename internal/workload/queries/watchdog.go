package queries

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// watchdog is a process that cleans up after a rank, even after SIGKILL. The last line of its input always
// lists the process groups of the running commands. It kills them when the input closes, as it does with the rank.
type watchdog struct {
	mutex   sync.Mutex
	process *exec.Cmd
	input   io.WriteCloser
	groups  []string
	scratch string // This folder is made when it is first needed.
}

// watchdogScript sees only process numbers and the name of the scratch folder.
const watchdogScript = `trap '' HUP INT TERM USR1 USR2
groups=
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$1"`

// start does nothing if the watchdog is running.
func (w *watchdog) start() (err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.process != nil {
		return nil
	}
	scratch := filepath.Join(safefile.TemporaryFolder(), "gridboost-parts-"+rand.Text())
	if w.scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	process := exec.Command("/bin/sh", "-c", watchdogScript, "gridboost-guard", w.scratch)
	process.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Launchers kill a rank's whole process group.
	if w.input, err = process.StdinPipe(); err == nil {
		err = process.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot start the process that guards the commands: %w", err)
	}
	w.process = process
	return nil
}

// setRunning adds a command's process group to the list, or takes it off.
func (w *watchdog) setRunning(group int, running bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.groups = slices.DeleteFunc(w.groups, func(other string) bool { return other == strconv.Itoa(group) })
	if running {
		w.groups = append(w.groups, strconv.Itoa(group))
	}
	fmt.Fprintln(w.input, strings.Join(w.groups, " "))
}

// scratchFolder makes a new folder that does not outlast the rank.
func (w *watchdog) scratchFolder() (string, error) {
	if err := w.start(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(w.scratch, 0o700); err != nil {
		return "", fmt.Errorf("%w; TMPDIR chooses another folder", err)
	}
	return os.MkdirTemp(w.scratch, "")
}

// close must be called after the last command has ended.
func (w *watchdog) close() {
	if w.process != nil {
		_, _ = w.input.Close(), w.process.Wait() // Nothing depends on its status.
	}
}

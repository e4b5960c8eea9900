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
)

// guard is a process that clears up after a rank, even one that was killed outright. It is told
// the process groups of the running commands, and acts when its input ends, as it does with the rank.
type guard struct {
	mutex   sync.Mutex
	process *exec.Cmd
	input   io.WriteCloser
	groups  []string
	scratch string // made when it is first needed
}

// guardScript sees only process numbers and the name of the scratch folder.
const guardScript = `trap '' HUP INT TERM USR1 USR2
groups=
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$1"`

// start does nothing if the guard is running.
func (g *guard) start() (err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.process != nil {
		return nil
	}
	if g.scratch, err = filepath.Abs(filepath.Join(temporaryFolder(), "gridboost-parts-"+rand.Text())); err != nil {
		return err
	}
	process := exec.Command("/bin/sh", "-c", guardScript, "gridboost-guard", g.scratch)
	process.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // launchers kill a rank's whole group
	if g.input, err = process.StdinPipe(); err == nil {
		err = process.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot start the process that guards the commands: %w", err)
	}
	g.process = process
	return nil
}

func (g *guard) watch(group int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.groups = append(g.groups, strconv.Itoa(group))
	fmt.Fprintln(g.input, strings.Join(g.groups, " "))
}

func (g *guard) forget(group int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.groups = slices.DeleteFunc(g.groups, func(other string) bool { return other == strconv.Itoa(group) })
	fmt.Fprintln(g.input, strings.Join(g.groups, " "))
}

// scratchFolder makes a new folder that does not outlast the rank.
func (g *guard) scratchFolder() (string, error) {
	if err := g.start(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(g.scratch, 0o700); err != nil {
		return "", fmt.Errorf("%w; TMPDIR chooses another folder", err)
	}
	return os.MkdirTemp(g.scratch, "")
}

// close follows the last command.
func (g *guard) close() {
	if g.process != nil {
		_, _ = g.input.Close(), g.process.Wait() // nothing depends on its status
	}
}

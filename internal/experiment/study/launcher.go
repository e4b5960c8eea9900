package study

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

//go:embed scripts
var templates embed.FS

// scriptsOf lists each launcher's scripts. The study calls the one that is named after the launcher.
var scriptsOf = map[string][]string{
	"mpirun": {"mpirun.sh"},
	"sbatch": {"sbatch.sh", "sbatch-job.sh"},
	"oarsub": {"oarsub.sh", "oarsub-job.sh"},
}

// Launcher says how points are started.
type Launcher struct {
	Name    string
	Options []string // for mpirun, sbatch or oarsub itself
	Program string   // gridboost
	Library string   // the MPI library that Program is built with
}

// Check reports what is wrong with the launcher.
func (l Launcher) Check() error {
	switch {
	case scriptsOf[l.Name] == nil:
		return fmt.Errorf("unknown launcher %q: choose mpirun, sbatch or oarsub", l.Name)
	case slices.Contains(l.Options, "--"):
		return fmt.Errorf("-- is not an option for %s", l.Name)
	}
	return nil
}

func (l Launcher) queues() bool { return l.Name != "mpirun" }

// Install writes those of the launcher's scripts that the folder lacks.
func (l Launcher) Install(folder string) error {
	for _, name := range scriptsOf[l.Name] {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil {
			continue
		}
		text, err := templates.ReadFile("scripts/" + name)
		if err == nil {
			err = safefile.WriteBytes(path, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// line is the command that runs or submits a point.
func (l Launcher) line(s *Study, p Point) []string {
	if s.local(p) {
		return append([]string{l.Program}, s.Arguments(p)...)
	}
	library := "mpich" // MPICH's derivatives share its launcher.
	if strings.HasPrefix(l.Library, "Open MPI") {
		library = "openmpi"
	} else if !HasMPI {
		library = "none"
	}
	return slices.Concat(script(s, l.Name, "start", library, strconv.Itoa(p.Ranks), s.path(p, "")),
		l.Options, []string{"--", l.Program}, s.Arguments(p))
}

// script goes through bash, as the folder may be on a file system that forbids programs.
func script(s *Study, launcher string, arguments ...string) []string {
	return append([]string{"bash", filepath.Join(s.Folder, launcher+".sh")}, arguments...)
}

func command(ctx context.Context, line []string) *exec.Cmd {
	c := exec.CommandContext(ctx, line[0], line[1:]...)
	// A launcher that is killed outright leaves its ranks behind.
	c.Cancel = func() error { return c.Process.Signal(syscall.SIGTERM) }
	c.WaitDelay = 30 * time.Second
	return c
}

// quoted writes a command so that a shell would read it back.
func quoted(line []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=/.,:@"
	words := slices.Clone(line)
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

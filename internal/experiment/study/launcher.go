package study

import (
	"context"
	"embed"
	"errors"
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
	"qsub":   {"qsub.sh", "qsub-job.sh"},
}

// Launcher says how points are started.
type Launcher struct {
	Name    string
	Options []string // for the launcher itself
	Program string   // gridboost
	Library string   // the MPI library that Program is built with
	// Walltime is the time limit of a batch job, which has its nodes to itself unless ShareNodes is set.
	Walltime   time.Duration
	ShareNodes bool
}

// Check reports what is wrong with the launcher.
func (l Launcher) Check() error {
	switch {
	case scriptsOf[l.Name] == nil:
		return fmt.Errorf("unknown launcher %q: choose mpirun, sbatch, oarsub or qsub", l.Name)
	case l.Walltime < time.Second:
		return errors.New("--walltime must be at least 1s")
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

// CheckReads refuses flags that would have no effect, as the folder's script is older than they are, or was edited.
// The script gets a flag such as --share-nodes as the variable STUDY_SHARE_NODES.
func (l Launcher) CheckReads(folder string, flags []string) error {
	path := filepath.Join(folder, l.Name+".sh")
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, flag := range flags {
		variable := "STUDY_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
		if !strings.Contains(string(text), variable) {
			return fmt.Errorf("%s would ignore --%s, as it does not read %s: "+
				"move the launcher's scripts away to get new ones", path, flag, variable)
		}
	}
	return nil
}

// environment is the start of a command that sets the script's variables, if the point needs any.
// They are not arguments, so that the scripts of earlier studies keep working.
func (l Launcher) environment(p Point) []string {
	var variables []string
	if l.queues() {
		seconds := int(l.Walltime.Seconds())
		variables = []string{fmt.Sprintf("STUDY_WALLTIME=%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)}
	}
	if l.ShareNodes {
		variables = append(variables, "STUDY_SHARE_NODES=yes")
	}
	if p.RanksPerNode > 0 {
		variables = append(variables, fmt.Sprint("STUDY_RANKS_PER_NODE=", p.RanksPerNode))
	}
	if variables == nil {
		return nil
	}
	return append([]string{"env"}, variables...)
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
	return slices.Concat(l.environment(p), script(s, l.Name, "start", library, strconv.Itoa(p.Ranks), s.path(p, "")),
		l.Options, []string{"--", l.Program}, s.Arguments(p))
}

// script goes through bash, as the folder may be on a file system that forbids programs.
func script(s *Study, launcher string, arguments ...string) []string {
	return append([]string{"bash", filepath.Join(s.Folder, launcher+".sh")}, arguments...)
}

func (s *Study) command(ctx context.Context, line []string) *exec.Cmd {
	c := exec.CommandContext(ctx, line[0], line[1:]...)
	c.Dir = s.Directory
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

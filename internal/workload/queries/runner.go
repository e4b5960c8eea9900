package queries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"

	"github.com/gridboost/gridboost/sched/farm"
)

// runner starts a rank's commands, each in a session of its own.
type runner struct {
	watchdog
	success     []int
	environment []string

	stderrMutex sync.Mutex
	stderr      io.Writer
}

// launcherVariable matches the variables that would make a command take itself for a rank of this job.
// It does not match the user's own MPI settings.
var launcherVariable = regexp.MustCompile(`^(PMIX?_|HYDI_|MPI_LOCAL|MPIR_CVAR_CH3_INTERFACE_HOSTNAME=|` +
	`PRTE_(LAUNCHED|MCA_prte_)|GRIDBOOST_FIRST_SPAWNED_RANK=|SLURM_(PROCID|STEP_?ID|STEP_NUM_TASKS)=|` +
	`MV2_COMM_WORLD_|MPIRUN_(RANK|NPROCS|RSH_LAUNCH)=|FLUX_TASK_RANK=|JSM_NAMESPACE_|MP_CHILD=|` +
	`PALS_(RANKID|LOCAL_SIZE)=|ALPS_APP_PE=|` +
	`OMPI_(APP_CTX|ARGV|COMM|FILE_LOCATION|FIRST_RANKS|NUM_|PARENT_PORT|UNIVERSE_SIZE|WORLD_)|` +
	`OMPI_MCA_(orte_|ess|pmix|initial_wdir|num_procs|mpi_ft_enable|shmem_RUNTIME))`)

func newRunner(success []int, stderr io.Writer) *runner {
	environment := slices.DeleteFunc(os.Environ(), launcherVariable.MatchString)
	return &runner{success: success, stderr: stderr, environment: environment}
}

// run ends when the command has ended and its outputs are closed. Whatever it has left running is killed.
func (r *runner) run(ctx context.Context, words []string, stdin io.Reader, stdout io.Writer) error {
	command := exec.Command(words[0], words[1:]...)
	command.Env, command.Stdin, command.SysProcAttr = r.environment, stdin, &syscall.SysProcAttr{Setsid: true}
	command.WaitDelay = time.Second // A child that it leaves behind may hold the input open without reading.
	if err := r.start(); err != nil {
		return err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	stderr, err := command.StderrPipe()
	if err != nil {
		return errors.Join(err, output.Close())
	}
	if err := command.Start(); err != nil {
		return startError(words[0], err)
	}
	group := command.Process.Pid
	r.setRunning(group, true)
	kill := sync.OnceFunc(func() {
		_ = syscall.Kill(-group, syscall.SIGKILL) // The group may be empty by now.
		_, _ = output.Close(), stderr.Close()
		r.setRunning(group, false)
	})
	defer kill()
	defer context.AfterFunc(ctx, kill)()

	var stderrTail tail
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(&stderrTail, stderr) })
	_, copyErr := io.Copy(stdout, output)
	if copyErr != nil {
		kill()
	}
	reading.Wait()
	err = command.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case copyErr != nil:
		return copyErr
	case err != nil && !errors.As(err, new(*exec.ExitError)) && !errors.Is(err, exec.ErrWaitDelay):
		return err
	}
	return r.checkExit(ctx, words, command.ProcessState, stderrTail)
}

func (r *runner) checkExit(ctx context.Context, words []string, state *os.ProcessState, stderrTail tail) error {
	status := state.ExitCode()
	if status == 0 || slices.Contains(r.success, status) {
		r.stderrMutex.Lock()
		defer r.stderrMutex.Unlock()
		if text := stderrTail.String(); text != "" && r.stderr != nil {
			fmt.Fprintln(r.stderr, text)
		}
		return nil
	}
	ending := fmt.Sprintf("ended with status %d", status)
	if status < 0 {
		ending = fmt.Sprintf("was ended by a signal (%v)", state.Sys().(syscall.WaitStatus).Signal())
		// A batch system signals all of a job's processes. Let the rank's own signal be seen first.
		select {
		case <-ctx.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
	if text := stderrTail.String(); text != "" {
		ending += ":\n  " + strings.ReplaceAll(text, "\n", "\n  ")
	}
	return fmt.Errorf("%s %s", quote(words...), ending)
}

func startError(program string, err error) error {
	if lookup, is := errors.AsType[*exec.Error](err); is {
		err = lookup.Err
	}
	failure := fmt.Errorf("cannot run %w", fileError(program, err))
	usersMistakes := []error{
		exec.ErrNotFound, exec.ErrDot, fs.ErrNotExist, fs.ErrPermission,
		syscall.ENOEXEC, syscall.ENOTDIR, syscall.E2BIG,
	}
	if slices.ContainsFunc(usersMistakes, func(cause error) bool { return errors.Is(err, cause) }) {
		return farm.InputError{Err: failure}
	}
	return failure
}

// tail keeps the end of what is written to it.
type tail struct {
	end []byte
	cut bool
}

const tailBytes = 2048

func (t *tail) Write(data []byte) (int, error) {
	if t.end = append(t.end, data...); len(t.end) > tailBytes {
		t.end, t.cut = slices.Delete(t.end, 0, len(t.end)-tailBytes), true
	}
	return len(data), nil
}

// String leaves out control characters, which a terminal would act on.
func (t tail) String() string {
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.TrimSpace(string(t.end)))
	if t.cut {
		return "..." + text
	}
	return text
}

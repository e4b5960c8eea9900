// Package mpi implements comm.Comm on the system's MPI library: Open MPI by default,
// MPICH with the build tag mpich. Without cgo it still builds, and Init fails.
//
// Every rank calls [Init] from its main goroutine, hands the [World] to the job, and closes it.
// A program that starts MPI itself calls [Adopt] instead.
// [Detect] tells whether a launcher such as mpirun started the program at all.
package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// Launch is what a launcher told this process through the environment.
type Launch struct {
	// Launcher is its name, fit for a message.
	Launcher string
	// Rank and Size are known before Init. Size is 0 under the rare launchers that do not publish it.
	Rank, Size int
}

const (
	openMPILauncher = "Open MPI's mpirun"
	hydraLauncher   = "MPICH's mpiexec"
	srunPMIx        = "srun --mpi=pmix"
	srunPMI2        = "srun --mpi=pmi2"
	srunPlain       = "srun"
	rshLauncher     = "MVAPICH's mpirun_rsh"
	fluxLauncher    = "flux run"
	jsrunLauncher   = "jsrun"
	poeLauncher     = "poe"
	palsLauncher    = "Cray's PALS"
	alpsLauncher    = "Cray's aprun"
	otherPMIx       = "a PMIx launcher"
	otherPMI        = "a PMI launcher"
)

// Detect reports whether a launcher started this process as a rank. It makes no MPI call.
// A command that is typed into the shell of srun --pty is not a rank.
func Detect() (Launch, bool) {
	launch, launched := detect(os.Getenv)
	if strings.HasPrefix(launch.Launcher, srunPlain) && launch.Rank == 0 && inSlurmShell() {
		return Launch{}, false
	}
	return launch, launched
}

// inSlurmShell reports whether the shell of srun --pty started this process. Its variables alone do not prove that,
// because the tasks of a further srun inherit them. Those tasks have no terminal. And a program that srun --pty
// starts itself stays in the task's process group, while an interactive shell gives each command a new one.
func inSlurmShell() bool {
	if os.Getenv("SLURM_PTY_PORT") == "" || os.Getenv("SLURM_TASK_PID") == strconv.Itoa(syscall.Getpgrp()) {
		return false
	}
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close() // Nothing was written.
		return true
	}
	return slices.ContainsFunc([]int{syscall.Stdin, syscall.Stdout, syscall.Stderr}, term.IsTerminal)
}

func detect(getenv func(string) string) (Launch, bool) {
	// Slurm numbers its batch, extern and interactive steps just under 2³², so they read as absent.
	number := func(name string) int {
		value, err := strconv.ParseInt(getenv(name), 10, 32)
		if err != nil {
			return -1
		}
		return int(value)
	}
	launch := func(launcher, rank, size string) (Launch, bool) {
		return Launch{Launcher: launcher, Rank: max(number(rank), 0), Size: max(number(size), 0)}, true
	}
	inStep := number("SLURM_STEP_ID") >= 0 && number("SLURM_PROCID") >= 0

	// Inside Slurm, other launchers start their daemons with srun, and the ranks inherit that step's variables.
	// So Slurm's come after theirs, but before Cray's and the general ones, which srun may set itself.
	switch {
	case number("OMPI_COMM_WORLD_SIZE") > 0:
		l, first := Launch{Launcher: openMPILauncher}, firstSpawned(getenv)
		l.Rank, l.Size = first+max(number("OMPI_COMM_WORLD_RANK"), 0), first+number("OMPI_COMM_WORLD_SIZE")
		return l, true
	case number("MPI_LOCALNRANKS") > 0 && number("PMI_RANK") >= 0:
		return launch(hydraLauncher, "PMI_RANK", "PMI_SIZE")
	case number("MPI_LOCALNRANKS") > 0 && number("PMI_ID") >= 0:
		return launch(hydraLauncher, "PMI_ID", "PMI_SIZE")
	case number("MV2_COMM_WORLD_SIZE") > 1:
		return launch(rshLauncher, "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE")
	case number("MPIRUN_NPROCS") > 1 && number("MPIRUN_RANK") >= 0:
		return launch(rshLauncher, "MPIRUN_RANK", "MPIRUN_NPROCS")
	case number("FLUX_JOB_SIZE") > 1 && number("FLUX_TASK_RANK") >= 0:
		return launch(fluxLauncher, "FLUX_TASK_RANK", "FLUX_JOB_SIZE")
	case number("JSM_NAMESPACE_SIZE") > 1 && number("JSM_NAMESPACE_RANK") >= 0:
		return launch(jsrunLauncher, "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE")
	case number("MP_PROCS") > 1 && number("MP_CHILD") >= 0:
		return launch(poeLauncher, "MP_CHILD", "MP_PROCS")
	case inStep && number("PMIX_RANK") >= 0:
		return launch(srunPMIx, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS")
	case inStep && number("PMI_RANK") >= 0:
		return launch(srunPMI2, "PMI_RANK", "PMI_SIZE")
	case inStep && number("SLURM_STEP_NUM_TASKS") > 1: // one plain task, such as a shell, needs no MPI
		return launch(srunPlain, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS")
	case !inStep && number("PALS_RANKID") >= 0:
		return launch(palsLauncher, "PALS_RANKID", "PMI_SIZE")
	case !inStep && number("ALPS_APP_PE") >= 0:
		return launch(alpsLauncher, "ALPS_APP_PE", "PMI_SIZE")
	case number("PMI_RANK") >= 0:
		return launch(otherPMI, "PMI_RANK", "PMI_SIZE")
	case number("PMI_ID") >= 0:
		return launch(otherPMI, "PMI_ID", "PMI_SIZE")
	case number("PMIX_RANK") >= 0:
		return launch(otherPMIx, "PMIX_RANK", "")
	}
	return Launch{}, false
}

// spawnVariable tells spawned ranks the number of the first of them.
const spawnVariable = "GRIDBOOST_FIRST_SPAWNED_RANK"

// firstSpawned is 0 unless this process was spawned.
func firstSpawned(getenv func(string) string) int {
	first, _ := strconv.Atoi(getenv(spawnVariable))
	return max(first, 0)
}

// Recovers reports whether the launcher lets the job go on when a rank dies.
func Recovers() bool { return recovers(os.Getenv) }

func recovers(getenv func(string) string) bool {
	launch, _ := detect(getenv)
	enabled := isOn(getenv("OMPI_MCA_orte_enable_recovery")) || isOn(getenv(ulfmSetting))
	return launch.Launcher == openMPILauncher && enabled
}

const ulfmSetting = "OMPI_MCA_mpi_ft_enable"

// isOn reads a truth value as Open MPI does.
func isOn(setting string) bool {
	return slices.Contains([]string{"1", "t", "true", "enabled", "yes", "y"}, strings.ToLower(setting))
}

// checkSlots refuses to grow a job beyond its slots, because Open MPI 4 hangs after such a spawn.
func checkSlots(getenv func(string) string, ranks int) error {
	launch, _ := detect(getenv)
	slots, err := strconv.Atoi(getenv("OMPI_UNIVERSE_SIZE"))
	policy := strings.ToLower(getenv("OMPI_MCA_rmaps_base_mapping_policy"))
	oversubscribes := isOn(getenv("OMPI_MCA_rmaps_base_oversubscribe")) ||
		strings.Contains(policy, "oversubscribe") && !strings.Contains(policy, "nooversubscribe")
	switch {
	case launch.Launcher != openMPILauncher || err != nil:
		return errors.New("only " + openMPILauncher + " can start more ranks")
	case ranks > slots && !oversubscribes:
		return fmt.Errorf("%d ranks do not fit into the job's %d slots: give mpirun more with --host or --hostfile",
			ranks, slots)
	}
	return nil
}

// ForgetsStatus reports whether the launcher may exit with 0 once it has passed a signal on,
// whatever its ranks exit with. It still takes the status of an Abort.
func (l Launch) ForgetsStatus() bool { return l.Launcher == hydraLauncher }

// agrees reports whether MPI formed the job that the launcher started.
// Some launchers publish only the number of ranks on this host.
func (l Launch) agrees(worldSize int, getenv func(string) string) bool {
	onHost, _ := strconv.Atoi(cmp.Or(getenv("MPI_LOCALNRANKS"), getenv("PALS_LOCAL_SIZE")))
	return worldSize > 1 || l.Rank == 0 && cmp.Or(l.Size, onHost) <= 1
}

// cannotInit reports whether MPI_Init is sure to abort or to leave every rank alone.
// Anything in doubt is left for MPI_Init to try.
func (l Launch) cannotInit(library string, speaksSlurmPMI func() bool) bool {
	if !isOpenMPI(library) {
		return false
	}
	switch l.Launcher {
	case hydraLauncher, rshLauncher:
		return l.Size > 1
	case srunPlain, srunPMI2:
		return !speaksSlurmPMI()
	}
	return false
}

// mismatch is the refusal to run under a launcher that library cannot talk to.
func (l Launch) mismatch(library string) error {
	fix := "start it with MPICH's mpiexec (mpiexec.mpich on Debian) or srun --mpi=pmi2"
	if isOpenMPI(library) {
		fix = "start it with Open MPI's mpirun (mpirun.openmpi on Debian) or srun --mpi=pmix"
	}
	switch {
	case isOpenMPI(library) && (l.Launcher == hydraLauncher || l.Launcher == srunPMI2):
		fix += ", or rebuild it with go build -tags mpich"
	case !isOpenMPI(library) && (l.Launcher == openMPILauncher || l.Launcher == srunPMIx):
		fix += ", or rebuild it without -tags mpich"
	case !strings.HasPrefix(l.Launcher, srunPlain):
		fix += ", or rebuild it with the MPI library that belongs to this launcher"
	}
	return fmt.Errorf("this program was started by %s but is built with %s, so its ranks cannot find each other: %s",
		l.Launcher, library, fix)
}

func isOpenMPI(library string) bool { return strings.HasPrefix(library, "Open MPI") }

// shortVersion cuts the library's description of itself down to name and version.
func shortVersion(description string) string {
	if end := strings.IndexAny(description, ",\n"); end >= 0 {
		description = description[:end]
	}
	description = strings.NewReplacer("Version:", "", "MPI v", "MPI ").Replace(description)
	return strings.Join(strings.Fields(description), " ")
}

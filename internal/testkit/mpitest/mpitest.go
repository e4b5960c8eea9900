// Package mpitest helps tests that need launchers, other programs or large data sets.
// What is missing skips the test, or fails it when GRIDBOOST_REQUIRE_ALL=1.
package mpitest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Timeout is how long a Command may take, counted from its creation.
const Timeout = 3 * time.Minute

// MPI is one MPI implementation, under its Debian names.
type MPI struct {
	Name     string
	Launcher string
	// Tags is the value of go build -tags that links this implementation.
	Tags string

	pkgConfig   string
	options     []string
	environment []string
	recovery    []string // These options let a job outlive a rank.
	wrapper     []string // This command starts the launcher.
	script      string   // If set, this script is run in place of the launcher.
	prefix      string   // This is the installation's folder, unless it is the system's.
}

// The settings keep traffic in shared memory or on loopback, and skip the search for fast networks.
var (
	OpenMPI = MPI{
		Name: "openmpi", Launcher: "mpirun.openmpi", pkgConfig: "ompi-c",
		options: []string{"--oversubscribe", "--bind-to", "none"}, recovery: []string{"--enable-recovery"},
		environment: []string{
			"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
			"OMPI_MCA_odls_base_sigkill_timeout=0",
		},
	}
	MPICH = MPI{
		Name: "mpich", Launcher: "mpiexec.mpich", Tags: "mpich", pkgConfig: "mpich",
		options: []string{"-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"},
	}
	// All lists every implementation.
	All = []MPI{OpenMPI, MPICH}

	// Both launchers get these, because tests also start one library's program with the other's launcher.
	transports = []string{
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "UCX_TLS=self,sm",
	}
)

// Need makes sure that programs can be built with and launched by this implementation.
func (m MPI) Need(t testing.TB) {
	t.Helper()
	if m.Name == OpenMPI5.Name && m.prefix == "" {
		t.Skip("GRIDBOOST_TEST_OPENMPI5 names no installation of Open MPI 5")
	}
	Need(t, m.Launcher)
	query := exec.Command(Need(t, "pkg-config"), "--exists", m.pkgConfig)
	if query.Env = m.BuildEnvironment(); query.Run() != nil {
		Missing(t, "the development files of "+m.Name+" are not installed")
	}
}

// Command prepares to run program as that many ranks on this machine, unbound.
// The job is stopped after Timeout or at the end of the test.
func (m MPI) Command(t testing.TB, ranks int, program string, arguments ...string) *exec.Cmd {
	t.Helper()
	launcher := Need(t, m.Launcher)
	// Launchers that start together race to create Open MPI's session directory unless each has its own.
	// Its name must be short enough for a socket, which rules out t.TempDir.
	scratch, err := os.MkdirTemp("", "mpi")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	ctx, cancel := context.WithTimeout(t.Context(), Timeout)
	t.Cleanup(cancel)

	job := append([]string{"-n", strconv.Itoa(ranks), program}, arguments...)
	line := slices.Concat(m.wrapper, []string{cmp.Or(m.script, launcher)}, m.options, job)
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Env = slices.Concat(os.Environ(), transports, m.environment)
	command.Env = append(command.Env, "OMPI_MCA_orte_tmpdir_base="+scratch, "MPIRUN="+launcher)
	// A launcher that is killed outright leaves its ranks behind.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 5 * time.Second
	return command
}

// Need returns the path of a program that the test cannot do without.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not installed")
	}
	return path
}

// NeedOpenCV returns a Python that has cv2.
func NeedOpenCV(t testing.TB) string {
	t.Helper()
	python := Need(t, "/usr/bin/python3")
	if exec.Command(python, "-c", "import cv2").Run() != nil {
		Missing(t, "python3-opencv is not installed")
	}
	return python
}

// NeedCondaPython returns a Python with onnxruntime, onnx, pyarrow and pandas.
func NeedCondaPython(t testing.TB) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(cmp.Or(os.Getenv("HOME"), "/tmp"), ".cache"))
	prefix := filepath.Join(cache, "gridboost", "python-1")
	if _, err := os.Stat(filepath.Join(prefix, "complete")); err != nil {
		Missing(t, "ONNX Runtime and Arrow are not installed; need_conda_python in scripts/lib/setup.sh installs them")
	}
	return filepath.Join(prefix, "bin", "python")
}

// NeedPath is Need for a file or a folder.
func NeedPath(t testing.TB, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, err.Error())
	}
	return path
}

// Shared returns the absolute path of a file in the directory named shared beside the checkout.
func Shared(t testing.TB, relativePath string) string {
	t.Helper()
	return NeedPath(t, filepath.Join(checkout(t), "..", "shared", relativePath))
}

// A test starts in its package's directory, but may leave it.
var startDirectory, _ = os.Getwd()

func checkout(t testing.TB) string {
	t.Helper()
	for directory := startDirectory; ; directory = filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			return directory
		}
		if directory == filepath.Dir(directory) {
			t.Fatalf("no go.mod in or above %q", startDirectory)
		}
	}
}

// Missing skips the test for want of something, or fails it if GRIDBOOST_REQUIRE_ALL=1.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("GRIDBOOST_REQUIRE_ALL") == "1" {
		t.Fatal(reason + ", and GRIDBOOST_REQUIRE_ALL=1 forbids skipping")
	}
	t.Skip(reason)
}

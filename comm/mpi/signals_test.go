//go:build cgo

package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// testSignals runs over UCX, which MPICH links and Open MPI loads during MPI_Init.
func (j job) testSignals(t *testing.T) {
	j.launcher = j.launcher.WithEnvironment(
		"OMPI_MCA_pml=ucx,ob1", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any")
	if output := j.succeeds(t, 2, "signals", smallSegment); strings.Contains(output, "unused env") {
		t.Errorf("UCX warns of its settings:\n%s", output)
	}
	// A site may ask for UCX's handlers.
	j.launcher = j.launcher.WithEnvironment("UCX_ERROR_SIGNALS=SIGSEGV", "UCX_DEBUG_SIGNO=SIGHUP")
	j.succeeds(t, 2, "signals", smallSegment)
	j.under("sh", "-c", `trap "" HUP; exec "$@"`, "sh").succeeds(t, 2, "hang-up", smallSegment)
}

func ignoreHangUp(*World) error {
	if !signal.Ignored(syscall.SIGHUP) {
		return errors.New("SIGHUP is no longer ignored, as it must be under nohup")
	}
	return syscall.Kill(os.Getpid(), syscall.SIGHUP)
}

func keepSignals(*World) error {
	arrived := make(chan os.Signal, 1)
	for _, sent := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
	} {
		signal.Notify(arrived, sent)
		if err := syscall.Kill(os.Getpid(), sent); err != nil {
			return err
		}
		select {
		case <-arrived:
		case <-time.After(20 * time.Second):
			return fmt.Errorf("the signal %q did not arrive", sent)
		}
	}
	// Only SIGURG can stop this loop for the collector.
	var running, finished atomic.Bool
	go func() {
		for running.Store(true); !finished.Load(); {
		}
	}()
	for !running.Load() {
		runtime.Gosched()
	}
	runtime.GC()
	finished.Store(true)

	elsewhere := make(chan bool)
	go func() { elsewhere <- faultPanics(nil) }()
	if !faultPanics(nil) || !<-elsewhere {
		return errors.New("a nil pointer caused no panic")
	}
	return nil
}

//go:noinline
func faultPanics(pointer *int) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	*pointer++
	return false
}

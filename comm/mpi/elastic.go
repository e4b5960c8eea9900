//go:build cgo

package mpi

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"
)

// elastic is what a World keeps when ranks may fail or be added. It makes no collective call then.
type elastic struct {
	firstSpawned int // The ranks from this one on talk only to rank 0.
	abandoned    map[int]bool
	closing      map[int]bool // the ranks whose closeTag has arrived
}

// InitElastic is Init for a job whose ranks may die or be added.
func InitElastic() (*World, error) {
	if isOn(os.Getenv(ulfmSetting)) {
		debug.SetTraceback("crash") // ULFM reports a rank that a signal ended, but not a panic's exit status.
	}
	w, err := join()
	if err != nil {
		return nil, err
	}
	tolerateFailures()
	w.elastic = &elastic{
		firstSpawned: w.size, abandoned: map[int]bool{}, closing: map[int]bool{},
	}
	if first := firstSpawned(os.Getenv); first > 0 {
		w.rank, w.size, w.elastic.firstSpawned = first+w.rank, first+w.size, first
		if err := linkParent(); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (e *elastic) connects(a, b int) bool { return min(a, b) == 0 || max(a, b) < e.firstSpawned }

// Recovers implements comm.Elastic.
func (w *World) Recovers() bool { return !w.adopted && Recovers() }

// Abandon implements comm.Elastic.
func (w *World) Abandon(rank int) {
	if w.elastic != nil {
		w.elastic.abandoned[rank] = true
	}
}

const spawnTimeout = 2 * time.Minute

// Spawn implements comm.Elastic. The new ranks must call InitElastic.
func (w *World) Spawn(ranks int) error {
	switch {
	case w.failure != nil:
		return w.failure
	case w.elastic == nil || w.rank != 0:
		return errors.New("only rank 0 of an elastic job can start more ranks")
	case isOn(os.Getenv(ulfmSetting)):
		//nolint:staticcheck // The message starts with a proper name.
		return errors.New("Open MPI 5 no longer outlives a rank once it has started more")
	case ranks < 1:
		return nil
	}
	if err := checkSlots(os.Getenv, w.size+ranks); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// If the program is gone, the launcher would still start env, and rank 0 would wait in vain.
	if _, err := os.Stat(program); err != nil {
		return err
	}
	// Each version of Open MPI has its own way to set a variable, and env works with all.
	command := slices.Concat([]string{"env", fmt.Sprintf("%s=%d", spawnVariable, w.size), program}, os.Args[1:])
	defer w.watchdog("MPI_Comm_spawn", spawnTimeout)()
	if err := spawn(command, ranks, w.size); err != nil {
		return err
	}
	w.size += ranks
	return nil
}

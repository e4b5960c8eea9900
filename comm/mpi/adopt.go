//go:build cgo

package mpi

import "runtime"

// Adopt makes a World of a communicator that the host program owns, given as the result of MPI_Comm_c2f.
// All ranks of the communicator call it together, from a thread that may call MPI. The host must have asked
// MPI_Init_thread for MPI_THREAD_FUNNELED or more.
//
// The World talks on a duplicate, so it never sees the host's messages. It neither starts nor ends MPI, changes
// no error handler, signal handler or variable of the environment, and never exits, as after [World.NeverExit].
// A process has one World at a time, and may adopt again after Close.
func Adopt(fortranHandle int) (*World, error) {
	if worldIsOpen.Swap(true) {
		return nil, errOneWorld
	}
	runtime.LockOSThread()
	w := &World{pools: newPools(), adopted: true, neverExits: true}
	var err error
	if w.rank, w.size, err = duplicate(fortranHandle); err != nil {
		runtime.UnlockOSThread()
		worldIsOpen.Store(false)
		return nil, err
	}
	w.sentTo = make([]int64, w.size)
	return w, nil
}

// closeAdopted leaves MPI to the host. After a failure the duplicate is never freed, as MPI could
// otherwise deliver its stray messages on a later communicator.
func (w *World) closeAdopted() error {
	err := w.failure
	if err == nil {
		err = w.quiesce()
	}
	if err == nil {
		err = freeDuplicate()
	}
	w.pools.freeSpare()
	w.failure, w.finalized = errClosed, true
	runtime.UnlockOSThread()
	worldIsOpen.Store(false)
	return err
}

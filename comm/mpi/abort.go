//go:build cgo

package mpi

import (
	"fmt"
	"os"
	"time"
)

// NeverExit keeps this World from ending the process. Abort then returns, and on each rank that has called NeverExit,
// every call fails with an [AbortError] once it has heard of that. In exchange, nothing bounds the wait in
// MPI_Finalize or MPI_Comm_spawn, and a rank that makes no call is not stopped.
func (w *World) NeverExit() { w.neverExits = true }

// Abort implements comm.Comm. It does not return, unless the World was adopted or told to NeverExit.
func (w *World) Abort(status int) {
	switch {
	case w.finalized:
	case w.neverExits || Recovers():
		w.abortByMessage(status)
	default:
		abort(status)
	}
	if !w.neverExits {
		os.Exit(status)
	}
}

// abortByMessage stands in for MPI_Abort, which hangs or ends no rank under a launcher that recovers.
func (w *World) abortByMessage(status int) {
	w.failure = nil
	w.sendAbort(status)
	if w.elastic != nil {
		w.flush()
	} else { // Without a sign that the messages have arrived, allow them a moment.
		_ = w.drainUntil(flushTimeout/4, func() bool { return false })
	}
	w.failure = AbortError{Status: status}
}

func (w *World) sendAbort(status int) {
	w.aborting = true
	for _, p := range w.peers {
		p.outbox.held = nil // The order to abort must not wait behind bulk data.
	}
	for rank := range w.size {
		if rank != w.rank && (w.elastic == nil || w.elastic.connects(w.rank, rank)) {
			_ = w.sendControl(rank, abortTag, byte(status)) // A failed rank needs no message.
		}
	}
}

// receiveAbort obeys another rank's Abort.
func (w *World) receiveAbort(status int) error {
	relays := w.rank == 0 && w.elastic != nil // Only rank 0 can reach every rank.
	if w.neverExits {
		if relays { // The poll that brought the order is still being handled, so no other may start.
			w.sendAbort(status)
		}
		return AbortError{Status: status}
	}
	if relays {
		w.abortByMessage(status)
	}
	os.Exit(status)
	return nil
}

// watchdog bounds a call that has no non-blocking form, so that only leaving the process can end its wait.
func (w *World) watchdog(call string, limit time.Duration) (stop func() bool) {
	if w.neverExits {
		return func() bool { return true }
	}
	return time.AfterFunc(limit, func() {
		fmt.Fprintf(os.Stderr, "rank %d: %s did not return within %v\n", w.rank, call, limit)
		os.Exit(1)
	}).Stop
}

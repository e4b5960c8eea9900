//go:build cgo

package mpi

import (
	"math"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// flushTimeout is how long a rank that leaves waits for silent ones to take its last messages.
const flushTimeout = 2 * time.Second

// flush is Close under a launcher that recovers. It needs nobody's help, as any rank may die at
// any moment, and MPI_Finalize would then wait for ever.
func (w *World) flush() {
	_ = w.drainUntil(flushTimeout, w.delivered) // A rank that has not received by then has failed.
}

// closeElastic is Close for an elastic job under a launcher that does not recover. Such a launcher ends the job
// when a rank exits without MPI_Finalize. So each worker sends closeTag to rank 0 and waits for the answer, which
// rank 0 gives only once it has heard from all. If an abandoned rank stays silent, rank 0 must abort.
// A worker sends closeTag only when its messages to all other ranks have been matched, so none is left in flight.
func (w *World) closeElastic() error {
	e := w.elastic
	if w.rank != 0 {
		timeout := closeTimeout
		if e.abandoned[w.rank] { // The job goes on without this rank, for any length of time.
			timeout = math.MaxInt64 / 2
		}
		if err := w.drainUntil(timeout, w.delivered); err != nil {
			return err
		}
		// An abandoned rank that has left by itself still takes messages, but only until rank 0 answers.
		_ = w.drainUntil(flushTimeout/4, w.requests.empty)
		if err := w.sendControl(0, closeTag, 0); err != nil {
			return err
		}
		return w.drainUntil(timeout, func() bool { return e.closing[0] && w.requests.empty() })
	}
	allButAbandoned := func() bool {
		for rank := 1; rank < w.size; rank++ {
			if !e.closing[rank] && !e.abandoned[rank] {
				return false
			}
		}
		return true
	}
	if err := w.drainUntil(closeTimeout, allButAbandoned); err != nil {
		return err
	}
	if w.drainUntil(flushTimeout, func() bool { return len(e.closing) == w.size-1 }) != nil {
		return comm.ErrAbandoned
	}
	for rank := 1; rank < w.size; rank++ {
		if err := w.sendControl(rank, closeTag, 0); err != nil {
			return err
		}
	}
	return w.drainUntil(closeTimeout, w.requests.empty)
}

func (w *World) sendControl(to, tag int, value byte) error {
	return w.post(to, newPacket(tag, []byte{value}))
}

func (w *World) receiveControl(message probed, value byte) error {
	switch {
	case message.tag == closeTag && w.elastic != nil:
		w.elastic.closing[message.from] = true
	case message.tag == abortTag && !w.aborting:
		return w.receiveAbort(int(value))
	}
	return nil
}

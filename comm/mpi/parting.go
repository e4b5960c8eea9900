//go:build cgo

package mpi

import (
	"math"
	"os"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// flushTimeout is how long a rank that leaves waits for silent ones to take its last messages.
const flushTimeout = 2 * time.Second

// leave is Close under a launcher that recovers. It needs nobody's help, as any rank may die at
// any moment, and MPI_Finalize would then wait for ever.
func (w *World) leave() {
	_ = w.drainUntil(flushTimeout, w.elastic.delivered) // who has not listened by then is gone
}

// sayGoodbye is settle for an elastic job under any other launcher. That one ends the job when a rank
// leaves without MPI_Finalize, so all wait until rank 0 has heard from each, or aborts.
func (w *World) sayGoodbye() error {
	e := w.elastic
	if w.rank != 0 {
		err := w.drainUntil(closeTimeout, e.delivered)
		if err == nil {
			err = w.sendSignal(0, goodbyeTag, 0)
		}
		if err != nil {
			return err
		}
		patience := closeTimeout
		if e.abandoned[w.rank] { // the job goes on without this rank
			patience = math.MaxInt64 / 2
		}
		return w.drainUntil(patience, func() bool { return e.goodbyes[0] && w.requests.empty() })
	}
	allButAbandoned := func() bool {
		for rank := 1; rank < w.size; rank++ {
			if !e.goodbyes[rank] && !e.abandoned[rank] {
				return false
			}
		}
		return true
	}
	if err := w.drainUntil(closeTimeout, allButAbandoned); err != nil {
		return err
	}
	if w.drainUntil(flushTimeout, func() bool { return len(e.goodbyes) == w.size-1 }) != nil {
		return comm.ErrAbandoned
	}
	for rank := 1; rank < w.size; rank++ {
		if err := w.sendSignal(rank, goodbyeTag, 0); err != nil {
			return err
		}
	}
	return w.drainUntil(closeTimeout, w.requests.empty)
}

// abortByMessage stands in for MPI_Abort, which under a launcher that recovers hangs or ends nobody.
func (w *World) abortByMessage(status int) {
	w.failure, w.aborting = nil, true
	for rank := range w.size {
		if rank != w.rank && (w.elastic == nil || w.elastic.connects(w.rank, rank)) {
			_ = w.sendSignal(rank, abortTag, byte(status)) // a dead rank needs none
		}
	}
	if w.elastic != nil {
		w.leave()
		return
	}
	// Without a sign that the messages have arrived, allow them a moment.
	_ = w.drainUntil(flushTimeout/4, func() bool { return false })
}

func (w *World) sendSignal(to, tag int, value byte) error {
	data := []byte{value}
	return w.sendPiece(w.begin(data, 1), data, to, tag)
}

func (w *World) receiveParting(message probed) error {
	data := make([]byte, max(message.length, 1))
	t := w.begin(data, 1)
	t.then = func() error {
		switch {
		case message.tag == goodbyeTag && w.elastic != nil:
			w.elastic.goodbyes[message.from] = true
		case message.tag == abortTag && !w.aborting:
			if w.rank == 0 && w.elastic != nil { // only it can reach every rank
				w.abortByMessage(int(data[0]))
			}
			os.Exit(int(data[0]))
		}
		return nil
	}
	return w.receiveInto(t, data, message)
}

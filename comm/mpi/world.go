//go:build cgo

package mpi

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/internal/rules"
	"github.com/gridboost/gridboost/internal/sys/slab"
)

// World is all the ranks of the job. The goroutine that called Init makes every call but Wake. Invariants:
//   - Transfers advance only while that goroutine is inside a call.
//   - A buffer stays pinned until MPI has finished with all of its pieces.
//   - A message is delivered only when it is complete, and never before an earlier match from the same sender.
//     Broadcasts are ordered only among themselves.
type World struct {
	rank, size          int
	failure             error // Once it is set, every call returns it.
	finalized, aborting bool
	elastic             *elastic // nil unless it came from InitElastic

	requests      requests
	spare         []*transfer     // those for short messages that are not in use
	slab          slab.Slab[byte] // the memory of short messages that were received
	bulkTransfers int
	bulkMoved     time.Time // when a bulk transfer last began or finished a piece

	inbox           []delivery        // in the order they began to arrive
	assembling      map[int]*assembly // by sender
	broadcastsEnded bool

	// These counts of MPI messages tell Close when none is left in flight.
	sentTo   []int64
	received int64
}

var _ comm.Elastic = (*World)(nil)

// delivery is a message that has arrived, or begun to.
type delivery struct {
	message  comm.Message
	transfer *transfer // nil if it came whole
}

// theWorld keeps pinned buffers reachable for as long as MPI may use them.
var theWorld *World

// Init joins the job. Call it once, from the main goroutine.
// It refuses to run under a launcher that the MPI library cannot talk to.
func Init() (*World, error) {
	w, err := join()
	if err != nil {
		return nil, err
	}
	w.sentTo = make([]int64, w.size)
	return w, nil
}

func join() (*World, error) {
	if theWorld != nil {
		return nil, errors.New("MPI can be started only once in a process")
	}
	launch, launched := Detect()
	if launched && launch.cannotInit(Library(), speaksSlurmPMI) {
		return nil, launch.mismatch(Library())
	}
	// On a crowded host Open MPI would give up a time slice in every poll, even the one in Send.
	const yieldSetting = "OMPI_MCA_mpi_yield_when_idle"
	if os.Getenv(yieldSetting) == "" {
		if err := os.Setenv(yieldSetting, "0"); err != nil {
			return nil, err
		}
	}
	runtime.LockOSThread()
	w := &World{assembling: map[int]*assembly{}}
	theWorld = w
	var err error
	if w.rank, w.size, err = initialize(); err != nil {
		return nil, err
	}
	if launched && firstSpawned(os.Getenv) == 0 && !launch.agrees(w.size) {
		return nil, errors.Join(launch.mismatch(Library()), finalize())
	}
	return w, nil
}

// Rank implements comm.Comm.
func (w *World) Rank() int { return w.rank }

// Size implements comm.Comm.
func (w *World) Size() int { return w.size }

// Send implements comm.Comm.
func (w *World) Send(to int, tag comm.Tag, data []byte) error {
	if err := rules.CheckSend(to, tag, w.size); err != nil {
		return err
	}
	if w.elastic != nil && !w.elastic.connects(w.rank, to) {
		return fmt.Errorf("rank %d cannot send to rank %d: a spawned rank talks only to rank 0", w.rank, to)
	}
	if w.failure == nil {
		w.failure = w.sendMessage(to, tag, data)
	}
	return w.progress(1)
}

// Bcast implements comm.Comm.
func (w *World) Bcast(data []byte) error {
	if err := rules.CheckBcast(w.rank); err != nil {
		return err
	}
	if w.elastic != nil {
		return errors.New("a job whose ranks may go and come cannot broadcast")
	}
	if w.failure == nil && w.size > 1 {
		w.failure = w.sendBroadcast(data)
	}
	// With long data, the root may need a poll for each of its children in MPI's broadcast tree.
	return w.progress(2 * bits.Len(uint(w.size)))
}

// progress gets new requests under way, since the caller may compute for long before its next call.
func (w *World) progress(polls int) error {
	for ; polls > 0 && w.failure == nil && !w.requests.empty(); polls-- {
		w.handle(w.requests.test())
	}
	return w.failure
}

// latePolls bounds how many waiting events Recv works through once its deadline has passed.
const latePolls = 256

// Recv implements comm.Comm.
func (w *World) Recv(from int, tag comm.Tag, wait comm.Wait) (comm.Message, error) {
	if err := rules.CheckRecv(from, tag, w.size); err != nil {
		return comm.Message{}, err
	}
	pollsLeft := latePolls
	for w.failure == nil {
		if message, found := w.take(from, tag); found {
			return message, nil
		}
		if pollsLeft <= 0 {
			return comm.Message{}, comm.ErrDeadline
		}
		limits := w.waitLimits(wait)
		found := w.handle(w.requests.wait(limits))
		wait.Spin -= found.waited
		switch {
		case w.failure != nil:
		case found.woken:
			return comm.Message{}, comm.ErrWoken
		case found.nothing():
			return comm.Message{}, comm.ErrDeadline
		case limits.timeout == 0 && w.bulkTransfers > 0:
			pollsLeft -= latePolls / 4 // A poll may copy a whole piece.
		case limits.timeout == 0:
			pollsLeft--
		}
	}
	return comm.Message{}, w.failure
}

func (e *events) nothing() bool { return len(e.finished) == 0 && !e.matched && !e.woken }

// take removes the earliest complete match from the inbox. An incomplete one holds back
// only what must not overtake it, so a peer that stops in mid-message delays no other.
func (w *World) take(from int, tag comm.Tag) (comm.Message, bool) {
	type stream struct {
		from      int
		broadcast bool
	}
	var blocked []stream
	for i, candidate := range w.inbox {
		message := candidate.message
		own := stream{message.From, message.Tag == comm.Broadcast}
		if !rules.Matches(message, from, tag) || slices.Contains(blocked, own) {
			continue
		}
		if candidate.transfer != nil && candidate.transfer.piecesLeft > 0 {
			blocked = append(blocked, own)
			continue
		}
		w.inbox = slices.Delete(w.inbox, i, i+1)
		return message, true
	}
	return comm.Message{}, false
}

// A bulk transfer needs both ends to poll. After each sign of life they spin, then keep
// their naps short, and fall back to ordinary waiting if the peer stays silent.
const (
	bulkSpin    = 2 * time.Millisecond
	bulkBackoff = time.Second
)

func (w *World) waitLimits(wait comm.Wait) waitLimits {
	limits := waitLimits{timeout: -1, spin: wait.Spin, longestNap: wait.Nap}
	if wait.Nap <= 0 {
		limits.longestNap = time.Millisecond
	}
	if !wait.Deadline.IsZero() {
		limits.timeout = max(time.Until(wait.Deadline), 0)
	}
	if w.bulkTransfers > 0 {
		silence := time.Since(w.bulkMoved)
		limits.spin = max(limits.spin, bulkSpin-silence)
		limits.backoff = bulkBackoff - silence
	}
	return limits
}

// Wake implements comm.Comm.
func (w *World) Wake() { wake() }

// Abort implements comm.Comm. It does not return.
func (w *World) Abort(status int) {
	switch {
	case w.finalized:
	case Recovers():
		w.abortByMessage(status)
	default:
		abort(status)
	}
	os.Exit(status)
}

// closeTimeout is how long Close waits with no sign of life from the other ranks.
var closeTimeout = 30 * time.Second

var errClosed = errors.New("MPI has been closed")

// Close completes this rank's sends, drops what it has not received and leaves the job.
// All ranks must call it, within 30 seconds of each other. After an error the process
// should exit with a failure, upon which the launcher ends the job.
func (w *World) Close() error {
	if w.finalized {
		return nil
	}
	switch {
	case w.failure != nil:
	case w.elastic == nil:
		w.failure = w.quiesce()
	case Recovers():
		w.flush()
		w.failure, w.finalized = errClosed, true
		return nil
	default:
		w.failure = w.closeElastic()
	}
	if w.failure != nil {
		return w.failure
	}
	w.failure, w.finalized = errClosed, true
	defer w.watchdog("MPI_Finalize", closeTimeout).Stop()
	return errors.Join(unlink(), finalize())
}

// watchdog bounds a call that has no non-blocking form, so that only leaving the process can end its wait.
func (w *World) watchdog(call string, limit time.Duration) *time.Timer {
	return time.AfterFunc(limit, func() {
		fmt.Fprintf(os.Stderr, "rank %d: %s did not return within %v\n", w.rank, call, limit)
		os.Exit(1)
	})
}

// quiesce leaves no request open and no message in flight, as MPI_Finalize demands.
func (w *World) quiesce() error {
	if w.rank == 0 {
		if err := w.endBroadcasts(); err != nil {
			return err
		}
	}
	// Collectives must start in the same order everywhere, so the sum follows the last broadcast.
	if err := w.drainUntil(closeTimeout, func() bool { return w.broadcastsEnded }); err != nil {
		return err
	}
	totals := slices.Clone(w.sentTo)
	if err := w.requests.sum(w.begin(nil, 1), totals); err != nil {
		return err
	}
	return w.drainUntil(closeTimeout, func() bool { return w.requests.empty() && w.received == totals[w.rank] })
}

func (w *World) drainUntil(longestSilence time.Duration, done func() bool) error {
	for w.failure == nil && !done() {
		found := w.handle(w.requests.wait(w.waitLimits(comm.Wait{Deadline: time.Now().Add(longestSilence)})))
		w.inbox = nil
		if w.failure == nil && found.nothing() {
			return fmt.Errorf("rank %d waited %v for the other ranks to finish", w.rank, longestSilence)
		}
	}
	return w.failure
}

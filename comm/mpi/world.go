//go:build cgo

package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/internal/rules"
	"github.com/gridboost/gridboost/internal/sys/slab"
)

// World is all the ranks of the job. The goroutine that called Init or Adopt makes every call but Wake.
// Invariants:
//   - Transfers advance only while that goroutine is inside a call.
//   - MPI reads and writes only buffers that C owns.
//   - A message is delivered only when complete and checked, and never before an earlier match from the same sender.
//     Broadcasts are ordered only among themselves.
type World struct {
	rank, size          int
	failure             error // Once it is set, every call returns it.
	finalized, aborting bool
	adopted, neverExits bool
	elastic             *elastic // nil unless it came from InitElastic

	requests      requests
	pools         pools
	peers         []*peer         // by rank, up to the highest that has had traffic
	slab          slab.Slab[byte] // the memory of short messages that were received
	bulkTransfers int
	bulkMoved     time.Time // when a bulk transfer last began or finished a segment

	inbox           []delivery // in the order of completion
	damaged         bool       // whether a checksum has ever failed
	damage          error      // the first such failure, until Recv has returned it
	broadcastsEnded bool

	// These counts of MPI messages tell Close when none is left in flight.
	sentTo   []int64
	received int64
}

var _ comm.Elastic = (*World)(nil)

// delivery is a message that has arrived.
type delivery struct {
	message comm.Message
	body    *payload // nil for a short message
}

// joined says that this process has tried to start MPI.
var joined bool

// worldIsOpen says that the C half of the binding, which holds one communicator, is in use.
var worldIsOpen atomic.Bool

var errOneWorld = errors.New("this process has an MPI world already: close that before adopting a communicator")

// librarySettings are the variables to set before MPI_Init, unless the environment has them.
func librarySettings() map[string]string {
	settings := map[string]string{
		// On a crowded host Open MPI would give up a time slice in every poll, even the one in Send.
		"OMPI_MCA_mpi_yield_when_idle": "0",
		// The rest keep the transports that MPI_Init loads from replacing Go's signal handlers while it runs.
		"IPATH_NO_BACKTRACE": "1", "HFI_NO_BACKTRACE": "1",
	}
	if !linksUCX() { // A linked UCX has read its settings already, and would warn that these are unused.
		settings["UCX_ERROR_SIGNALS"], settings["UCX_DEBUG_SIGNO"] = "", "0"
	}
	return settings
}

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
	if joined {
		return nil, errors.New("MPI can be started only once in a process")
	}
	if started() {
		return nil, errors.New("the program has started MPI already: pass a communicator to Adopt instead")
	}
	for name, value := range librarySettings() {
		if err := os.Setenv(name, cmp.Or(os.Getenv(name), value)); err != nil {
			return nil, err
		}
	}
	runtime.LockOSThread()
	saveSignals()
	defer restoreSignals()
	launch, launched := Detect()
	if launched && launch.cannotInit(Library(), speaksSlurmPMI) {
		return nil, launch.mismatch(Library())
	}
	joined = true
	worldIsOpen.Store(true)
	w := &World{pools: newPools()}
	var err error
	if w.rank, w.size, err = initialize(); err != nil {
		return nil, err
	}
	if launched && firstSpawned(os.Getenv) == 0 && !launch.agrees(w.size, os.Getenv) {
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
		w.failure = w.post(to, newPacket(int(tag), data))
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
		w.failure = w.relay(newPacket(broadcastTag, data))
	}
	return w.progress(relayFanOut)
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

// Recv implements comm.Comm. Data that fails its checksum is never delivered. Recv returns an error for the first such
// message, whichever it was asked for, and the caller must then end the job. Intact messages still travel for that.
func (w *World) Recv(from int, tag comm.Tag, wait comm.Wait) (comm.Message, error) {
	if err := rules.CheckRecv(from, tag, w.size); err != nil {
		return comm.Message{}, err
	}
	pollsLeft := latePolls
	for w.failure == nil {
		if err := w.damage; err != nil {
			w.damage = nil
			return comm.Message{}, err
		}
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
			pollsLeft -= latePolls / 64 // A poll may copy several segments.
		case limits.timeout == 0:
			pollsLeft--
		}
	}
	return comm.Message{}, w.failure
}

func (e *events) nothing() bool { return len(e.finished) == 0 && !e.matched && !e.woken }

// take removes the earliest match from the inbox. A long broadcast, and so every later one, stays there until this
// rank has relayed it, as the ranks below would otherwise wait while the caller computes.
func (w *World) take(from int, tag comm.Tag) (comm.Message, bool) {
	relaying := false
	for i, candidate := range w.inbox {
		message := candidate.message
		relaying = relaying || candidate.body != nil && candidate.body.unsent > 0
		if !rules.Matches(message, from, tag) || relaying && message.Tag == comm.Broadcast {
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

// closeTimeout is how long Close waits with no sign of life from the other ranks.
var closeTimeout = 30 * time.Second

var errClosed = errors.New("MPI has been closed")

// Close completes this rank's sends, drops what it has not received and leaves the job.
// All ranks must call it, within 30 seconds of each other. After an error the process
// should exit with a failure, upon which the launcher ends the job. An adopted World leaves MPI running.
func (w *World) Close() error {
	if w.finalized {
		return nil
	}
	switch {
	case w.adopted:
		return w.closeAdopted()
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
	defer w.watchdog("MPI_Finalize", closeTimeout)()
	return errors.Join(unlink(), finalize())
}

// quiesce leaves no request open and no message in flight, as MPI_Finalize demands.
func (w *World) quiesce() error {
	if w.rank == 0 {
		if err := w.endBroadcasts(); err != nil {
			return err
		}
	}
	// The counts are final only when nothing is left to relay, and no outbox holds anything back.
	if err := w.drainUntil(closeTimeout, func() bool { return w.broadcastsEnded && w.requests.empty() }); err != nil {
		return err
	}
	totals, err := w.requests.sum(w.sentTo)
	if err != nil {
		return err
	}
	err = w.drainUntil(closeTimeout, func() bool { return w.requests.empty() && w.received == totals[w.rank] })
	if err == nil { // Otherwise MPI may still write there.
		free(totals)
	}
	return err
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

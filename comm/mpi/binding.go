package mpi

// #cgo linux LDFLAGS: -ldl
// #cgo noescape gb_test
// #cgo nocallback gb_test
// #cgo noescape gb_wait
// #cgo nocallback gb_wait
// #include <stdlib.h>
// #include "binding.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// Some MPI libraries only work from the process's first thread, so the main goroutine keeps it.
func init() { runtime.LockOSThread() }

// Library names the MPI library and its version. It works without Init.
func Library() string { return shortVersion(libraryDescription()) }

func libraryDescription() string {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var length C.int
	C.MPI_Get_library_version(&text[0], &length)
	return C.GoString(&text[0])
}

// errRankFailed is how Open MPI 5 refuses to talk to a rank that it knows to have failed.
var errRankFailed = errors.New("a rank has died")

func check(action string, code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	if C.gb_is_rank_failure(code) != 0 {
		return errRankFailed
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	C.MPI_Error_string(code, &text[0], &length)
	return fmt.Errorf("MPI could not %s: %s", action, strings.Join(strings.Fields(C.GoString(&text[0])), " "))
}

var openWakePipe = sync.OnceValue(func() error {
	if failed, err := C.gb_open_wake_pipe(); failed != 0 {
		return fmt.Errorf("MPI could not start: %w", err)
	}
	return nil
})

func initialize() (rank, size int, err error) {
	if err := openWakePipe(); err != nil {
		return 0, 0, err
	}
	var cRank, cSize, funneled C.int
	if err := check("start", C.gb_init(&cRank, &cSize, &funneled)); err != nil {
		return 0, 0, err
	}
	if funneled == 0 {
		return 0, 0, errors.New(Library() + " was built without thread support: use a build with MPI_THREAD_FUNNELED")
	}
	return int(cRank), int(cSize), nil
}

func duplicate(fortranHandle int) (rank, size int, err error) {
	if obstacle := C.gb_obstacle_to_adopting(C.int(fortranHandle)); obstacle != nil {
		return 0, 0, fmt.Errorf("communicator %d cannot be adopted: %s", fortranHandle, C.GoString(obstacle))
	}
	if err := openWakePipe(); err != nil {
		return 0, 0, err
	}
	var cRank, cSize C.int
	err = check("duplicate the communicator", C.gb_adopt(C.int(fortranHandle), &cRank, &cSize))
	return int(cRank), int(cSize), err
}

func freeDuplicate() error { return check("free its communicator", C.gb_free_world()) }
func started() bool        { return C.gb_started_mpi() != 0 }
func linksUCX() bool       { return C.gb_links_ucx() != 0 }
func saveSignals()         { C.gb_save_signals() }
func restoreSignals()      { C.gb_restore_signals() }
func speaksSlurmPMI() bool { return C.gb_speaks_slurm_pmi() != 0 }
func finalize() error      { return check("finish", C.MPI_Finalize()) }
func abort(status int)     { C.gb_abort(C.int(status)) }
func wake()                { C.gb_wake() }
func tolerateFailures()    { C.gb_tolerate_failures() }
func unlink() error        { return check("part from spawned ranks", C.gb_unlink()) }
func linkParent() error    { return check("reach rank 0", C.gb_link_parent()) }

func spawn(command []string, count, firstRank int) error {
	words := make([]*C.char, len(command)+1)
	for i, word := range command {
		words[i] = C.CString(word)
		defer C.free(unsafe.Pointer(words[i]))
	}
	return check("start more ranks", C.gb_spawn(&words[0], C.int(count), C.int(firstRank)))
}

// waitLimits is gb_wait_limits.
type waitLimits struct{ timeout, spin, backoff, longestNap time.Duration }

// probed is a message that has been matched and must now be received.
type probed struct {
	from, tag, length int
	handle            C.MPI_Message
}

// events is what one poll found.
type events struct {
	finished       []*transfer // one entry for each completed request
	failed         []*transfer // those among them that met a failed rank
	message        probed
	matched, woken bool
	waited         time.Duration
}

// requests holds the MPI requests in flight, each with the transfer that owns its buffer.
type requests struct {
	handles  []C.MPI_Request
	owners   []*transfer
	indices  []C.int
	statuses []C.MPI_Status
	// found is what the latest poll found.
	found events
}

// mode says how far a call takes its request.
type mode = C.enum_gb_mode

const (
	tryOnce   mode = C.GB_TRY
	finishNow mode = C.GB_FINISH
	confirmed mode = C.GB_CONFIRM
)

// send reports whether the request is done already, in which case no poll will list it. So does receive.
// Both take a part of their owner's buffer.
func (r *requests) send(owner *transfer, staged []byte, to, tag int, how mode) (done bool, err error) {
	return r.add("send", C.gb_send(address(staged), C.int(len(staged)), C.int(to), C.int(tag), how), owner)
}

func (r *requests) receive(owner *transfer, staged []byte, message probed, how mode) (done bool, err error) {
	return r.add("receive", C.gb_receive(address(staged), C.int(len(staged)), message.handle, how), owner)
}

// sum returns where the totals of values over all ranks will be once its request is done. C owns that memory.
func (r *requests) sum(values []int64) (totals []int64, err error) {
	totals = unsafe.Slice((*int64)(C.malloc(C.size_t(len(values))*C.sizeof_int64_t)), len(values))
	copy(totals, values)
	_, err = r.add("count messages", C.gb_sum((*C.int64_t)(&totals[0]), C.int(len(totals))), &transfer{})
	return totals, err
}

func address(staged []byte) *C.char { return (*C.char)(unsafe.Pointer(unsafe.SliceData(staged))) }

// allocate returns memory that C owns.
func allocate(size int) []byte        { return unsafe.Slice((*byte)(C.malloc(C.size_t(size))), size) }
func free[T byte | int64](buffer []T) { C.free(unsafe.Pointer(&buffer[0])) }

func (r *requests) add(action string, started C.gb_started, owner *transfer) (done bool, err error) {
	if err := check(action, started.code); err != nil || started.done != 0 {
		return err == nil, err
	}
	r.handles = append(r.handles, started.request)
	r.owners = append(r.owners, owner)
	if len(r.indices) < len(r.handles) {
		r.indices, r.statuses = append(r.indices, 0), append(r.statuses, C.MPI_Status{})
	}
	return false, nil
}

func (r *requests) empty() bool { return len(r.handles) == 0 }

func (r *requests) toC() C.gb_requests {
	if r.empty() { // This spares cgo its checks of the pointers.
		return C.gb_requests{}
	}
	return C.gb_requests{
		handles: unsafe.SliceData(r.handles), finished: unsafe.SliceData(r.indices),
		statuses: unsafe.SliceData(r.statuses), count: C.int(len(r.handles)),
	}
}

// test drives the requests once, and looks for no new message. Events are valid until the next poll.
func (r *requests) test() (*events, error) {
	var found C.gb_events
	code := C.gb_test(r.toC(), &found)
	return r.collect(code, &found)
}

// wait returns at the first event, or with none when its time is up.
func (r *requests) wait(p waitLimits) (*events, error) {
	limits := C.gb_wait_limits{
		timeout: C.int64_t(p.timeout), spin: C.int64_t(p.spin),
		backoff: C.int64_t(p.backoff), longest_nap: C.int64_t(p.longestNap),
	}
	var found C.gb_events
	code := C.gb_wait(r.toC(), limits, &found)
	return r.collect(code, &found)
}

func (r *requests) collect(code C.int, found *C.gb_events) (*events, error) {
	e := &r.found
	clear(e.finished)
	e.finished, e.failed, e.matched, e.woken = e.finished[:0], nil, false, false
	if err := check("exchange messages", code); err != nil {
		return e, err
	}
	e.message = probed{int(found.source), int(found.tag), int(found.length), found.message}
	e.matched, e.woken, e.waited = found.matched != 0, found.woken != 0, time.Duration(found.waited)
	if found.finished == 0 {
		return e, nil
	}
	indices := r.indices[:found.finished]
	for i, index := range indices {
		if found.failed != 0 && r.statuses[i].MPI_ERROR != C.MPI_SUCCESS {
			e.failed = append(e.failed, r.owners[index])
		}
	}
	slices.Sort(indices)
	for _, index := range slices.Backward(indices) {
		e.finished = append(e.finished, r.owners[index])
		last := len(r.handles) - 1
		r.handles[index], r.owners[index] = r.handles[last], r.owners[last]
		r.owners[last] = nil
		r.handles, r.owners = r.handles[:last], r.owners[:last]
	}
	return e, nil
}

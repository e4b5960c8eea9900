// Package shm lets the processes of one host build a read-only value once and share it.
//
// Invariants:
//   - A segment is marked for removal before it is written, so the system frees it with its last user,
//     however that one ends. It takes no room in /dev/shm.
//   - A segment is written only by the process that made it, and read by others only once it is ready.
//   - The directory is only a hint. A segment that is gone, stale or another's costs a new build, never a wrong value.
package shm

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// ErrUnavailable is wrapped by the error for a segment that the system refuses.
var ErrUnavailable = errors.New("no shared memory")

// Address names a Directory. Only processes with the same Scope can open it.
type Address struct {
	Scope string
	ID    int
	Key   uint64
}

// header is at the start of a segment.
type header struct {
	key atomic.Uint64
	// progress rises while the segment is built, so that those who wait can tell a slow builder from a dead one.
	progress atomic.Uint64
	ready    atomic.Bool
}

// Segment is a value in shared memory. Bytes starts on a page, and is valid until Close.
type Segment struct {
	Bytes   []byte
	header  *header
	mapping []byte
}

// headerBytes is a multiple of every page size in use.
const headerBytes = 64 << 10

func segmentIn(mapping []byte) *Segment {
	return &Segment{mapping[headerBytes:], (*header)(unsafe.Pointer(&mapping[0])), mapping}
}

func newSegment(key uint64, size int) (s *Segment, id int, err error) {
	mapping, id, err := create(headerBytes + size)
	if err != nil {
		const text = "%w of %d bytes (see kernel.shmmax, shmall and shmmni): %w"
		return nil, 0, fmt.Errorf(text, ErrUnavailable, size, err)
	}
	s = segmentIn(mapping)
	s.header.key.Store(key)
	return s, id, nil
}

// openSegment returns nil unless there is such a segment, with that key and size.
func openSegment(id int, key uint64, size int, writable bool) *Segment {
	mapping, err := attach(id, writable)
	if err != nil {
		return nil
	}
	if len(mapping) != headerBytes+size || segmentIn(mapping).header.key.Load() != key {
		detach(mapping)
		return nil
	}
	return segmentIn(mapping)
}

// Close gives up this process's use of the segment.
func (s *Segment) Close() { detach(s.mapping) }

// slots is far more than the number of values that are built at the same time.
const slots = 4096

// Directory tells which segment holds a value. It is safe for concurrent use.
type Directory struct {
	Address
	*Segment
}

// Create makes a directory, which lasts as long as some process has it open.
func Create() (*Directory, error) {
	key := rand.Uint64()
	s, id, err := newSegment(key, 8*slots)
	if err != nil {
		return nil, err
	}
	return &Directory{Address{scope(), id, key}, s}, nil
}

// Open opens another process's directory.
func Open(a Address) (*Directory, error) {
	s := openSegment(a.ID, a.Key, 8*slots, true)
	if s == nil {
		return nil, fmt.Errorf("%w: segment %d cannot be attached", ErrUnavailable, a.ID)
	}
	return &Directory{a, s}, nil
}

// Value describes what Obtain is to return.
type Value struct {
	Name string
	Size int
	// Fill writes the value into zeroed memory.
	Fill func(memory []byte) error
	// Pause waits a moment while another process builds the value. Its error ends the wait.
	Pause func() error
	// Patience is how long that process may show no sign of life before this one builds the value instead.
	Patience time.Duration
}

// Obtain returns a value that another process has built or is building, or else builds it.
func (d *Directory) Obtain(v Value) (*Segment, error) {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, d.Key, " ", v.Name) // A hash takes all that it is given.
	key := hash.Sum64()
	slot := (*atomic.Int64)(unsafe.Pointer(&d.Bytes[8*(key%slots)])) // It holds the segment's ID plus one.
	for {
		seen := slot.Load()
		if s := openSegment(int(seen-1), key, v.Size, false); s != nil {
			ready, err := s.await(v)
			if ready {
				return s, nil
			}
			if s.Close(); err != nil {
				return nil, err
			}
		}
		s, id, err := newSegment(key, v.Size)
		if err != nil {
			return nil, err
		}
		claimed := slot.CompareAndSwap(seen, int64(id)+1)
		if claimed {
			if err = s.build(v); err == nil {
				return s, nil
			}
			slot.CompareAndSwap(int64(id)+1, 0)
		}
		if s.Close(); claimed {
			return nil, err
		}
	}
}

func (s *Segment) await(v Value) (ready bool, err error) {
	progress, since := s.header.progress.Load(), time.Now()
	for err == nil && !s.header.ready.Load() && time.Since(since) < v.Patience {
		if err = v.Pause(); s.header.progress.Load() != progress {
			progress, since = s.header.progress.Load(), time.Now()
		}
	}
	return s.header.ready.Load(), err
}

func (s *Segment) build(v Value) error {
	var ticking sync.WaitGroup
	ended := make(chan struct{})
	ticking.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(v.Patience / 8):
				s.header.progress.Add(1)
			}
		}
	})
	defer ticking.Wait()
	defer close(ended)
	err := v.Fill(s.Bytes)
	if err == nil {
		protect(s.Bytes)
		s.header.ready.Store(true)
	}
	return err
}

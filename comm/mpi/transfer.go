//go:build cgo

package mpi

import (
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// A short message is one MPI message under its own tag. A longer one is a series of segments, of which the first
// has the message's tag and the others have segmentTag.
const (
	segmentTag       = int(comm.MaxTag) + 1 + iota
	closeTag         // This is a rank's last message in an elastic job.
	abortTag         // This carries an exit status where MPI_Abort is ignored or unwanted.
	broadcastTag     // Ranks relay this down a tree.
	lastBroadcastTag // This is empty, and follows all broadcasts.
)

const (
	shortSize = 256      // the most that Open MPI sends through shared memory without the receiver's help
	bulkSize  = 32 << 10 // Longer data may take many polls to move.
)

// segmentSize is the longest MPI message, and is the same on all ranks.
var segmentSize = 256 << 10

// transfer is one MPI request with its buffer, which C owns. MPI never sees Go's memory: it caches which pages are
// registered for RDMA, and learns of their release from the C library, which Go's runtime bypasses.
type transfer struct {
	buffer []byte
	pool   *pool    // nil if the buffer is not used again
	outbox *outbox  // set for a send
	body   *payload // set for the send of a segment
	intake *intake  // set for a receive
	bulk   bool
	done   bool
	broken bool // whether it has met a failed rank
}

// pool keeps up to limit buffers of one size for reuse. A peer that holds no buffer may take one beyond the limit,
// since a stopped or failed rank never lets go of its own.
type pool struct {
	size, limit, taken int
	spare              []*transfer
}

// pools are a rank's staging memory. Within their limits they hold 7.25 MiB.
type pools struct{ short, small, large pool }

func newPools() pools {
	return pools{
		short: pool{size: shortSize, limit: 1024},
		small: pool{size: segmentSize / 8, limit: 32},
		large: pool{size: segmentSize, limit: 24},
	}
}

func (p *pools) freeSpare() {
	for _, t := range slices.Concat(p.short.spare, p.small.spare, p.large.spare) {
		free(t.buffer)
	}
	p.short.spare, p.small.spare, p.large.spare = nil, nil, nil
}

func (p *pools) fitting(length int) *pool {
	switch {
	case length <= p.short.size:
		return &p.short
	case length <= p.small.size:
		return &p.small
	}
	return &p.large
}

// hasRoom reports whether a peer that holds so many buffers stays within the limit with one more.
// Half of the pool is kept for peers that hold none.
func (p *pool) hasRoom(held int) bool { return p.taken < p.limit/2 || held == 0 && p.taken < p.limit }

func (p *pool) take() *transfer {
	p.taken++
	last := len(p.spare) - 1
	if last < 0 {
		return &transfer{buffer: allocate(p.size), pool: p}
	}
	t := p.spare[last]
	p.spare = p.spare[:last]
	return t
}

func (w *World) recycle(t *transfer) {
	if t.bulk {
		w.countBulk(-1)
	}
	p := t.pool
	if p.taken--; p.taken+len(p.spare) >= p.limit {
		free(t.buffer)
		return
	}
	*t = transfer{buffer: t.buffer, pool: p}
	p.spare = append(p.spare, t)
}

// countBulk notes that a part of a bulk transfer has begun or ended.
func (w *World) countBulk(change int) {
	w.bulkTransfers += change
	w.bulkMoved = time.Now()
}

// peer is the traffic with one rank.
type peer struct {
	outbox outbox
	intake intake
}

func (w *World) peer(rank int) *peer {
	for len(w.peers) <= rank {
		w.peers = append(w.peers, &peer{outbox: outbox{to: len(w.peers)}})
	}
	return w.peers[rank]
}

// handle acts on the outcome of a poll, and keeps any error as the world's failure.
func (w *World) handle(found *events, err error) *events {
	for _, t := range found.failed {
		t.broken = true
	}
	for _, t := range found.finished {
		t.done = true
		switch {
		case err != nil:
		case t.outbox != nil:
			box := t.outbox
			w.finishSend(t)
			err = w.release(box)
		case t.intake != nil:
			err = w.advance(t.intake)
		}
	}
	if err == nil && found.matched {
		err = w.receive(found.message)
	}
	w.failure = err
	return found
}

// dropFirst shortens a queue, and keeps the room of its last item for the next.
func dropFirst[T packet | arrival](queue []T) []T {
	if clear(queue[:1]); len(queue) == 1 {
		return queue[:0]
	}
	return queue[1:]
}

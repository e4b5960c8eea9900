//go:build cgo

package mpi

import "errors"

const (
	// window is how many segments may be in flight to a rank, and in an elastic job how many messages of any kind.
	// Open MPI's buffers in shared memory serve all peers, and a failed or stopped one never returns its own.
	window = 8
	// largeWindow is how many of those segments may be large.
	largeWindow = 4
)

// outbox holds what is sent to one rank. Its first packet waits only for a request to the same rank, or for more
// of a broadcast that it relays, so no rank can hold up the sends to another.
type outbox struct {
	to       int
	held     []packet
	requests int // those in flight
	segments int // those among them that carry a segment
	number   uint32
	failed   bool
}

// packet is a message that has not been handed to MPI in full.
type packet struct {
	tag    int
	short  []byte
	body   *payload // nil for a short message
	offset int      // how much of the body has been handed over
}

func newPacket(tag int, data []byte) packet {
	if len(data) <= shortSize {
		return packet{tag: tag, short: data}
	}
	return packet{tag: tag, body: &payload{data: data, length: len(data)}}
}

func (w *World) post(to int, p packet) error {
	if p.body != nil {
		p.body.unsent++
	}
	box := &w.peer(to).outbox
	box.held = append(box.held, p)
	return w.release(box)
}

// release sends as much as windows and buffers allow, or drops all if the rank is known to have failed.
func (w *World) release(box *outbox) error {
	how := tryOnce
	if w.elastic != nil {
		how = confirmed
	}
	for len(box.held) > 0 && !box.failed && (w.elastic == nil || box.requests < window) {
		p := &box.held[0]
		tag := p.tag
		t, staged := w.stage(box, p)
		if t == nil {
			break
		}
		if p.body == nil || p.offset == p.body.length {
			box.held = dropFirst(box.held)
		}
		t.outbox = box
		box.requests++
		if w.elastic == nil {
			w.sentTo[box.to]++
		}
		done, err := w.requests.send(t, staged, box.to, tag, how)
		if t.broken = errors.Is(err, errRankFailed); done || t.broken {
			w.finishSend(t)
		} else if err != nil {
			return err
		}
	}
	if box.failed {
		box.held = nil
	}
	return nil
}

// stage copies the next part of a packet into a buffer. It returns nil if the packet has to wait.
func (w *World) stage(box *outbox, p *packet) (t *transfer, staged []byte) {
	if p.body == nil {
		t = w.pools.short.take()
		return t, t.buffer[:copy(t.buffer, p.short)]
	}
	rest := p.body.data[p.offset:]
	from, most := w.pools.fitting(len(rest)+trailerSize), window
	if from == &w.pools.large {
		most = largeWindow
	}
	switch {
	case len(rest) == 0:
		return nil, nil
	case box.segments < most && from.hasRoom(box.segments):
	case box.segments > 0:
		return nil, nil
	default: // A thousand ranks may each need a buffer beyond the limit, so it is a small one.
		from = &w.pools.small
	}
	t = from.take()
	part := rest[:min(len(rest), from.size-trailerSize)]
	staged = packSegment(t.buffer, part, p.body.length, box.number)
	box.number++
	box.segments++
	p.tag, p.offset = segmentTag, p.offset+len(part)
	if t.body = p.body; p.offset < p.body.length { // The last request takes over the outbox's count.
		p.body.unsent++
	}
	if t.bulk = p.body.length > bulkSize; t.bulk {
		w.countBulk(1)
	}
	return t, staged
}

func (w *World) finishSend(t *transfer) {
	box := t.outbox
	box.requests--
	box.failed = box.failed || t.broken
	if t.body != nil {
		box.segments--
		t.body.unsent--
	}
	w.recycle(t)
}

// delivered reports whether all that an elastic job has sent has arrived, except at abandoned ranks.
func (w *World) delivered() bool {
	for rank, p := range w.peers {
		if p.outbox.requests > 0 && !w.elastic.abandoned[rank] {
			return false
		}
	}
	return true
}

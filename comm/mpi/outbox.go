//go:build cgo

package mpi

import "errors"

// window is how many messages a rank may leave unmatched before further ones are held back.
// Open MPI's buffers in shared memory serve all peers, and a failed or stopped one never returns its own.
const window = 8

// outbox holds what an elastic job sends to one rank.
type outbox struct {
	to          int
	held        []packet
	unconfirmed int
	failed      bool
}

// packet is one MPI message.
type packet struct {
	owner *transfer
	data  []byte
	tag   int
}

func (w *World) post(to int, p packet) error {
	box := w.elastic.outboxes[to]
	if box == nil {
		box = &outbox{to: to}
		w.elastic.outboxes[to] = box
	}
	p.owner.outbox, box.held = box, append(box.held, p)
	return w.release(box)
}

// release sends as much as the window allows, or drops all if the rank is known to have failed.
func (w *World) release(box *outbox) error {
	for len(box.held) > 0 && (box.unconfirmed < window || box.failed) {
		p := box.held[0]
		if box.held[0] = (packet{}); len(box.held) == 1 {
			box.held = box.held[:0] // This keeps the room for the next.
		} else {
			box.held = box.held[1:]
		}
		err := errRankFailed
		if !box.failed {
			_, err = w.requests.send(p.owner, p.data, box.to, p.tag, confirmed)
		}
		if box.failed = errors.Is(err, errRankFailed); box.failed {
			err = w.finishPiece(p.owner)
		} else {
			box.unconfirmed++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// delivered reports whether all that was sent has arrived, except at abandoned ranks.
func (e *elastic) delivered() bool {
	for rank, box := range e.outboxes {
		if box.unconfirmed > 0 && !e.abandoned[rank] {
			return false
		}
	}
	return true
}

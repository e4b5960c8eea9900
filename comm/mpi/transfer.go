//go:build cgo

package mpi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// A message of up to one piece is one MPI message under its own tag. A longer one is its
// length, under firstLongTag plus its tag, and then its pieces under pieceTag.
//
// A short broadcast is one MPI message, which ranks relay down a tree. Of a longer one the length goes that way,
// and the pieces follow by MPI_Ibcast.
const (
	firstLongTag      = int(comm.MaxTag) + 1
	pieceTag          = 2 * firstLongTag
	closeTag          = pieceTag + 1 // This is a rank's last message in an elastic job.
	abortTag          = pieceTag + 2 // This carries an exit status where the launcher ignores MPI_Abort.
	shortBroadcastTag = pieceTag + 3
	longBroadcastTag  = pieceTag + 4
	lastBroadcastTag  = pieceTag + 5 // This is empty, and follows all broadcasts.

	lengthSize = 8
	shortSize  = 256      // the most that Open MPI sends through shared memory without the receiver's help
	bulkSize   = 32 << 10 // Longer data may take many polls to move.
)

// pieceSize is the same on all ranks. It is far below MPI's limit of 2 GiB, because a
// finished piece is the only sign that a transfer is moving.
var pieceSize = 4 << 20

// transfer keeps one buffer pinned until MPI has finished with all its pieces.
type transfer struct {
	pinner     runtime.Pinner
	buffer     []byte // set for a short message, which is copied and not pinned
	piecesLeft int
	bulk       bool
	onDone     func() error // optional
	outbox     *outbox      // set for a send in an elastic job
	sender     int          // set for a receive
	awaited    *transfer    // what stands for a short receive in the inbox, if it did not finish at once
	broken     bool         // whether a piece has met a failed rank
}

// assembly is a long message whose pieces have not all been matched.
type assembly struct {
	transfer *transfer // nil until the length has been read
	early    []probed  // what was matched from the same sender before that
	rest     []byte
}

func pieceCount(data []byte) int { return (len(data) + pieceSize - 1) / pieceSize }

func (w *World) begin(data []byte, pieces int) *transfer {
	t := &transfer{piecesLeft: pieces, bulk: len(data) > bulkSize}
	if len(data) > 0 {
		t.pinner.Pin(&data[0])
	}
	if t.bulk {
		w.bulkTransfers++
		w.bulkMoved = time.Now()
	}
	return t
}

// beginShort returns a transfer with a buffer for a short message. Both are used again once it has finished.
func (w *World) beginShort() *transfer {
	last := len(w.spare) - 1
	if last < 0 {
		return &transfer{piecesLeft: 1, buffer: allocate(shortSize)}
	}
	t := w.spare[last]
	*t, w.spare = transfer{piecesLeft: 1, buffer: t.buffer}, w.spare[:last]
	return t
}

func (w *World) finishPiece(t *transfer) error {
	if t.bulk {
		w.bulkMoved = time.Now()
	}
	if t.piecesLeft--; t.piecesLeft > 0 {
		return nil
	}
	if t.buffer != nil {
		w.spare = append(w.spare, t)
	} else {
		t.pinner.Unpin()
	}
	if t.bulk {
		w.bulkTransfers--
	}
	if t.onDone == nil || t.broken {
		return nil
	}
	return t.onDone()
}

// handle acts on the outcome of a poll, and keeps any error as the world's failure.
func (w *World) handle(found *events, err error) *events {
	for _, owner := range found.failed {
		w.dropTransfer(owner)
	}
	for _, owner := range found.finished {
		box := owner.outbox
		if err == nil {
			err = w.finishPiece(owner)
		}
		if err == nil && box != nil {
			box.unconfirmed--
			err = w.release(box)
		}
	}
	if err == nil && found.matched {
		err = w.receive(found.message)
	}
	w.failure = err
	return found
}

func (w *World) sendMessage(to int, tag comm.Tag, data []byte) error {
	if len(data) <= shortSize {
		return w.sendShort(to, int(tag), data)
	}
	if len(data) <= pieceSize {
		return w.sendPiece(w.begin(data, 1), data, to, int(tag))
	}
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	if err := w.sendShort(to, firstLongTag+int(tag), length); err != nil {
		return err
	}
	whole := w.begin(data, pieceCount(data))
	for piece := range slices.Chunk(data, pieceSize) {
		if err := w.sendPiece(whole, piece, to, pieceTag); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) sendShort(to, tag int, data []byte) error {
	t := w.beginShort()
	return w.sendPiece(t, t.buffer[:copy(t.buffer, data)], to, tag)
}

func (w *World) sendPiece(owner *transfer, piece []byte, to, tag int) error {
	if w.elastic != nil {
		return w.post(to, packet{owner, piece, tag})
	}
	w.sentTo[to]++
	done, err := w.requests.send(owner, piece, to, tag, tryOnce)
	if done {
		return w.finishPiece(owner)
	}
	return err
}

func (w *World) receive(message probed) error {
	if w.elastic != nil && w.elastic.truncated[message.from] {
		return nil
	}
	if long := w.assembling[message.from]; long != nil && long.transfer == nil {
		long.early = append(long.early, message)
		return nil
	}
	w.received++
	switch {
	case message.tag < firstLongTag && message.length <= shortSize:
		return w.receiveShort(message)
	case message.tag < firstLongTag:
		data := make([]byte, message.length)
		return w.receiveInto(w.expect(message.from, comm.Tag(message.tag), data, 1), data, message)
	case message.tag < pieceTag:
		return w.receiveLength(message)
	case message.tag == pieceTag:
		return w.receivePiece(message)
	case message.tag >= shortBroadcastTag:
		return w.receiveBroadcast(message)
	default:
		return w.receiveControl(message)
	}
}

// receiveShort nearly always finds the data there, as MPI sends it along with the envelope.
func (w *World) receiveShort(message probed) error {
	t, data := w.beginShort(), w.slab.Take(message.length)
	buffer := t.buffer[:message.length]
	done, err := w.requests.receive(t, buffer, message, tryOnce)
	switch {
	case done:
		copy(data, buffer)
		w.deliver(message.from, comm.Tag(message.tag), data, nil)
		return w.finishPiece(t)
	case errors.Is(err, errRankFailed):
		w.elastic.truncated[message.from] = true
		return w.finishPiece(t)
	}
	// The inbox must not point to t, which may be in use again before the message is taken.
	awaited := &transfer{piecesLeft: 1}
	t.sender, t.awaited = message.from, awaited
	t.onDone = func() error {
		copy(data, buffer)
		return w.finishPiece(awaited)
	}
	w.deliver(message.from, comm.Tag(message.tag), data, awaited)
	return err
}

func (w *World) deliver(from int, tag comm.Tag, data []byte, pending *transfer) {
	w.inbox = append(w.inbox, delivery{comm.Message{From: from, Tag: tag, Data: data}, pending})
}

func (w *World) receiveInto(owner *transfer, piece []byte, message probed) error {
	owner.sender = message.from
	_, err := w.requests.receive(owner, piece, message, startOnly)
	if errors.Is(err, errRankFailed) {
		w.dropTransfer(owner)
		return w.finishPiece(owner)
	}
	return err
}

// expect gives a message its place in the inbox while its data is still to come.
func (w *World) expect(from int, tag comm.Tag, data []byte, pieces int) *transfer {
	t := w.begin(data, pieces)
	w.deliver(from, tag, data, t)
	return t
}

func (w *World) receiveLength(message probed) error {
	long := &assembly{}
	w.assembling[message.from] = long
	length := make([]byte, lengthSize)
	t := w.begin(length, 1)
	t.onDone = func() error {
		long.rest = make([]byte, binary.LittleEndian.Uint64(length))
		long.transfer = w.expect(message.from, comm.Tag(message.tag-firstLongTag), long.rest, pieceCount(long.rest))
		for _, next := range long.early {
			if err := w.receive(next); err != nil {
				return err
			}
		}
		return nil
	}
	return w.receiveInto(t, length, message)
}

func (w *World) receivePiece(message probed) error {
	long := w.assembling[message.from]
	if long == nil || message.length != min(pieceSize, len(long.rest)) {
		return fmt.Errorf("rank %d sent a piece that fits no message: do all ranks run the same build?", message.from)
	}
	piece := long.rest[:message.length]
	if long.rest = long.rest[message.length:]; len(long.rest) == 0 {
		delete(w.assembling, message.from)
	}
	return w.receiveInto(long.transfer, piece, message)
}

//go:build cgo

package mpi

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// A message of up to one piece is one MPI message under its own tag. A longer one is its
// length, under firstLongTag plus its tag, and then its pieces under pieceTag.
//
// A broadcast is one frame: its length and, if there is room, its data. Otherwise the
// pieces follow as further broadcasts. The other ranks always have the next frame posted.
const (
	firstLongTag = int(comm.MaxTag) + 1
	pieceTag     = 2 * firstLongTag
	closeTag     = pieceTag + 1 // This is a rank's last message in an elastic job.
	abortTag     = pieceTag + 2 // This carries an exit status where the launcher ignores MPI_Abort.

	lengthSize = 8
	frameSize  = 256 // the most that Open MPI sends through shared memory without the receiver's help
	lastFrame  = math.MaxUint64

	bulkSize = 32 << 10 // Longer data may take many polls to move.
)

// pieceSize is the same on all ranks. It is far below MPI's limit of 2 GiB, because a
// finished piece is the only sign that a transfer is moving.
var pieceSize = 4 << 20

// transfer keeps one buffer pinned until MPI has finished with all its pieces.
type transfer struct {
	pinner     runtime.Pinner
	piecesLeft int
	bulk       bool
	onDone     func() error // optional
	outbox     *outbox      // set for a send in an elastic job
	sender     int          // set for a receive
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

func (w *World) finishPiece(t *transfer) error {
	if t.bulk {
		w.bulkMoved = time.Now()
	}
	if t.piecesLeft--; t.piecesLeft > 0 {
		return nil
	}
	t.pinner.Unpin()
	if t.bulk {
		w.bulkTransfers--
	}
	if t.onDone == nil || t.broken {
		return nil
	}
	return t.onDone()
}

// handle acts on the outcome of a poll, and keeps any error as the world's failure.
func (w *World) handle(found events, err error) events {
	for _, owner := range found.failed {
		w.dropTransfer(owner)
	}
	for _, owner := range found.finished {
		if err == nil {
			err = w.finishPiece(owner)
		}
		if err == nil && owner.outbox != nil {
			owner.outbox.unconfirmed--
			err = w.release(owner.outbox)
		}
	}
	if err == nil && found.matched {
		err = w.receive(found.message)
	}
	w.failure = err
	return found
}

func (w *World) sendMessage(to int, tag comm.Tag, data []byte) error {
	if len(data) <= pieceSize {
		return w.sendPiece(w.begin(data, 1), data, to, int(tag))
	}
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	if err := w.sendPiece(w.begin(length, 1), length, to, firstLongTag+int(tag)); err != nil {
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

func (w *World) sendPiece(owner *transfer, piece []byte, to, tag int) error {
	if w.elastic != nil {
		return w.post(to, packet{owner, piece, tag})
	}
	w.sentTo[to]++
	return w.requests.send(owner, piece, to, tag, false)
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
	case message.tag < firstLongTag:
		data := make([]byte, message.length)
		return w.receiveInto(w.expect(message.from, comm.Tag(message.tag), data, 1), data, message)
	case message.tag < pieceTag:
		return w.receiveLength(message)
	case message.tag == pieceTag:
		return w.receivePiece(message)
	default:
		return w.receiveControl(message)
	}
}

func (w *World) receiveInto(owner *transfer, piece []byte, message probed) error {
	owner.sender = message.from
	err := w.requests.receive(owner, piece, message)
	if errors.Is(err, errRankFailed) {
		w.dropTransfer(owner)
		return w.finishPiece(owner)
	}
	return err
}

// expect gives a message its place in the inbox while its data is still to come.
func (w *World) expect(from int, tag comm.Tag, data []byte, pieces int) *transfer {
	t := w.begin(data, pieces)
	w.inbox = append(w.inbox, delivery{comm.Message{From: from, Tag: tag, Data: data}, t})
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

func (w *World) sendBroadcast(data []byte) error {
	if len(data) <= frameSize-lengthSize {
		return w.sendFrame(uint64(len(data)), data)
	}
	if err := w.sendFrame(uint64(len(data)), nil); err != nil {
		return err
	}
	return w.broadcastPieces(w.begin(data, pieceCount(data)), data)
}

func (w *World) endBroadcasts() error {
	w.broadcastsEnded = true
	return w.sendFrame(lastFrame, nil)
}

func (w *World) sendFrame(length uint64, inline []byte) error {
	frame := make([]byte, frameSize)
	binary.LittleEndian.PutUint64(frame, length)
	copy(frame[lengthSize:], inline)
	return w.requests.broadcast(w.begin(frame, 1), frame)
}

func (w *World) broadcastPieces(owner *transfer, data []byte) error {
	for piece := range slices.Chunk(data, pieceSize) {
		if err := w.requests.broadcast(owner, piece); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) expectFrame() error {
	frame := make([]byte, frameSize)
	t := w.begin(frame, 1)
	t.onDone = func() error { return w.readFrame(frame) }
	return w.requests.broadcast(t, frame)
}

func (w *World) readFrame(frame []byte) error {
	switch length := binary.LittleEndian.Uint64(frame); {
	case length == lastFrame:
		w.broadcastsEnded = true
		return nil
	case length <= frameSize-lengthSize:
		data := frame[lengthSize:][:length:length]
		w.inbox = append(w.inbox, delivery{message: comm.Message{From: 0, Tag: comm.Broadcast, Data: data}})
	default:
		data := make([]byte, length)
		if err := w.broadcastPieces(w.expect(0, comm.Broadcast, data, pieceCount(data)), data); err != nil {
			return err
		}
	}
	return w.expectFrame()
}

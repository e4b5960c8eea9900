//go:build cgo

package mpi

import (
	"encoding/binary"
	"slices"

	"github.com/gridboost/gridboost/comm"
)

// relayFanOut is how many ranks get a short broadcast from one. In a job of up to one more, all get it from rank 0.
const relayFanOut = 8

func (w *World) sendBroadcast(data []byte) error {
	if len(data) <= shortSize {
		return w.relay(shortBroadcastTag, data)
	}
	if err := w.relay(longBroadcastTag, binary.LittleEndian.AppendUint64(nil, uint64(len(data)))); err != nil {
		return err
	}
	return w.broadcastPieces(w.begin(data, pieceCount(data)), data)
}

func (w *World) endBroadcasts() error {
	w.broadcastsEnded = true
	return w.relay(lastBroadcastTag, nil)
}

// relay sends a short message to this rank's children in the broadcast tree.
func (w *World) relay(tag int, data []byte) error {
	first := w.rank*relayFanOut + 1
	for child := first; child < min(first+relayFanOut, w.size); child++ {
		if err := w.sendShort(child, tag, data); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) broadcastPieces(owner *transfer, data []byte) error {
	for piece := range slices.Chunk(data, pieceSize) {
		if err := w.requests.broadcast(owner, piece); err != nil {
			return err
		}
	}
	return nil
}

// receiveBroadcast finishes its receive at once, which keeps broadcasts in order. The data of a short message
// comes with its envelope, and no rank of a job that broadcasts may fail.
func (w *World) receiveBroadcast(message probed) error {
	data := w.slab.Take(message.length)
	if _, err := w.requests.receive(nil, data, message, finishNow); err != nil {
		return err
	}
	if message.tag == lastBroadcastTag {
		return w.endBroadcasts()
	}
	if err := w.relay(message.tag, data); err != nil {
		return err
	}
	if message.tag == shortBroadcastTag {
		w.deliver(0, comm.Broadcast, data, nil)
		return nil
	}
	data = make([]byte, binary.LittleEndian.Uint64(data))
	return w.broadcastPieces(w.expect(0, comm.Broadcast, data, pieceCount(data)), data)
}

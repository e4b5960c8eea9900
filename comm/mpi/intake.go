//go:build cgo

package mpi

import (
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/comm"
)

// intake holds what comes from one rank. MPI messages are unpacked in the order of their matching, and the first in
// the queue always has a buffer, so a sender that stops in mid-message delays no other.
type intake struct {
	queue   []arrival
	started int // The receives of so many have begun.
	number  uint32
	body    *payload // the message whose further segments are due
	tag     int      // its tag
	failed  bool     // whether the sender has died in the middle of a message
}

// arrival is an MPI message that has been matched.
type arrival struct {
	probed
	transfer *transfer
}

func (w *World) receive(message probed) error {
	if message.length > segmentSize {
		return misfit(message.from)
	}
	w.received++
	in := &w.peer(message.from).intake
	if !in.failed {
		in.queue = append(in.queue, arrival{probed: message})
	}
	return w.advance(in)
}

func misfit(sender int) error {
	return fmt.Errorf("rank %d sent a segment that fits no message: do all ranks run the same build?", sender)
}

// advance unpacks what has arrived, and starts the receives for which there are buffers.
func (w *World) advance(in *intake) (err error) {
	for err == nil && len(in.queue) > 0 && !in.failed {
		switch first := in.queue[0]; {
		case in.started > 0 && first.transfer.done:
			in.queue, in.started = dropFirst(in.queue), in.started-1
			if in.failed = first.transfer.broken; !in.failed {
				err = w.unpack(in, first.probed, first.transfer.buffer[:first.length])
			}
			w.recycle(first.transfer)
		case in.started == 0,
			in.started < len(in.queue) && w.pools.fitting(in.queue[in.started].length).hasRoom(in.started):
			err = w.startReceive(in)
		default:
			return nil
		}
	}
	return err
}

// startReceive nearly always finishes a short message, as MPI sends its data along with the envelope.
func (w *World) startReceive(in *intake) (err error) {
	next := &in.queue[in.started]
	t := w.pools.fitting(next.length).take()
	t.intake, next.transfer = in, t
	in.started++
	if t.bulk = next.length > bulkSize; t.bulk {
		w.countBulk(1)
	}
	how := tryOnce
	if next.tag == broadcastTag && next.length <= shortSize { // This is quicker, and no rank of such a job may fail.
		how = finishNow
	}
	t.done, err = w.requests.receive(t, t.buffer[:next.length], next.probed, how)
	if errors.Is(err, errRankFailed) {
		t.done, t.broken, err = true, true, nil
	}
	return err
}

func (w *World) unpack(in *intake, message probed, staged []byte) error {
	switch {
	case message.tag == segmentTag || len(staged) > shortSize:
		return w.assemble(in, message, staged)
	case message.tag == closeTag || message.tag == abortTag:
		return w.receiveControl(message, staged[0])
	case message.tag == lastBroadcastTag:
		return w.endBroadcasts()
	}
	data := w.slab.Take(len(staged))
	copy(data, staged)
	if w.deliver(message.from, message.tag, data, nil); message.tag == broadcastTag {
		return w.relay(newPacket(broadcastTag, data))
	}
	return nil
}

// assemble checks a segment and adds it to its message.
func (w *World) assemble(in *intake, message probed, segment []byte) error {
	part, total, intact := unpackSegment(segment, in.number)
	in.number++
	first := message.tag != segmentTag
	if first {
		in.tag = message.tag
	}
	switch {
	case !intact:
		return w.dropDamaged(in, message.from)
	case first:
		in.body = &payload{data: make([]byte, 0, total), length: total}
		if total > bulkSize {
			w.countBulk(1)
		}
	case in.body == nil: // This is the rest of a damaged message.
		return nil
	}
	body := in.body
	if len(body.data)+len(part) > body.length {
		return misfit(message.from)
	}
	if body.data = append(body.data, part...); len(body.data) == body.length {
		w.deliver(message.from, in.tag, body.data, body)
		w.endAssembly(in)
	} else {
		w.countBulk(0)
	}
	switch {
	case in.tag != broadcastTag:
		return nil
	case first:
		return w.relay(packet{tag: broadcastTag, body: body})
	}
	return w.continueRelay()
}

func (w *World) endAssembly(in *intake) {
	if in.body != nil && in.body.length > bulkSize {
		w.countBulk(-1)
	}
	in.body = nil
}

// dropDamaged leaves the world usable where it can, so that the caller may tell the other ranks why the job ends.
func (w *World) dropDamaged(in *intake, sender int) error {
	w.endAssembly(in)
	err := fmt.Errorf("data from rank %d to rank %d was corrupted in transit (wrong checksum): "+
		"suspect the network, the memory or the MPI library of their hosts", sender, w.rank)
	if first, end := w.children(); in.tag == broadcastTag && first < end {
		return err // The ranks below this one can get no further broadcast.
	}
	if !w.damaged {
		w.damaged, w.damage = true, err
	}
	return nil
}

func (w *World) deliver(from, tag int, data []byte, body *payload) {
	message := comm.Message{From: from, Tag: comm.Tag(tag), Data: data}
	if tag == broadcastTag {
		message.From, message.Tag = 0, comm.Broadcast
	}
	w.inbox = append(w.inbox, delivery{message, body})
}

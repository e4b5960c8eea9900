package farm

import (
	"cmp"
	"encoding/json"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// The driver's own messages. Lower tags are the kinds of package protocol.
const (
	tagIntro     comm.Tag = 100 + iota // to rank 0: the sender's host
	tagHeader                          // from rank 0: places, and the sizes of the data
	tagPiece                           // from rank 0: some of the data
	tagAlive                           // a sign of life
	tagFailure                         // to rank 0: the text of an error
	tagBadInput                        // to rank 0: the text of an InputError
	tagFarewell                        // to rank 0: the sender's record
	tagExit                            // from rank 0: leave, with an ending
	tagInterrupt                       // to rank 0: save and stop, and why
	tagParting                         // to rank 0: go on without the sender, and why
	tagPause                           // from rank 0: it may be silent for a while
)

// ending is how a job has ended.
type ending struct {
	Failed bool
	Lost   []casualty
}

func encode[T host.Info | header | Worker | ending | checkpoint](value T) []byte {
	data, _ := json.Marshal(value) // these types hold nothing that can fail
	return data
}

// dispatch hands a message to the role or to the state machines.
func (d *driver) dispatch(m comm.Message) error {
	if f, follows := d.role.(*follower); follows && m.Tag == comm.Broadcast && f.expectsPiece() {
		m.Tag = tagPiece
	} else if m.Tag == comm.Broadcast {
		last := len(m.Data) - 1
		m.Tag, m.Data = comm.Tag(m.Data[last]), m.Data[:last]
	}
	d.watch.heard(m.From, d.now())
	if err := d.role.heard(m.From); err != nil {
		return err
	}
	switch {
	case m.Tag >= tagIntro:
		return d.role.control(m)
	case !d.started:
		d.early = append(d.early, m)
		return nil
	}
	message, err := protocol.Decode(protocol.Kind(m.Tag), m.Data)
	if err != nil {
		return err
	}
	if p, wants := d.job.(Prefetcher); wants && d.busy && message.Kind == protocol.Assign && !d.node.Leads() {
		p.Prefetch(message.Spans)
	}
	since, round := d.now(), len(d.meter.roundCompute)
	err = d.node.Receive(since, m.From, message)
	if message.Kind == protocol.Request && round == len(d.meter.roundCompute) {
		d.meter.handled(d.now() - since)
	}
	return err
}

func (d *driver) send(to int, tag comm.Tag, data []byte) {
	d.watch.told(to, d.now())
	d.fault = cmp.Or(d.fault, d.comm.Send(to, tag, data))
}

// broadcast appends the tag to data, as a broadcast has none of its own.
func (d *driver) broadcast(tag comm.Tag, data []byte) {
	now := d.now()
	for _, peer := range d.watch.peers {
		peer.told = now
	}
	d.fault = cmp.Or(d.fault, d.comm.Bcast(append(data, byte(tag))))
}

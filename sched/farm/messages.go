package farm

import (
	"cmp"
	"encoding/json"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/trace"
)

// The driver's own messages. Lower tags are the kinds of package protocol.
const (
	tagHello      comm.Tag = 100 + iota // A worker tells rank 0 about its host.
	tagAssignment                       // Rank 0 sends a rank its assignment.
	tagSizes                            // Rank 0 sends the sizes of the data.
	tagPiece                            // Rank 0 sends some of the data.
	tagHeartbeat                        // The sender is alive.
	tagFailure                          // A worker sends the text of an error.
	tagBadInput                         // A worker sends the text of an InputError.
	tagRecord                           // A worker sends its record at the end.
	tagExit                             // Rank 0 tells a worker to return, with an ending.
	tagInterrupt                        // A worker asks rank 0 to save and stop, and says why.
	tagQuit                             // A worker asks rank 0 and its neighbours to go on without it, and says why.
	tagPause                            // Rank 0 may be silent for a while.
	tagSilent                           // A sub-master names a worker that has fallen silent.
	tagBack                             // A sub-master names a worker that it has taken in.
	tagWatch                            // Rank 0 and a rank that is not its neighbour are to watch each other.
	tagUnshared                         // A worker tells rank 0 why it cannot share memory.
	tagFetch                            // A worker calls App.Serve.
	tagRelay                            // A rank calls for a piece of a relayed value.
	tagConvert                          // Rank 0 calls App.Convert.
	tagReply                            // A rank answers the oldest call that the receiver has made to it.
	tagRefusal                          // A rank answers it with the text of an error.
	tagBadRequest                       // A rank answers it with the text of an InputError.
	tagConfirm                          // A large reply has arrived.
	tagClock                            // A worker asks for the time on rank 0, or rank 0 tells it.
	tagStop                             // Rank 0 asks for a worker's record, as the job is interrupted.
)

// ending is how a job has ended.
type ending struct {
	Failed bool
	Lost   []failedRank
}

// finalReport is a worker's last message.
type finalReport struct {
	Record Worker
	Trace  []byte
}

func encode[T host.Info | assignment | []int | finalReport | ending | pieceRequest](value T) []byte {
	data, _ := json.Marshal(value) // These types hold nothing that can fail.
	return data
}

// dispatch hands a message to the role or to the state machines.
func (d *driver) dispatch(msg comm.Message) error {
	// A broadcast of data has no tag, so that it need not be copied.
	if w, isWorker := d.role.(*worker); isWorker && msg.Tag == comm.Broadcast && w.data.Pending() {
		msg.Tag = tagPiece
	} else if msg.Tag == comm.Broadcast {
		last := len(msg.Data) - 1
		msg.Tag, msg.Data = comm.Tag(msg.Data[last]), msg.Data[:last]
	}
	d.monitor.Heard(msg.From, d.now())
	if err := d.role.heard(msg.From); err != nil {
		return err
	}
	switch {
	case d.takeCall(msg):
		return nil
	case msg.Tag == tagClock:
		return d.takeClock(msg)
	case msg.Tag >= tagHello:
		return d.role.control(msg)
	case !d.started:
		d.early = append(d.early, msg)
		return nil
	}
	message, err := d.codec.Decode(protocol.Kind(msg.Tag), msg.Data)
	if err != nil {
		return err
	}
	switch message.Kind {
	case protocol.Join:
		d.monitor.Add(msg.From, d.now())
		d.role.joined(msg.From)
	case protocol.Leave:
		d.monitor.Remove(msg.From)
	}
	if p, wants := d.job.(Prefetcher); wants && d.busy && message.Kind == protocol.Assign && d.node.Pool() == nil {
		p.Prefetch(message.Spans)
	}
	d.tracer.label = trace.Label{Message: message.Kind, From: int32(msg.From)}
	since, round := d.now(), len(d.meter.roundCompute)
	d.meter.received(since, message.Kind == protocol.Request)
	err = d.node.Receive(since, msg.From, message)
	if message.Kind == protocol.Request && round == len(d.meter.roundCompute) {
		d.meter.handled(d.now() - since)
	}
	return err
}

func (d *driver) send(to int, tag comm.Tag, data []byte) {
	d.monitor.Told(to, d.now())
	d.fault = cmp.Or(d.fault, d.comm.Send(to, tag, data))
}

// broadcast appends the tag to data, as a broadcast has none of its own.
func (d *driver) broadcast(tag comm.Tag, data []byte) {
	d.fault = cmp.Or(d.fault, d.comm.Bcast(append(data, byte(tag))))
}

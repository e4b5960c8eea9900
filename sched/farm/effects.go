package farm

import (
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// effects carries out what the state machines decide.
type effects struct{ *driver }

func (e effects) Send(to int, m protocol.Message) {
	switch m.Kind {
	case protocol.Assign:
		e.meter.dealing = true
	case protocol.Leave:
		e.monitor.Remove(to)
	case protocol.Join:
		e.parent = to
		e.monitor.Add(to, e.now())
	}
	e.send(to, comm.Tag(m.Kind), e.codec.Encode(m))
}

func (e effects) Broadcast(m protocol.Message) { e.broadcast(comm.Tag(m.Kind), e.codec.Encode(m)) }

func (e effects) Work(items sched.Spans, itemized bool) {
	e.chunk, e.chunkDue, e.busy = chunk{items: items, itemized: itemized}, true, true
}

func (e effects) Prepare(items sched.Spans, itemized bool) bool {
	_, can := e.job.(Preparer)
	if can {
		e.Work(items, itemized)
		e.chunk.prepares = true
	}
	return can
}

func (e effects) Applied(result []byte) {
	seconds := e.meter.endRound(e.now())
	e.traceMoves()
	e.role.applied(result, seconds)
}

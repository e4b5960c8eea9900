package protocol

import (
	"slices"

	"github.com/gridboost/gridboost/sched"
)

// executor carries out a worker's chunks: on this rank's processor, or through further workers.
type executor interface {
	// advance ends a round, after which the worker no longer holds the released items.
	advance(verdict Message, released sched.Spans) error
	// release drops what was prepared for items that the worker no longer holds.
	release(items sched.Spans)
	// start is answered with worker.finish.
	start(items sched.Spans, kept bool)
}

// worker is the side of the protocol that answers to a master.
//
// It has one chunk at a time and answers each in turn. It acts on a message only while it is not busy,
// and only once it has reached the message's round. A round on kept items starts without a message.
type worker struct {
	*Endpoint
	parent   int
	executor executor

	epoch, round  int
	plan          Plan
	elected, busy bool
	held          sched.Spans
	inbox         Inbox
}

// Inbox holds a worker's messages until it can act on them.
type Inbox []Message

// Next removes the oldest message that is not of a later round than the given one. A chunk may have
// overtaken the verdict that starts its round. An Admit makes all before it void.
func (in *Inbox) Next(round int) (m Message, found bool) {
	if i := slices.IndexFunc(*in, func(m Message) bool { return m.Kind == Admit }); i > 0 {
		*in = slices.Delete(*in, 0, i)
	}
	i := slices.IndexFunc(*in, func(m Message) bool { return m.Round <= round })
	if i >= 0 {
		m = (*in)[i]
		*in = slices.Delete(*in, i, i+1)
	}
	return m, i >= 0
}

func (w *worker) begin(round int) {
	w.round, w.plan = round, w.state.Plan()
	if !w.plan.Done {
		w.Send(w.parent, Message{Kind: Ready, Epoch: w.epoch})
	}
}

func (w *worker) handle(m Message) error {
	w.inbox = append(w.inbox, m)
	return w.proceed()
}

func (w *worker) finish(result []byte, seconds []float64) error {
	if w.busy = false; w.elected {
		w.Send(w.rank, Message{Kind: Vote, Round: w.round, Result: result})
	} else {
		w.Send(w.parent, Message{Kind: Request, Round: w.round, Epoch: w.epoch, Result: result, Seconds: seconds})
	}
	return w.proceed()
}

func (w *worker) proceed() (err error) {
	for !w.busy && err == nil {
		switch m, found := w.inbox.Next(w.round); {
		case !found:
			return nil
		case m.Kind == Admit:
			err = w.rejoin(m)
		case m.Round < w.round:
		case m.Kind == Verdict:
			err = w.advance(m)
		case m.Epoch == w.epoch && !w.plan.Done:
			if w.busy = true; w.plan.Keep {
				w.held = append(w.held, m.Spans...)
			}
			w.executor.start(m.Spans, false)
		}
	}
	return err
}

func (w *worker) advance(verdict Message) error {
	var released sched.Spans
	w.held, released = w.held.Without(verdict.Spans)
	if err := w.executor.advance(verdict, released); err != nil {
		return err
	}
	previous := w.plan
	w.round, w.plan = w.round+1, w.state.Plan()
	continued := continues(previous, w.plan)
	w.elected = continued && w.router.elects()
	switch {
	case w.plan.Done:
	case !continued:
		w.drop()
	case len(w.held) > 0:
		w.busy = true
		w.executor.start(w.held, true)
	case w.elected:
		w.Send(w.rank, Message{Kind: Vote, Round: w.round})
	}
	return nil
}

func (w *worker) drop() {
	w.executor.release(w.held)
	w.held = nil
}

// rejoin starts a new epoch, with no items and with all results so far.
func (w *worker) rejoin(m Message) error {
	if m.Epoch <= w.epoch {
		return nil
	}
	w.drop()
	for ; w.round < len(m.Log); w.round++ {
		if err := w.Apply(m.Log[w.round]); err != nil {
			return err
		}
	}
	w.epoch = m.Epoch
	w.begin(w.round)
	return nil
}

// processor is the executor that works on this rank.
type processor struct {
	*Endpoint
	itemized bool
	// applies is false where a master on this rank applies the verdicts.
	applies bool
}

func (p *processor) advance(verdict Message, released sched.Spans) error {
	if p.release(released); p.applies {
		return p.Apply(verdict.Result)
	}
	return nil
}

func (p *processor) release(items sched.Spans) {
	if len(items) > 0 {
		p.state.Release(items)
	}
}

func (p *processor) start(items sched.Spans, _ bool) { p.effects.Work(items, p.itemized) }

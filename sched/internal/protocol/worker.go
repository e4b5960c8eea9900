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
	start(kind chunkKind, items sched.Spans)
	// restart begins a new epoch by applying the results that the worker has missed. It waits while occupied.
	restart(missed [][]byte) error
	occupied() bool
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
	// bound is the latest Bound of this round.
	bound []byte
}

// Inbox holds a worker's messages until it can act on them.
type Inbox []Message

// Next removes the oldest message that is not of a later round than the given one. A chunk may have
// overtaken the verdict that starts its round. An Admit makes all before it void.
func (in *Inbox) Next(round int) (m Message, found bool) {
	if i := slices.IndexFunc(*in, isAdmit); i > 0 {
		*in = slices.Delete(*in, 0, i)
	}
	i := slices.IndexFunc(*in, func(m Message) bool { return m.Round <= round })
	if i >= 0 {
		m = (*in)[i]
		*in = slices.Delete(*in, i, i+1)
	}
	return m, i >= 0
}

func isAdmit(m Message) bool { return m.Kind == Admit }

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

func (w *worker) finish(answer Message) error {
	answer.Kind, answer.Round, answer.Epoch = Request, w.round, w.epoch
	if w.busy = false; w.elected {
		w.Send(w.rank, Message{Kind: Vote, Round: w.round, Result: answer.Result})
	} else {
		w.Send(w.parent, answer)
	}
	return w.proceed()
}

func (w *worker) proceed() (err error) {
	for len(w.inbox) > 0 && !w.busy && err == nil {
		if w.executor.occupied() && slices.ContainsFunc(w.inbox, isAdmit) {
			return nil
		}
		switch m, found := w.inbox.Next(w.round); {
		case !found:
			return nil
		case m.Kind == Admit:
			err = w.rejoin(m)
		case m.Round < w.round:
		case m.Kind == Verdict:
			err = w.advance(m)
		case m.Epoch == w.epoch && !w.plan.Done:
			w.take(m)
		}
	}
	return err
}

// take starts on an Assign or a Collect.
func (w *worker) take(m Message) {
	if w.busy = true; w.plan.Keep {
		w.held = append(w.held, m.Spans...)
	}
	w.executor.start(chunkKind(m.Step), m.Spans)
}

func (w *worker) advance(verdict Message) error {
	var released sched.Spans
	w.held, released = w.held.Without(verdict.Spans)
	if err := w.executor.advance(verdict, released); err != nil {
		return err
	}
	previous := w.plan
	w.round, w.plan, w.bound = w.round+1, w.state.Plan(), nil
	continued := continues(previous, w.plan)
	w.elected = continued && w.router.elects()
	switch {
	case w.plan.Done:
	case !continued:
		w.drop()
	case len(w.held) > 0:
		w.busy = true
		w.executor.start(kept, w.held)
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
	if err := w.executor.restart(m.Log[min(w.round, len(m.Log)):]); err != nil {
		return err
	}
	w.epoch, w.bound = m.Epoch, nil
	w.begin(max(w.round, len(m.Log)))
	return nil
}

// climb leaves a sub-master that is lost for the master above it, which has never had this worker.
// The worker does nothing new until that master has admitted it.
func (w *worker) climb() {
	w.Send(w.parent, Message{Kind: Leave})
	w.parent = w.Ancestors[slices.Index(w.Ancestors, w.parent)+1]
	w.epoch, w.inbox = 0, nil
	w.SiteMaster = w.BelowSite && w.parent == 0 // Rank 0 would answer no offer.
	w.Send(w.parent, Message{Kind: Join, Workers: w.Workers, Work: w.Weight})
}

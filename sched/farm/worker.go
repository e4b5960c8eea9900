package farm

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/journal"
	"github.com/gridboost/gridboost/sched/internal/transfer"
)

// worker is the role of every rank but 0.
type worker struct {
	*driver
	header *header
	data   transfer.Receiver
}

// errFinished ends a worker's part in a job that has gone well.
var errFinished = errors.New("finished")

func never() bool { return false }

func (d *driver) runWorker() error {
	w := &worker{driver: d}
	d.role = w
	d.monitor.Add(0, d.now())
	err := w.run()
	if !w.isOver(err) {
		err = w.giveUp(err)
	}
	if errors.Is(err, ErrSilent) {
		d.abandon([]failedRank{{Rank: 0}})
	}
	if errors.Is(err, errFinished) {
		return nil
	}
	return err
}

func (w *worker) isOver(err error) bool {
	return errors.Is(err, errFinished) || errors.Is(err, ErrElsewhere) || errors.Is(err, ErrSilent) || w.fault != nil
}

// giveUp tells rank 0 why this rank cannot go on. Rank 0 prints the one message, and then ends the job.
func (w *worker) giveUp(cause error) error {
	w.node, w.started, w.finished = nil, false, make(chan func() error, 1)
	interrupted := errors.Is(cause, ErrInterrupted)
	switch {
	case interrupted && w.config.Survive:
		// If the whole job was interrupted, rank 0 is about to say so. If not, it can do without this rank.
		const graceSeconds = 1
		limit := w.now() + graceSeconds
		if err := w.untilUncancelled(func() bool { return w.now() > limit }); err != nil {
			return err
		}
		w.send(0, tagLeave, []byte(cause.Error()))
		w.abandon([]failedRank{{Rank: w.comm.Rank()}})
		return errFinished
	case interrupted:
		w.send(0, tagInterrupt, []byte(cause.Error()))
	case errors.As(cause, new(InputError)):
		w.send(0, tagBadInput, []byte(cause.Error()))
	default:
		w.send(0, tagFailure, []byte(cause.Error()))
	}
	if err := w.untilUncancelled(never); errors.Is(err, ErrElsewhere) || errors.Is(err, errFinished) {
		return err
	}
	return cause
}

func (w *worker) run() error {
	w.send(0, tagHello, encode(host.Probe()))
	if err := w.until(func() bool { return w.header != nil && !w.data.Pending() }); err != nil {
		return err
	}
	last := len(w.data.Parts) - 1
	log, err := journal.DecodeLog(w.data.Parts[last])
	if err != nil {
		return err
	}
	if err := w.open(w.header, w.data.Parts[:last], log); err != nil {
		return err
	}
	if err := w.rounds(); err != nil {
		return err
	}
	w.send(0, tagRecord, encode(w.record(w.header)))
	return w.untilUncancelled(never)
}

func (w *worker) control(msg comm.Message) error {
	switch msg.Tag {
	case tagHeader:
		if err := json.Unmarshal(msg.Data, &w.header); err != nil {
			return err
		}
		w.data.Expect(w.header.Sizes)
	case tagPiece:
		w.data.Add(msg.Data)
	case tagPause:
		const longestSpawn = 120
		w.monitor.Heard(0, w.now()+longestSpawn)
	case tagExit:
		var end ending
		if err := json.Unmarshal(msg.Data, &end); err != nil {
			return err
		}
		if w.abandon(end.Lost); end.Failed {
			return ErrElsewhere
		}
		return errFinished
	}
	return nil
}

func (w *worker) silent(int) error {
	return fmt.Errorf("rank %d: %w from rank 0 for %g s", w.comm.Rank(), ErrSilent, w.monitor.Timeout)
}

func (*worker) begin() error            { return nil }
func (*worker) tick()                   {}
func (*worker) heard(int) error         { return nil }
func (*worker) applied([]byte, float64) {}

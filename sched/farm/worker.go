package farm

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/internal/journal"
	"github.com/gridboost/gridboost/sched/internal/transfer"
)

// worker is the role of every rank but 0.
type worker struct {
	*driver
	// watched says that rank 0 wants heartbeats, though it is not this rank's master.
	assigned, watched bool
	data              transfer.Receiver
	// inputs wait for App.Convert.
	inputs [][]byte
	// lost has the workers of this rank that were given up.
	lost map[int]bool
	// last is the record as it was when the rank gave up.
	last Worker
}

// errFinished ends a worker's part in a job that has gone well.
var errFinished = errors.New("finished")

func never() bool { return false }

func (d *driver) runWorker() error {
	w := &worker{driver: d, lost: map[int]bool{}}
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
	w.last = w.recordSoFar()
	w.node, w.started, w.chunkDue, w.finished = nil, false, false, make(chan func() error, 1)
	interrupted := errors.Is(cause, ErrInterrupted)
	switch {
	case interrupted && w.config.Survive:
		// If the whole job was interrupted, rank 0 is about to say so. If not, it can do without this rank.
		const graceSeconds = 1
		limit := w.now() + graceSeconds
		if err := w.untilUncancelled(func() bool { return w.now() > limit }); err != nil {
			return err
		}
		for _, rank := range slices.Compact(append([]int{0}, w.monitor.Peers()...)) {
			w.send(rank, tagQuit, []byte(cause.Error()))
		}
		w.abandon([]failedRank{{Rank: w.comm.Rank()}})
		return errFinished
	case interrupted:
		w.send(0, tagInterrupt, []byte(cause.Error()))
	case errors.As(cause, new(InputError)):
		w.send(0, tagBadInput, []byte(cause.Error()))
	default:
		w.send(0, tagFailure, []byte(cause.Error()))
	}
	w.watchRankZero()
	if err := w.untilUncancelled(never); errors.Is(err, ErrElsewhere) || errors.Is(err, errFinished) {
		return err
	}
	return cause
}

func (w *worker) run() error {
	w.send(0, tagHello, encode(w.probeHost()))
	if err := w.convertUntil(func() bool { return w.assigned && w.data.Expected() && !w.data.Pending() }); err != nil {
		return err
	}
	w.setup.joined = min(w.setup.joined, w.setup.read) // A broadcast may overtake the assignment.
	if w.parent != 0 && !w.watched {
		w.monitor.Remove(0)
	}
	last := len(w.data.Parts) - 1
	log, err := journal.DecodeLog(w.data.Parts[last])
	if err != nil {
		return err
	}
	if err := w.open(w.data.Parts[:last], log); err != nil {
		return err
	}
	if err := w.rounds(); err != nil {
		return err
	}
	part := w.endTrace()
	report := finalReport{Record: w.record()}
	if report.Trace, err = w.encodeTrace(part); err != nil {
		return err
	}
	w.send(0, tagRecord, encode(report))
	return w.untilUncancelled(never)
}

func (w *worker) control(msg comm.Message) error {
	switch msg.Tag {
	case tagAssignment:
		if err := json.Unmarshal(msg.Data, &w.assignment); err != nil {
			return err
		}
		w.assigned, w.parent = true, w.assignment.Position.Ancestors[0]
		w.setup.joined = w.now()
		w.joinHost()
		w.startTrace()
		w.monitor.Add(w.parent, w.now())
		for _, child := range w.assignment.Position.Children {
			w.monitor.Add(child.Rank, w.now())
		}
	case tagConvert:
		w.inputs = append(w.inputs, msg.Data)
	case tagSizes:
		var sizes []int
		if err := json.Unmarshal(msg.Data, &sizes); err != nil {
			return err
		}
		w.setup.read = w.now()
		w.data.Expect(sizes)
	case tagWatch:
		w.watched = true
		w.monitor.Add(0, w.now())
	case tagQuit:
		w.monitor.Remove(msg.From)
		return w.giveUpNeighbour(msg.From)
	case tagPiece:
		w.data.Add(msg.Data)
	case tagPause:
		const longestSpawn = 120
		w.monitor.Heard(0, w.now()+longestSpawn)
	case tagStop:
		w.send(0, tagRecord, encode(finalReport{Record: w.recordSoFar()}))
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

func (*worker) begin()                  {}
func (*worker) tick()                   {}
func (*worker) applied([]byte, float64) {}

package farm

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/comm"
)

// Once the data is sent, a rank exchanges heartbeats only with its master and its own workers. A master tells
// rank 0 of a worker that has fallen silent or come back, and rank 0 tells the user.

// giveUpNeighbour carries on without a worker of this rank, or without its sub-master.
func (d *driver) giveUpNeighbour(rank int) error {
	if !d.started {
		d.lostEarly[rank] = true
		return nil
	}
	if d.node.Done() {
		return nil
	}
	return d.node.Lose(d.now(), rank)
}

// takeBack readmits a worker of this rank that was given up too soon.
func (d *driver) takeBack(rank int, weight float64) error {
	if delete(d.lostEarly, rank); !d.started || d.node.Pool() == nil {
		return nil
	}
	return d.node.Admit(d.now(), rank, weight)
}

func (w *worker) silent(rank int) error {
	switch {
	case rank == 0:
		return fmt.Errorf("rank %d: %w from rank 0 for %g s", w.comm.Rank(), ErrSilent, w.monitor.Timeout)
	case rank != w.parent:
		w.lost[rank] = true
		w.report(tagSilent, rank)
	case !w.config.Survive || w.started && w.node.Done():
		w.watchRankZero()
	}
	if !w.config.Survive {
		return nil
	}
	return w.giveUpNeighbour(rank)
}

// watchRankZero is for a rank that only waits for rank 0 to end the job, and has no master to vouch for it.
func (w *worker) watchRankZero() {
	if !w.monitor.Watches(0) {
		w.monitor.Add(0, w.now())
		w.send(0, tagWatch, nil)
	}
}

func (w *worker) heard(rank int) error {
	if !w.lost[rank] {
		return nil
	}
	delete(w.lost, rank)
	w.report(tagBack, rank)
	return w.takeBack(rank, 1)
}

func (w *worker) joined(rank int) { w.report(tagBack, rank) }

func (w *worker) report(tag comm.Tag, rank int) {
	w.send(0, tag, binary.AppendUvarint(nil, uint64(rank)))
}

// reported takes a sub-master's news of one of its workers.
func (m *master) reported(msg comm.Message) error {
	number, size := binary.Uvarint(msg.Data)
	switch rank := int(number); {
	case size <= 0 || number >= uint64(len(m.hosts)):
		return errors.New("a message names no rank; do all ranks run the same build?")
	case msg.Tag == tagBack:
		return m.heard(rank)
	case !m.lost[rank] && !m.monitor.Watches(rank):
		return m.silent(rank)
	}
	return nil
}

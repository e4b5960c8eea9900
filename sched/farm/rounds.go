package farm

import (
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/taskqueue"
)

// open makes this rank's copy of the job, brings it up to the log, and makes its state machines.
func (d *driver) open(h *header, data, log [][]byte) error {
	rank := d.comm.Rank()
	place := h.Places[rank]
	layout, err := protocol.NewLayout(d.config.protocol(), h.ranks())
	if err != nil {
		return err
	}
	err = d.await(func() (err error) {
		d.job, err = d.app.Open(data, place)
		// A job that is now to end sooner leaves the rest of the log unused.
		for i := 0; err == nil && i < len(log) && !d.job.Plan().Done; i++ {
			d.replayed, err = log[:i+1], d.job.Apply(log[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	d.meter = meter{began: d.now(), roundBegan: d.now(), cpu: host.CPUTime()}
	if d.queueJob, _ = d.job.(queueJob); d.queueJob != nil {
		d.node = taskqueue.NewNode(layout, rank, heartbeatQueue{d.queueJob, d}, effects{d})
	} else {
		d.node = protocol.NewNode(layout, rank, heartbeatJob{d.job, d}, effects{d})
	}
	return nil
}

// rounds runs the job to its end.
func (d *driver) rounds() error {
	if err := d.node.Start(d.now(), d.replayed); err != nil {
		return err
	}
	d.started = true
	if err := d.role.begin(); err != nil {
		return err
	}
	for _, m := range d.early {
		if err := d.dispatch(m); err != nil {
			return err
		}
	}
	d.early = nil
	return d.until(d.node.Done)
}

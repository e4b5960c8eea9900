package farm

import (
	"maps"
	"slices"

	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/taskqueue"
)

// open makes this rank's copy of the job, brings it up to the log, and makes its state machines.
func (d *driver) open(data, log [][]byte) error {
	place, position, shares := d.place(), d.assignment.Position, d.sharesMemory()
	position.Config = d.config.protocol()
	err := d.await(func() (err error) {
		if shares {
			if data, err = d.shareData(data); err != nil {
				return err
			}
		}
		d.setup.sent = d.now()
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
	d.reportTrouble()
	began := d.now()
	d.meter = meter{began: began, roundBegan: began, cpu: d.cpuSeconds()}
	if d.tracer.timeline != nil {
		d.tracer.timeline.Begin(began)
	}
	if d.queueJob, _ = d.job.(queueJob); d.queueJob != nil {
		d.node = taskqueue.NewNode(position, heartbeatQueue{d.queueJob, d}, effects{d})
	} else {
		d.node = protocol.NewNode(position, heartbeatJob{d.job, d}, effects{d})
		sharer, can := d.job.(BoundSharer)
		d.exchange.on = can && sharer.ShareBounds(d.share)
	}
	return nil
}

// rounds runs the job to its end.
func (d *driver) rounds() error {
	if err := d.node.Start(d.now(), d.replayed); err != nil {
		return err
	}
	d.started = true
	for _, rank := range slices.Sorted(maps.Keys(d.lostEarly)) {
		if err := d.giveUpNeighbour(rank); err != nil {
			return err
		}
	}
	d.role.begin()
	for _, m := range d.early {
		if err := d.dispatch(m); err != nil {
			return err
		}
	}
	d.early = nil
	return d.until(d.node.Done)
}

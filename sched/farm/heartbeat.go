package farm

import (
	"time"

	"github.com/gridboost/gridboost/internal/sys/panics"
)

// needsHeartbeats is false in rounds on kept items, which are too short to spare the change of threads.
func (d *driver) needsHeartbeats() bool {
	return d.comm.Size() > 1 && d.virtual == nil && !d.job.Plan().Keep
}

// withHeartbeats runs a part of the job that the state machines wait for. It takes no messages
// meanwhile, but sends heartbeats, so that a long step is not taken for a stall.
func (d *driver) withHeartbeats(step func() error) error {
	ended := make(chan error, 1)
	go func() { ended <- panics.Catch(step) }()
	beats := time.NewTicker(duration(d.monitor.Timeout / 8))
	defer beats.Stop()
	for {
		select {
		case err := <-ended:
			return err
		case <-beats.C:
			for _, rank := range d.monitor.Peers() {
				d.send(rank, tagHeartbeat, nil)
			}
		}
	}
}

// heartbeatJob is a Job whose Apply may take long.
type heartbeatJob struct {
	Job
	driver *driver
}

func (j heartbeatJob) Apply(result []byte) error {
	d := j.driver
	if d.needsHeartbeats() {
		return d.withHeartbeats(func() error { return j.Job.Apply(result) })
	}
	since := d.now()
	err := panics.Catch(func() error { return j.Job.Apply(result) })
	d.meter.applySeconds = d.now() - since
	return err
}

// heartbeatQueue is a queue of tasks whose Accept may take long.
type heartbeatQueue struct {
	queueJob
	driver *driver
}

func (q heartbeatQueue) Accept(rank int, result []byte, seconds float64) error {
	if !q.driver.needsHeartbeats() {
		return q.queueJob.Accept(rank, result, seconds)
	}
	return q.driver.withHeartbeats(func() error { return q.queueJob.Accept(rank, result, seconds) })
}

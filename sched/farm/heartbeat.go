package farm

import (
	"time"

	"github.com/gridboost/gridboost/internal/sys/panics"
)

// withHeartbeats runs a part of the job that the state machines wait for. It takes no messages
// meanwhile, but sends heartbeats, so that a long step is not taken for a stall.
func (d *driver) withHeartbeats(step func() error) error {
	// Rounds on kept items are too short to spare the change of threads.
	if d.comm.Size() == 1 || d.job.Plan().Keep {
		return panics.Catch(step)
	}
	ended := make(chan error, 1)
	go func() { ended <- panics.Catch(step) }()
	beats := time.NewTicker(time.Duration(d.monitor.Timeout / 8 * float64(time.Second)))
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
	return j.driver.withHeartbeats(func() error { return j.Job.Apply(result) })
}

// heartbeatQueue is a queue of tasks whose Accept may take long.
type heartbeatQueue struct {
	queueJob
	driver *driver
}

func (q heartbeatQueue) Accept(rank int, result []byte, seconds float64) error {
	return q.driver.withHeartbeats(func() error { return q.queueJob.Accept(rank, result, seconds) })
}

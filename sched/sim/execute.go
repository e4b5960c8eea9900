package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/slowdown"
	"github.com/gridboost/gridboost/sched/internal/virtual"
)

// MaxVirtualWorkers is the size of the largest platform that Execute takes.
const MaxVirtualWorkers = 16_384

// Execute runs a real job on the platform, in this process and in virtual time. It calls job for the master
// and for each worker, one at a time, and job must pass its Comm to farm.Run. Each rank is charged the processor
// time that its code takes, and its messages arrive as the platform says. The Record is marked as Simulated.
//
// It returns the master's error, or else the first that a worker has of its own.
func Execute(p Platform, job func(c comm.Comm) error) error {
	if err := p.check(); err != nil {
		return farm.InputError{Err: err}
	}
	if p.Workers() > MaxVirtualWorkers {
		err := fmt.Errorf("%d virtual workers are more than the limit of %d", p.Workers(), MaxVirtualWorkers)
		return farm.InputError{Err: err}
	}
	cluster := virtual.Cluster{Latency: p.latency, LeastLatency: p.Latency, Message: p.Message, Bandwidth: p.Bandwidth}
	for _, l := range p.Links {
		cluster.LeastLatency = min(cluster.LeastLatency, l.Latency)
	}
	random := newKeyedRandom(0)
	for rank, g := range p.ranks() {
		factor := func(round int) float64 {
			return slowdown.Factor(p.Slow, rank, round) * random.factor(p.Noise, streamWorkers, rank, round)
		}
		cluster.Machines = append(cluster.Machines, virtual.Machine{Site: g.Site, Speed: g.Speed, Slowdown: factor})
	}
	errs := virtual.Run(cluster, func(r *virtual.Rank) error { return job(r) })
	return cmp.Or(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, farm.ErrElsewhere) })...)
}

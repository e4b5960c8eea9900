package farm

import (
	"time"

	"github.com/gridboost/gridboost/comm"
)

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// A nap lasts 50 µs or more, and a round has three or more in a row. So ranks that have cores to themselves
// only spin in rounds up to spinRound. If just the threads outnumber the cores, the limit is a tenth of that.
const spinRound = 20e-3

// wait paces the polling. Each wake-up costs processor time, and each nap delays the round by
// half its length, so naps are a small share of a round, and long while nothing is expected.
func (d *driver) wait() comm.Wait {
	const shortest, longest, idle = 50e-6, 2e-3, 10e-3
	deadline, round, a := d.monitor.Due(), d.meter.usual(), d.assignment
	var spin, nap float64
	if !d.started {
		// The first chunks are near once the job is open.
		return comm.Wait{Deadline: d.start.Add(duration(deadline)), Nap: duration(longest)}
	}
	leads := d.node.Pool() != nil
	switch expected := d.meter.roundBegan + 0.8*round; {
	case d.busy && !d.exchange.inline && !leads && !d.exchange.expects:
		nap = idle
	case leads && (d.meter.dealing || round == 0 || d.queueJob != nil):
		if nap = 1e-3; round > 0 {
			nap = max(shortest, min(round/200, nap))
		}
	case leads && d.now() < expected && !d.exchange.on:
		deadline, nap = min(deadline, expected), idle
	case round == 0:
		spin, nap = 1e-3, 500e-6
	default:
		nap = max(shortest, min(round/60, longest))
		if !d.busy && d.meter.inRound > 0 {
			spin = min(round/10, longest)
		}
	}
	switch {
	case a.Dedicated && !d.busy && d.exchange.on && len(d.meter.roundCompute) < 2:
		// Round 1 prepares the items, and does not tell how short the others will be.
		spin = spinRound
	case a.Dedicated && !d.busy && round < spinRound, !a.RanksShareCores && round > 0 && round < spinRound/10:
		spin = max(spin, min(4*round, spinRound), longest)
	}
	return comm.Wait{Deadline: d.start.Add(duration(deadline)), Spin: duration(spin), Nap: duration(nap)}
}

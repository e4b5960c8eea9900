package farm

import (
	"time"

	"github.com/gridboost/gridboost/comm"
)

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// A nap lasts 50 µs or more, and a round has three or more in a row. So ranks that have cores to themselves
// never nap in rounds up to spinRound. If only the threads outnumber the cores, the limit is a tenth of that.
const spinRound = 20e-3

const shortestNap, longestNap, idleNap = 50e-6, 2e-3, 10e-3

// callNap is for a rank that is making or serving calls, or has just done so.
const callNap = 100e-6

// wait paces the polling.
func (d *driver) wait() comm.Wait {
	deadline, spin, nap := d.monitor.Due(), 0.0, longestNap
	if d.started {
		spin, nap = d.spin(), d.nap()
		// A master hears nothing for most of a round on kept items.
		expected := d.meter.roundBegan + 0.8*d.meter.usualSilence()
		if d.node.Pool() != nil && !d.deals() && d.now() < expected {
			deadline, nap = min(deadline, expected), idleNap
		}
	}
	if d.calls.calling() || d.now() < d.calls.lastAt+idleNap {
		nap = min(nap, callNap)
	}
	return comm.Wait{Deadline: d.start.Add(duration(deadline)), Spin: duration(spin), Nap: duration(nap)}
}

func (d *driver) deals() bool { return d.meter.dealing || d.meter.usual() == 0 || d.queueJob != nil }

// spin is how long the rank polls before its first nap.
func (d *driver) spin() float64 {
	round, a := d.meter.usual(), d.assignment
	switch free := a.Dedicated && !d.busy; {
	case free && d.exchange.on && len(d.meter.roundCompute) < 2:
		return spinRound // Round 1 prepares the items, and does not tell how short the others will be.
	case round > 0 && (free && round < spinRound || !a.RanksShareCores && round < spinRound/10):
		return max(min(4*round, spinRound), longestNap)
	case d.busy || d.node.Pool() != nil:
		return 0
	case round == 0:
		return 1e-3
	case d.meter.inRound > 0:
		return min(round/10, longestNap)
	}
	return 0
}

// nap is a small share of a round, and long while nothing is expected. Each wake-up costs processor time,
// and each nap delays the round by half its length.
func (d *driver) nap() float64 {
	round, leads := d.meter.usual(), d.node.Pool() != nil
	share := func(naps, longest float64) float64 { return max(shortestNap, min(round/naps, longest)) }
	switch {
	case d.busy && !d.exchange.inline && !leads && !d.exchange.expects:
		return idleNap
	case round == 0 && leads && d.exchange.on:
		// Workers have their next chunk in hand, and this round may be long.
		return max(1e-3, min((d.now()-d.meter.roundBegan)/200, idleNap/2))
	case round == 0 && leads:
		return 1e-3
	case round == 0:
		return 500e-6
	case leads && d.deals():
		return share(200, 1e-3)
	case !d.busy && !d.assignment.Oversubscribed && (!leads || d.meter.answered):
		// A worker has finished, so these wake-ups take the processor from nobody.
		return share(200, longestNap)
	}
	return share(60, longestNap)
}

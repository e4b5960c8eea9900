package farm

import (
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// meter measures one rank's rounds.
type meter struct {
	began, roundBegan float64
	// cpu is the process's processor time when the rounds began.
	cpu                    time.Duration
	comm, compute, inRound float64
	roundCompute           []float32
	// recent has the lengths of the latest rounds.
	recent [4]float64
	// requests has the times for the latest requests that did not end a round.
	requests []float64
	// dealing says that this rank has dealt chunks in this round.
	dealing bool
}

func (m *meter) computed(seconds float64) {
	m.compute += seconds
	m.inRound += seconds
}

func (m *meter) handled(seconds float64) {
	const kept = 63
	m.requests = append(m.requests[max(0, len(m.requests)-kept+1):], seconds)
}

// messageCost is a median, as a rank that shares its core may lose it during any request.
func (m *meter) messageCost() float64 {
	if len(m.requests) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(m.requests))[len(m.requests)/2]
}

func (m *meter) endRound(now float64) (seconds float64) {
	seconds = now - m.roundBegan
	m.recent[len(m.roundCompute)%len(m.recent)] = seconds
	m.roundCompute = append(m.roundCompute, float32(m.inRound))
	m.roundBegan, m.inRound, m.dealing = now, 0, false
	return seconds
}

// usual is the shortest of the latest rounds, or zero before the first.
func (m *meter) usual() float64 {
	return slices.Min(m.recent[:max(1, min(len(m.roundCompute), len(m.recent)))])
}

// wait paces the polling. Each wake-up costs processor time, and each nap delays the round by
// half its length, so naps are a small share of a round, and long while nothing is expected.
func (d *driver) wait() comm.Wait {
	const shortest, longest, idle = 50e-6, 2e-3, 10e-3
	duration := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	deadline, round := d.monitor.Due(), d.meter.usual()
	var spin, nap float64
	switch expected := d.meter.roundBegan + 0.8*round; {
	case d.node == nil:
		nap = longest
	case d.node.Pool() != nil && (d.meter.dealing || round == 0 || d.queueJob != nil):
		nap = 1e-3
		if round > 0 {
			nap = max(shortest, min(round/200, nap))
		}
	case d.node.Pool() != nil && d.now() < expected:
		deadline, nap = min(deadline, expected), idle
	case d.busy && d.node.Pool() == nil:
		nap = idle
	case round == 0:
		spin, nap = 1e-3, 500e-6
	default:
		nap = max(shortest, min(round/60, longest))
		if !d.busy && d.meter.inRound > 0 {
			spin = min(round/10, longest)
		}
	}
	return comm.Wait{Deadline: d.start.Add(duration(deadline)), Spin: duration(spin), Nap: duration(nap)}
}

// record is this rank's part so far.
func (d *driver) record(h *header) Worker {
	m, rank := &d.meter, d.comm.Rank()
	w := Worker{
		Rank: rank, Host: h.Places[rank].Host, Site: h.Sites[rank], Threads: h.Places[rank].Threads,
		Processors: h.Processors[h.Places[rank].Host], Items: d.node.Held(),
		Compute: m.compute, Comm: m.comm, Wait: max(0, d.now()-m.began-m.compute-m.comm),
		RoundCompute: append(make([]float32, len(d.replayed)), m.roundCompute...),
		CPU:          (host.CPUTime() - m.cpu).Seconds(), PeakMemory: host.PeakResident(),
	}
	if counter, counts := d.job.(Counter); counts {
		w.Counts = counter.Counts()
	}
	return w
}

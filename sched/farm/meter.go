package farm

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/host"
)

// setupTimes has the moments at which the parts of a rank's set-up ended, but for the last, which is meter.began.
// A worker has joined when it has its assignment, and the data has been read when the first of it arrives.
type setupTimes struct{ joined, read, sent float64 }

func (d *driver) setupParts() SetupParts {
	t := d.setup
	return SetupParts{
		Joining: t.joined, Reading: t.read - t.joined, Sending: t.sent - t.read, Preparing: d.meter.began - t.sent,
	}
}

// meter measures one rank's rounds.
type meter struct {
	began, roundBegan float64
	// cpu is the rank's processor time when the rounds began.
	cpu                    float64
	comm, compute, inRound float64
	roundCompute           []float32
	// recent has the lengths of the latest rounds, and silences how long each went before its first message.
	recent, silences [4]float64
	silence          float64
	// requests has the times for the latest requests that did not end a round.
	requests []float64
	// perItem is the latest time for an item in Work and in Prepare.
	perItem [2]float64
	// applySeconds is the time of the Apply that began this round, until a chunk has reported it.
	applySeconds float64
	// In this round the rank may have dealt chunks, and a worker may have answered it.
	dealing, answered bool
}

func (m *meter) computed(seconds float64) {
	m.compute += seconds
	m.inRound += seconds
}

const keptRequests = 63

func (m *meter) handled(seconds float64) {
	m.requests = append(slices.Delete(m.requests, 0, max(0, len(m.requests)-keptRequests+1)), seconds)
}

// messageCost is a median, as a rank that shares its core may lose it during any request.
func (m *meter) messageCost() float64 {
	if len(m.requests) == 0 {
		return 0
	}
	var buffer [keptRequests]float64
	sorted := append(buffer[:0], m.requests...)
	slices.Sort(sorted)
	return sorted[len(sorted)/2]
}

func (m *meter) endRound(now float64) (seconds float64) {
	seconds = now - m.roundBegan
	latest := len(m.roundCompute) % len(m.recent)
	m.recent[latest], m.silences[latest] = seconds, cmp.Or(m.silence, seconds)
	m.roundCompute = append(m.roundCompute, float32(m.inRound))
	m.roundBegan, m.inRound, m.silence, m.dealing, m.answered = now, 0, 0, false, false
	return seconds
}

// usual is the shortest of the latest rounds, or zero before the first.
func (m *meter) usual() float64 { return m.least(&m.recent) }

func (m *meter) usualSilence() float64 { return m.least(&m.silences) }

func (m *meter) least(latest *[4]float64) float64 {
	return slices.Min(latest[:max(1, min(len(m.roundCompute), len(latest)))])
}

// received takes note of a message for the state machines.
func (m *meter) received(now float64, isAnswer bool) {
	m.silence, m.answered = cmp.Or(m.silence, now-m.roundBegan), m.answered || isAnswer
}

// record is this rank's part so far.
func (d *driver) record() Worker {
	w := d.usage()
	if counter, counts := d.job.(Counter); counts {
		w.Counts = counter.Counts()
	}
	return w
}

// usage is the part of the record that does not call the job, which may be busy.
func (d *driver) usage() Worker {
	m, a, setup := &d.meter, d.assignment, d.setupParts()
	w := Worker{
		Rank: a.Place.Rank, Host: a.Place.Host, Site: a.Site, Threads: a.Place.Threads, Processors: a.Processors,
		Compute: m.compute, Comm: m.comm, CPU: d.cpuSeconds() - m.cpu,
		Sending: setup.Sending, Preparing: setup.Preparing,
		RoundCompute: append(make([]float32, len(d.replayed)), m.roundCompute...), Items: d.node.Held(),
	}
	if d.virtual != nil {
		w.Comm = max(0, w.CPU-w.Compute)
	}
	w.Wait = max(0, d.now()-m.began-w.Compute-w.Comm)
	if d.virtual == nil {
		w.PeakMemory, w.Processor, w.CPUs = host.PeakResident(), host.Processor(), host.CPUList(d.cpus)
	}
	return w
}

func (d *driver) cpuSeconds() float64 {
	if d.virtual != nil {
		return d.virtual.Busy()
	}
	return host.CPUTime().Seconds()
}

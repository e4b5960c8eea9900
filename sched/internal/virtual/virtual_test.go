package virtual

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// The network's times are in thousands of seconds, so that the processor time of a test does not show.
func cluster(speeds ...float64) Cluster {
	c := Cluster{Latency: func(_, _ string) float64 { return 5000 }, LeastLatency: 5000, Message: 1000, Bandwidth: 1e-3}
	for _, speed := range speeds {
		c.Machines = append(c.Machines, Machine{Speed: speed})
	}
	return c
}

var spinning = comm.Wait{Spin: 1e6 * time.Second}

func run(t *testing.T, c Cluster, job func(r *Rank) error) {
	t.Helper()
	if err := errors.Join(Run(c, job)...); err != nil {
		t.Fatal(err)
	}
}

func expectClock(t *testing.T, r *Rank, want float64) {
	t.Helper()
	if now := r.Now(); math.Abs(now-want) > 100 {
		t.Errorf("the clock of rank %d is at %.0f, want %.0f", r.Rank(), now, want)
	}
}

func TestMessagesArriveInVirtualOrder(t *testing.T) {
	run(t, cluster(1, 1, 1), func(r *Rank) error {
		if r.Rank() > 0 {
			r.Charge([]float64{1: 50_000, 2: 20_000}[r.Rank()]) // Rank 1 runs first, and is the later one.
			return r.Send(0, 0, make([]byte, 3))
		}
		for _, from := range []int{2, 1} {
			m, err := r.Recv(comm.AnyRank, comm.AnyTag, spinning)
			if err != nil || m.From != from {
				t.Errorf("got a message from rank %d, want %d: %v", m.From, from, err)
			}
			// To the sender's work come its message, three bytes, the latency and the receiver's message.
			expectClock(t, r, []float64{1: 50_000, 2: 20_000}[from]+1000+3000+5000+1000)
		}
		return nil
	})
}

func TestDeadlinesAndNapsDelayAMessage(t *testing.T) {
	run(t, cluster(1, 1), func(r *Rank) error {
		if r.Rank() == 1 {
			return r.Send(0, 0, nil) // It arrives at 6,000.
		}
		early := comm.Wait{Deadline: Epoch.Add(2000 * time.Second)}
		if _, err := r.Recv(1, 0, early); !errors.Is(err, comm.ErrDeadline) {
			t.Errorf("got %v before the message was due", err)
		}
		expectClock(t, r, 3000)
		_, err := r.Recv(1, 0, comm.Wait{Nap: 10_000 * time.Second})
		expectClock(t, r, 3000+10_000+1000)
		return err
	})
}

func TestABroadcastGoesDownABinomialTree(t *testing.T) {
	run(t, cluster(1, 1, 1, 1), func(r *Rank) error {
		if r.Rank() == 0 {
			return r.Bcast(nil)
		}
		_, err := r.Recv(0, comm.Broadcast, spinning)
		expectClock(t, r, []float64{1: 8000, 2: 7000, 3: 14_000}[r.Rank()])
		return err
	})
}

func TestRanksThatAllWaitEndWithAnError(t *testing.T) {
	for rank, err := range Run(cluster(1, 1), func(r *Rank) error {
		_, err := r.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{})
		return err
	}) {
		if err == nil {
			t.Errorf("rank %d got a message from nobody", rank)
		}
	}
}

func TestRanksAreChargedTheirProcessorTime(t *testing.T) {
	const work = 20 * time.Millisecond
	builds, charged := 0, make([]float64, 2)
	run(t, cluster(1, 4), func(r *Rank) error {
		since := r.Now()
		Shared(r, "table", 1, func() bool {
			builds++
			for start := host.ThreadTime(); host.ThreadTime() < start+work; {
			}
			return true
		})
		charged[r.Rank()] = r.Now() - since
		return nil
	})
	// Only lower bounds are asserted, as a busy machine may add to any time.
	if builds != 1 || charged[0] < 0.9*work.Seconds() || charged[1] < 0.9*work.Seconds()/4 {
		t.Errorf("%d builds, charged %v", builds, charged)
	}
}

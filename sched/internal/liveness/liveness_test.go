package liveness

import (
	"slices"
	"testing"
)

// With this timeout a check is due every 0.5 s, a heartbeat after 2 s, and a gap of over 4 s is a suspension.
const timeout = 8

func watching(ranks ...int) *Monitor {
	m := New(timeout)
	for _, rank := range ranks {
		m.Add(rank, 0)
	}
	return m
}

func check(t *testing.T, m *Monitor, now float64, wantHeartbeats, wantSilent []int) {
	t.Helper()
	heartbeats, silent := m.Check(now)
	if !slices.Equal(heartbeats, wantHeartbeats) || !slices.Equal(silent, wantSilent) {
		t.Errorf("at %v s: heartbeats to %v and silent %v, want %v and %v",
			now, heartbeats, silent, wantHeartbeats, wantSilent)
	}
}

func TestAnyMessageStandsInForAHeartbeat(t *testing.T) {
	m := watching(3, 1, 2)
	check(t, m, 2, nil, nil)
	m.Told(2, 2)
	check(t, m, 2.25, nil, nil) // No check is due yet.
	check(t, m, 2.5, []int{1, 3}, nil)
	check(t, m, 4.5, []int{1, 2, 3}, nil)
}

func TestASilentPeerIsReportedOnceAndStillGetsHeartbeats(t *testing.T) {
	m, both := watching(1, 2), []int{1, 2}
	check(t, m, 4, both, nil)
	check(t, m, 8, both, nil)
	m.Heard(2, 8)
	check(t, m, 9, []int{2}, []int{1})
	check(t, m, 10, both, nil)

	// A peer that has been heard again can time out again.
	m.Heard(1, 10)
	check(t, m, 14, both, nil)
	check(t, m, 17, []int{1}, []int{2})
	check(t, m, 19, []int{2}, []int{1})
}

func TestTimeoutsRestartAfterASuspension(t *testing.T) {
	m := watching(1)
	for _, now := range []float64{100, 104, 108} {
		check(t, m, now, []int{1}, nil)
	}
	check(t, m, 109, nil, []int{1})
}

func TestOnlyWatchedRanksAreReported(t *testing.T) {
	m := watching(1, 2)
	m.Remove(1)
	m.Heard(1, 1)
	m.Told(7, 1)
	check(t, m, 3, []int{2}, nil)
}

func TestChecksAreDueSixteenTimesATimeoutOrTwiceASecond(t *testing.T) {
	for seconds, want := range map[float64]float64{1: 0.0625, 30: 0.5} {
		if got := New(seconds).Due(); got != want {
			t.Errorf("with a timeout of %v s the first check is due at %v s, want %v s", seconds, got, want)
		}
	}
}

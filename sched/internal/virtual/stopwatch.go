package virtual

import (
	"time"

	"github.com/gridboost/gridboost/internal/sys/host"
)

// stopwatch measures the thread's processor time. That clock takes a system call, which would be charged
// to the rank and disturb its cache. So short laps go by the wall clock, and only a long one
// is corrected for the time in which the thread did not run.
type stopwatch struct {
	began time.Time
	// The two clocks were last compared at wall and cpu.
	wall time.Time
	cpu  time.Duration
}

const longLap = 30 * time.Microsecond

func (s *stopwatch) restart() {
	if time.Since(s.wall) > longLap {
		s.compare()
	}
	s.began = time.Now()
}

// compare returns the time for which the thread has not run since the clocks were last compared.
func (s *stopwatch) compare() (absent time.Duration) {
	wall, cpu := time.Now(), host.ThreadTime()
	if cpu > 0 {
		absent = wall.Sub(s.wall) - (cpu - s.cpu)
	}
	s.wall, s.cpu = wall, cpu
	return absent
}

// lap returns the seconds since the last lap or restart.
func (s *stopwatch) lap() float64 {
	passed := time.Since(s.began)
	if passed <= longLap {
		s.began = s.began.Add(passed)
		return passed.Seconds()
	}
	passed -= max(0, min(s.compare(), passed))
	s.began = time.Now()
	return passed.Seconds()
}

package supervise

import (
	"os"
	"syscall"
	"time"
)

// Time is counted in ticks, not read from the clock, so that a suspended job does not seem to hang.
const (
	ticksPerSecond = 5
	graceTicks     = 5 * ticksPerSecond
)

// monitor decides which signals the launcher gets. Its invariants are:
//   - A request to stop is never dropped. It is passed on as SIGUSR1, the one signal after which every launcher
//     leaves time to save, and is repeated every graceTicks for as long as the job is Running.
//   - SIGUSR1 is not sent while the job is Starting, when it could be lost or kill a rank.
//   - SIGTERM is sent at most once, and SIGKILL follows it after graceTicks.
type monitor struct {
	patience        int // the ticks that rank 0 may be silent; with 0, a job that hangs is left to the scheduler
	stop, cancelled bool
	interrupts      int
	heartbeat       time.Time
	started         bool // Rank 0 has written the status file.

	silent, stopping, finished, terminating int // the ticks spent in each condition
}

// receive takes a signal. SIGUSR1 and SIGUSR2 ask the job to save; the others also forbid it to run again.
func (m *monitor) receive(s os.Signal) {
	m.stop = true
	m.cancelled = m.cancelled || s != syscall.SIGUSR1 && s != syscall.SIGUSR2
	if s == syscall.SIGINT {
		m.interrupts++
	}
}

// tick takes what the status file shows, and returns the signal for the launcher, or 0.
func (m *monitor) tick(state string, heartbeat time.Time) syscall.Signal {
	if !heartbeat.Equal(m.heartbeat) {
		m.heartbeat, m.started, m.silent = heartbeat, true, 0
	} else if m.started {
		m.silent++
	}
	if state != Starting && state != Running {
		m.finished++ // In recovery mode, mpirun waits for ever for a stopped rank.
	}
	hangs := m.patience > 0 && (m.silent > m.patience || m.finished > graceTicks)
	switch {
	case m.terminating > 0 || hangs || m.interrupts > 1 || m.cancelled && state == Starting:
		if m.terminating++; m.terminating == 1 {
			return syscall.SIGTERM
		} else if m.terminating > graceTicks {
			return syscall.SIGKILL
		}
	case m.stop && state == Running:
		if m.stopping++; m.stopping%graceTicks == 1 {
			return syscall.SIGUSR1
		}
	}
	return 0
}

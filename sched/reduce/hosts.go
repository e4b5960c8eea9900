package reduce

import (
	"errors"
	"fmt"
	"time"
)

// localHost stands for the file system.
const localHost = "disk"

const (
	// decay is the weight that a host's measurements keep at each new one.
	decay = 0.8
	// A host that is slowFactor times slower than the best would delay the end of each request. It gets a read
	// only to be measured again, after a rest of slowRest times its last read.
	slowFactor, slowRest = 8, 50
	// probeBytes limits the read with which a host that is down is tried.
	probeBytes = 1 << 20
)

// dataHost is what one rank knows of a folder on a server.
type dataHost struct {
	recentBytes, recentSeconds float64
	// virtualTime grows by the time that each read is expected to take. The host with the least is next, so
	// reads are shared in proportion to the bandwidths.
	virtualTime float64
	took        time.Duration // the time of the last read
	restUntil   time.Time
	failures    int // the failures in a row; the host is down if there are any
	retry       time.Time
	resume      time.Time // the end of the pause that the last failure asked for, if it is to be waited for
	probing     bool
	cause       error // of the last failure

	warnedOfFault bool
	bytes, failed int64
}

// bandwidth is in bytes a second, or 0 if unknown.
func (h *dataHost) bandwidth() float64 { return h.recentBytes / max(h.recentSeconds, 1e-9) }

func backOff(failures int) time.Duration {
	return min(10*time.Millisecond<<min(failures, 7), time.Second)
}

// choose picks the copy for a read, or nil if all are ruled out. It picks a host that is down only if none is up.
// Otherwise such hosts are probed in the background, where they delay nothing.
func (s *Store) choose(file int, offset int64, size int) (chosen *replica, up bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now, best := time.Now(), 1.0
	var soonest *replica
	for _, c := range s.copies[file] {
		switch {
		case c.fault != nil:
		case c.host.failures == 0:
			best = max(best, c.host.bandwidth())
		case soonest == nil || c.host.retry.Before(soonest.host.retry):
			soonest = c
		}
	}
	for _, c := range s.copies[file] {
		h := c.host
		resting := h.bandwidth() > 0 && slowFactor*h.bandwidth() < best && now.Before(h.restUntil)
		if c.fault == nil && h.failures == 0 && !resting && (chosen == nil || h.virtualTime < chosen.host.virtualTime) {
			chosen = c
		}
	}
	for _, c := range s.copies[file] {
		h := c.host
		if c.fault == nil && h.failures > 0 && !h.probing && now.After(h.retry) && (chosen != nil || c != soonest) {
			h.probing, h.retry = true, now.Add(s.timeout)
			go s.probe(c, file, offset, size)
		}
	}
	if chosen == nil {
		return soonest, false
	}
	// Virtual time counts from the chosen host's, so that a host that was away has nothing to catch up on.
	h, since := chosen.host, chosen.host.virtualTime
	for _, c := range s.copies[file] {
		c.host.virtualTime = max(0, c.host.virtualTime-since)
	}
	h.virtualTime, h.restUntil = 1/max(h.bandwidth()/best, 1.0/slowFactor), now.Add(slowRest*h.took)
	if h.bandwidth() == 0 {
		h.virtualTime = 1
	}
	return chosen, true
}

func (s *Store) probe(c *replica, file int, offset int64, size int) {
	_ = s.attempt(c, file, make([]byte, min(size, probeBytes)), offset) // The attempt records its own outcome.
	s.mutex.Lock()
	defer s.mutex.Unlock()
	c.host.probing = false
}

// record updates what is known of a copy and its host after a read.
func (s *Store) record(c *replica, bytes int, took time.Duration, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch h := c.host; {
	case err == nil:
		h.failures, h.took, h.bytes = 0, took, h.bytes+int64(bytes)
		h.recentBytes = decay*h.recentBytes + float64(bytes)
		h.recentSeconds = decay*h.recentSeconds + took.Seconds()
	case errors.As(err, new(permanentError)):
		if !h.warnedOfFault {
			s.pending = append(s.pending, fmt.Sprintf("%s: %v; going on without this copy", c.name, err))
		}
		c.fault, h.failed, h.warnedOfFault = err, h.failed+1, true
	default:
		if h.cause == nil {
			text := fmt.Sprintf("%s: %v; going on, and using the host when it answers", c.name, err)
			s.pending = append(s.pending, text)
		}
		h.failures, h.failed, h.cause = h.failures+1, h.failed+1, err
		h.recentBytes, h.recentSeconds = 0, 0
		h.retry = time.Now().Add(took + backOff(h.failures)) // A host that hangs is tried least often.
		paused, _ := errors.AsType[pausedError](err)
		if h.resume = paused.resume; h.resume.After(h.retry) {
			h.retry = h.resume
		}
	}
}

// resumeTime is when the last of the copies' hosts ends its pause. It is in the past if none has one.
func (s *Store) resumeTime(copies ...*replica) (last time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, c := range copies {
		if c.fault == nil && c.host.resume.After(last) {
			last = c.host.resume
		}
	}
	return last
}

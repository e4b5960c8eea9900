package reduce

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// A read waits for a server's pause only if it is no longer than longestPause, and only mostPauses times in a row.
const (
	longestPause = 5 * time.Minute
	mostPauses   = 10
)

// pause keeps a rank's requests from a server for as long as its Retry-After asks (RFC 9110, section 10.2.3).
type pause struct {
	mutex  sync.Mutex
	latest pausedError
	until  time.Time
	count  int // the pauses since the server last sent data
}

// pausedError is the failure of a request to a server that has asked for a pause.
type pausedError struct {
	error
	// resume is when the pause ends, or zero if that is not worth waiting for.
	resume time.Time
}

// check fails while the pause lasts.
func (p *pause) check() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Now().Before(p.until) {
		return p.latest
	}
	return nil
}

// observe starts a pause, and fails, if the response asks for one.
func (p *pause) observe(response *http.Response) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now, status := time.Now(), response.StatusCode
	length := retryAfter(response.Header, now)
	if status == http.StatusPartialContent {
		p.count = 0
	}
	if length <= 0 || status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
		return nil
	}
	if now.After(p.until) { // Requests that were under way together count as one.
		p.count++
	}
	if now.Add(length).Before(p.until) {
		return p.latest
	}
	p.until = now.Add(length)
	answer := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	switch length = length.Round(time.Second); {
	case length > longestPause:
		err := fmt.Errorf("%s and asks for a pause of %v, over the limit of %v", answer, length, longestPause)
		p.latest = pausedError{error: err}
	case p.count > mostPauses:
		p.latest = pausedError{error: fmt.Errorf("%s again after %d pauses", answer, mostPauses)}
	default:
		p.latest = pausedError{fmt.Errorf("%s and asks for a pause of %v", answer, length), p.until}
	}
	return p.latest
}

// retryAfter is not positive if the header is absent or invalid.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil { // The server's clock may differ from this one.
		now = sent
	}
	return date.Sub(now)
}

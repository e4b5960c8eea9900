package supervise

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// StatusFile is the path of the file through which rank 0 reports the job's state: Starting, Running, and at the end
// the exit status. A launcher's own status may be that of a worker it killed, or 0 whatever happened.
type StatusFile string

// The states of a job that has not ended.
const (
	Starting = ""
	Running  = "running" // Every rank now handles SIGUSR1.
)

var validState = regexp.MustCompile(`^(running|\d{0,3})\n*$`)

// Write replaces the state. Without a path it does nothing.
func (f StatusFile) Write(state string) error {
	if f == "" {
		return nil
	}
	return safefile.WriteBytes(string(f), []byte(state+"\n"))
}

// Start reports Starting, and from then on touches the file every second, as rank 0's heartbeat.
func (f StatusFile) Start() error {
	if info, err := os.Stat(string(f)); err == nil && !info.Mode().IsRegular() {
		return nil // A pipe or a device has no earlier status to replace, and no time to set.
	}
	go func() {
		for now := range time.Tick(time.Second) {
			_ = os.Chtimes(string(f), now, now) // The job matters more than its status.
		}
	}()
	return f.Write(Starting)
}

// HoldsOtherContent reports whether the path names a regular file that is no status file.
func (f StatusFile) HoldsOtherContent() bool {
	_, replaced := safefile.Target(string(f))
	_, _, err := f.read()
	return replaced && err != nil
}

// read returns the state and the last heartbeat. A missing file, or one that is no status file, reads as Starting.
func (f StatusFile) read() (state string, heartbeat time.Time, err error) {
	info, _ := os.Stat(string(f))
	if info == nil {
		return Starting, heartbeat, nil
	} else if !info.Mode().IsRegular() {
		return Starting, heartbeat, fmt.Errorf("%s is not a regular file", f)
	} else if info.Size() <= 16 {
		if text, err := os.ReadFile(string(f)); err == nil && validState.Match(text) {
			return strings.TrimSpace(string(text)), info.ModTime(), nil
		}
	}
	return Starting, heartbeat, fmt.Errorf("%s is not a status file", f)
}

// reset empties a status file, so that an earlier run's status cannot pass for this one's. It spares any other file.
func (f StatusFile) reset() error {
	state, _, err := f.read()
	if state != Starting {
		return os.Truncate(string(f), 0)
	}
	return err
}

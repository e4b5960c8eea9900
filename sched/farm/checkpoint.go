package farm

import (
	"errors"
	"fmt"
	"time"

	"github.com/gridboost/gridboost/internal/sys/panics"
	"github.com/gridboost/gridboost/sched/internal/journal"
)

// Checkpoints says where and how often rank 0 saves a job.
type Checkpoints struct {
	// Path is the file, from which the job resumes if it exists.
	Path string
	// Every is the least time between two saves; zero saves each round, or as often as the file system allows.
	// The job's end is always saved.
	Every time.Duration
	// Rescue is written if there is no Path and the job is interrupted.
	Rescue string
}

func (c Checkpoints) possible() bool { return c.Path != "" || c.Rescue != "" }

// Previous is the file that keeps the checkpoint before the latest.
func (c Checkpoints) Previous() string { return journal.Previous(c.Path) }

// RoundSeconds reads the time of each round in the checkpoint, which is zero where the file does not say.
func (c Checkpoints) RoundSeconds() []float32 { return journal.Peek(c.Path).Seconds }

// ErrInterrupted marks a request to stop. Cancel Run's context with a cause that wraps it, on any rank.
var ErrInterrupted = errors.New("interrupted")

// SavedError ends an interrupted job that can be resumed: the checkpoint at Path holds so many Rounds.
// Run the job again with that Path in its Checkpoints.
type SavedError struct {
	Cause  error
	Path   string
	Rounds int
}

func (e *SavedError) Error() string {
	if e.Rounds == 0 {
		return fmt.Sprintf("%v before a round was finished", e.Cause)
	}
	return fmt.Sprintf("%v; the work up to round %d is saved in %s", e.Cause, e.Rounds, e.Path)
}

func (e *SavedError) Unwrap() error { return e.Cause }

// saveAtEnd saves what is not yet saved, however the job has ended, and returns the job's error.
func (m *master) saveAtEnd(ending error) error {
	rescue, interrupted := "", errors.Is(ending, ErrInterrupted)
	if interrupted {
		rescue = m.config.Checkpoints.Rescue
	}
	var rounds int
	var err error
	flush := func() (err error) { rounds, err = m.journal.Flush(rescue); return err }
	if m.comm.Size() > 1 && m.virtual == nil && (m.journal.Path != "" || rescue != "") {
		err = m.whileSaving(flush)
	} else {
		err = flush()
	}
	switch {
	case errors.Is(err, errHalfDone):
	case err != nil && ending == nil:
		m.journal.Warn(err.Error()) // The job's result may still find room.
	case err != nil:
		return fmt.Errorf("%w; %w", ending, err)
	case interrupted && m.journal.Path != "":
		return &SavedError{ending, m.journal.Path, rounds}
	}
	return ending
}

// whileSaving sends heartbeats during the last save, so that the workers do not end the job in the middle of it.
func (m *master) whileSaving(save func() error) error {
	saved := make(chan error, 1)
	go func() { saved <- panics.Catch(save) }()
	for {
		select {
		case err := <-saved:
			return err
		case <-time.After(min(duration(m.monitor.Timeout/8), time.Second)):
			for rank := 1; rank < m.comm.Size(); rank++ {
				if !m.lost[rank] {
					m.send(rank, tagHeartbeat, nil)
				}
			}
		}
	}
}

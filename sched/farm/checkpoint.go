package farm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Checkpoints says where and how often rank 0 saves a job.
type Checkpoints struct {
	// Path is the file, from which the job resumes if it exists.
	Path string
	// Every is the least time between two saves; zero saves each round. The job's end is always saved.
	Every time.Duration
	// Rescue is written if there is no Path and the job is interrupted.
	Rescue string
}

func (c Checkpoints) possible() bool { return c.Path != "" || c.Rescue != "" }

// Previous is the file that keeps the checkpoint before the latest.
func (c Checkpoints) Previous() string { return c.Path + ".prev" }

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

// keeper reads and writes a job's checkpoints. It writes in the background, one file at a time.
type keeper struct {
	Checkpoints
	warn    func(string)
	current checkpoint
	// snapshot, if set, returns one result that stands for all so far.
	snapshot func() ([]byte, error)

	good    []byte // the latest file that is known to be whole
	saved   int    // its rounds
	savedAt time.Time
	writing chan error
	warned  bool
}

// resume reads the checkpoint, if there is one, or else the one before.
func (k *keeper) resume(identity map[string]string) error {
	k.current.Identity, k.savedAt = identity, time.Now()
	if k.Path == "" {
		return nil
	}
	if err := cmp.Or(safefile.Check(k.Path), safefile.Check(k.Previous())); err != nil {
		return err
	}
	file, found, err := readCheckpoint(k.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, errDamaged):
		previous, older, problem := readCheckpoint(k.Previous())
		switch {
		case problem != nil && !mayBeCheckpoint(file):
			return fmt.Errorf("%s is not a checkpoint, and would be overwritten: name another file", k.Path)
		case problem != nil:
			return fmt.Errorf("the checkpoint %s is damaged, and there is no whole one before it: remove it to start again", k.Path)
		}
		k.warn(fmt.Sprintf("the checkpoint %s is damaged; using the one before, %s", k.Path, k.Previous()))
		file, found = previous, older
	case err != nil:
		return fmt.Errorf("checkpoint %s: %w", k.Path, err)
	}
	if text := differences(found.Identity, identity); text != "" {
		return fmt.Errorf("the checkpoint %s belongs to another job: %s. Name another file, or remove it to start again", k.Path, text)
	}
	if k.current.log, k.good = found.log, file; err == nil {
		k.saved = len(found.log)
	}
	return nil
}

func readCheckpoint(path string) (file []byte, c checkpoint, err error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err == nil {
		file, err = os.ReadFile(path)
	}
	if err == nil {
		c, err = decodeCheckpoint(file)
	}
	return file, c, err
}

// add takes a round's result, and starts to save it if that is due.
func (k *keeper) add(result []byte) {
	k.current.log = append(k.current.log, result)
	if k.Path == "" || time.Since(k.savedAt) < k.Every {
		return
	}
	if err := k.await(); err != nil && !k.warned {
		k.warned = true
		k.warn(fmt.Sprintf("%v; the job goes on, and will try again", err))
	}
	k.savedAt, k.writing = time.Now(), make(chan error, 1)
	frozen, err := k.freeze()
	if err != nil {
		k.writing <- err
		return
	}
	go func(done chan<- error) { done <- k.write(frozen) }(k.writing)
}

// freeze returns the job so far, as a checkpoint that later rounds do not change.
func (k *keeper) freeze() (c checkpoint, err error) {
	c = checkpoint{Identity: k.current.Identity, log: slices.Clip(k.current.log)}
	if k.snapshot != nil {
		c.log = make([][]byte, len(c.log))
		c.log[len(c.log)-1], err = k.snapshot()
	}
	return c, err
}

func (k *keeper) await() (err error) {
	if k.writing != nil {
		err, k.writing = <-k.writing, nil
	}
	return err
}

func (k *keeper) write(c checkpoint) error {
	if k.good != nil {
		if err := safefile.WriteBytes(k.Previous(), k.good); err != nil {
			return err
		}
	}
	file := c.encode()
	if err := safefile.WriteBytes(k.Path, file); err != nil {
		return err
	}
	k.good, k.saved = file, len(c.log)
	return nil
}

// finish saves what is not yet saved, however the job has ended, and returns the job's error.
func (k *keeper) finish(ending error) error {
	_ = k.await() // what failed is tried again
	interrupted := errors.Is(ending, ErrInterrupted)
	if interrupted {
		k.Path = cmp.Or(k.Path, k.Rescue)
	}
	if k.Path == "" {
		return ending
	}
	var err error
	if len(k.current.log) > k.saved {
		var frozen checkpoint
		if frozen, err = k.freeze(); err == nil {
			err = k.write(frozen)
		}
	}
	switch {
	case errors.Is(err, errHalfDone):
	case err != nil && ending == nil:
		k.warn(err.Error()) // the job's result may still find room
	case err != nil:
		return fmt.Errorf("%w; %w", ending, err)
	case interrupted:
		return &SavedError{ending, k.Path, k.saved}
	}
	return ending
}

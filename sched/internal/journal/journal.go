// Package journal keeps the log of a job's results, and saves it as checkpoints.
//
// A file is replaced only by a whole new one, and only after the last whole one was copied to the previous
// file. So after a crash at any point, one of the two holds a prefix of the log.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Journal writes in the background, one file at a time.
type Journal struct {
	// Path is the checkpoint's file. If it is empty, nothing is saved.
	Path string
	// Every is the least time between two saves.
	Every time.Duration
	Warn  func(text string)
	// Snapshot, if set, returns one result that stands for all so far.
	Snapshot func() ([]byte, error)

	current Checkpoint
	// good is the latest file that is known to be whole, and saved is the number of its rounds.
	good    []byte
	saved   int
	savedAt time.Time
	// pending holds the checkpoints that wait for the writer, which owns good and saved until it has ended.
	pending chan Checkpoint
	ended   chan struct{}
	failed  chan error
	warned  bool
}

// Previous names the file that keeps the checkpoint before the latest.
func Previous(path string) string { return path + ".prev" }

// Log is the results so far.
func (j *Journal) Log() [][]byte { return j.current.log }

// Resume reads the checkpoint, if there is one, or else the one before.
func (j *Journal) Resume(identity map[string]string) error {
	j.current.Identity, j.savedAt = identity, time.Now()
	if j.Path == "" {
		return nil
	}
	if err := cmp.Or(safefile.Check(j.Path), safefile.Check(Previous(j.Path))); err != nil {
		return err
	}
	file, found, err := readCheckpoint(j.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, errDamaged):
		previous, older, problem := readCheckpoint(Previous(j.Path))
		switch {
		case problem != nil && !mayBeCheckpoint(file):
			return fmt.Errorf("%s is not a checkpoint, and would be overwritten: name another file", j.Path)
		case problem != nil:
			return fmt.Errorf("the checkpoint %s is damaged, and there is no whole one before it: "+
				"remove it to start again", j.Path)
		}
		j.Warn(fmt.Sprintf("the checkpoint %s is damaged; using the one before, %s", j.Path, Previous(j.Path)))
		file, found = previous, older
	case err != nil:
		return fmt.Errorf("checkpoint %s: %w", j.Path, err)
	}
	if text := differences(found.Identity, identity); text != "" {
		return fmt.Errorf("the checkpoint %s belongs to another job: %s. "+
			"Name another file, or remove it to start again", j.Path, text)
	}
	if j.current.log, j.current.Seconds, j.good = found.log, found.Seconds, file; err == nil {
		j.saved = len(found.log)
	}
	return nil
}

// Peek returns the checkpoint at path, or an empty one if it cannot be read.
func Peek(path string) Checkpoint {
	_, c, _ := readCheckpoint(path) // Resume reports what is wrong.
	return c
}

func readCheckpoint(path string) (file []byte, c Checkpoint, err error) {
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

// Add takes a round's result, and has it saved if that is due. It never waits for the file system:
// of the checkpoints whose turn has not come yet it keeps the newest two, one for each file.
func (j *Journal) Add(result []byte, seconds float64) {
	j.current.log, j.current.Seconds = append(j.current.log, result), append(j.current.Seconds, float32(seconds))
	if j.Path == "" || time.Since(j.savedAt) < j.Every {
		return
	}
	if j.pending == nil {
		j.pending, j.ended, j.failed = make(chan Checkpoint, 2), make(chan struct{}), make(chan error, 1)
		go j.writePending()
	}
	j.savedAt = time.Now()
	frozen, err := j.freeze()
	if len(j.pending) == cap(j.pending) {
		select {
		case <-j.pending:
		default:
		}
	}
	if err == nil {
		j.pending <- frozen
	}
	select {
	case err = <-j.failed:
	default:
	}
	if err != nil && !j.warned {
		j.warned = true
		j.Warn(fmt.Sprintf("%v; the job goes on, and will try again", err))
	}
}

func (j *Journal) writePending() {
	defer close(j.ended)
	for c := range j.pending {
		if err := j.write(c); err != nil && len(j.failed) == 0 {
			j.failed <- err
		}
	}
}

// freeze returns the job so far, as a checkpoint that later rounds do not change.
func (j *Journal) freeze() (c Checkpoint, err error) {
	c = j.current // Later rounds only append to its slices.
	if j.Snapshot != nil {
		c.log = make([][]byte, len(c.log))
		c.log[len(c.log)-1], err = j.Snapshot()
	}
	return c, err
}

func (j *Journal) write(c Checkpoint) error {
	if j.good != nil {
		if err := safefile.WriteBytes(Previous(j.Path), j.good); err != nil {
			return err
		}
	}
	file := c.encode()
	if err := safefile.WriteBytes(j.Path, file); err != nil {
		return err
	}
	j.good, j.saved = file, len(c.log)
	return nil
}

// Flush saves what is not yet saved, to the fallback if there is no Path. It returns the rounds in the file.
func (j *Journal) Flush(fallback string) (rounds int, err error) {
	if j.pending != nil {
		close(j.pending)
		<-j.ended // What has failed is tried again below.
		j.pending = nil
	}
	if j.Path = cmp.Or(j.Path, fallback); j.Path != "" && len(j.current.log) > j.saved {
		var frozen Checkpoint
		if frozen, err = j.freeze(); err == nil {
			err = j.write(frozen)
		}
	}
	return j.saved, err
}

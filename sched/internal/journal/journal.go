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
	"slices"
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

	current checkpoint
	// good is the latest file that is known to be whole, and saved is the number of its rounds.
	good    []byte
	saved   int
	savedAt time.Time
	writing chan error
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
	if j.current.log, j.good = found.log, file; err == nil {
		j.saved = len(found.log)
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

// Add takes a round's result, and starts to save it if that is due.
func (j *Journal) Add(result []byte) {
	j.current.log = append(j.current.log, result)
	if j.Path == "" || time.Since(j.savedAt) < j.Every {
		return
	}
	if err := j.wait(); err != nil && !j.warned {
		j.warned = true
		j.Warn(fmt.Sprintf("%v; the job goes on, and will try again", err))
	}
	j.savedAt, j.writing = time.Now(), make(chan error, 1)
	frozen, err := j.freeze()
	if err != nil {
		j.writing <- err
		return
	}
	go func(done chan<- error) { done <- j.write(frozen) }(j.writing)
}

// freeze returns the job so far, as a checkpoint that later rounds do not change.
func (j *Journal) freeze() (c checkpoint, err error) {
	c = checkpoint{Identity: j.current.Identity, log: slices.Clip(j.current.log)}
	if j.Snapshot != nil {
		c.log = make([][]byte, len(c.log))
		c.log[len(c.log)-1], err = j.Snapshot()
	}
	return c, err
}

func (j *Journal) wait() (err error) {
	if j.writing != nil {
		err, j.writing = <-j.writing, nil
	}
	return err
}

func (j *Journal) write(c checkpoint) error {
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
	_ = j.wait() // What has failed is tried again.
	if j.Path = cmp.Or(j.Path, fallback); j.Path != "" && len(j.current.log) > j.saved {
		var frozen checkpoint
		if frozen, err = j.freeze(); err == nil {
			err = j.write(frozen)
		}
	}
	return j.saved, err
}

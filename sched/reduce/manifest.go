package reduce

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched/farm"
)

// manifest is all that rank 0 sends of the data. It goes into no checkpoint.
type manifest struct {
	Files []File
	Index []Extent
	// Failed has the copies that rank 0 has warned of, and why.
	Failed map[string]string
}

// describeFiles describes the files, on rank 0.
func (s *Store) describeFiles() error {
	s.files = make([]File, len(s.copies))
	faults := make([]error, len(s.copies))
	parallel.While(8, len(s.files), func(_, file int) bool {
		faults[file] = s.describeFile(file)
		return faults[file] == nil && s.ctx.Err() == nil
	})
	if err := cmp.Or(faults...); err != nil { // The first file's fault is reported, not the quickest.
		return farm.InputError{Err: err}
	}
	return s.ctx.Err()
}

// describeFile refuses copies that differ, since nothing says which of them is meant.
func (s *Store) describeFile(file int) error {
	const tries = 5
	began, first := time.Now(), &s.files[file]
	for try := 1; ; try++ {
		for _, found := range s.describeCopies(file) {
			switch {
			case found.Sample == "":
			case first.Sample == "":
				*first = found
			case found.Size != first.Size:
				return fmt.Errorf("%s and %s are not copies of one file: they have %d and %d bytes",
					first.Name, found.Name, first.Size, found.Size)
			case found.Sample != first.Sample:
				return fmt.Errorf("%s and %s are not copies of one file: their content differs", first.Name, found.Name)
			}
		}
		if first.Sample != "" {
			return nil
		}
		err := s.unreadable(file)
		if resume := s.resumeTime(s.copies[file]...); resume.After(began) && s.ctx.Err() == nil {
			s.sleep(min(time.Until(resume), time.Second)) // Another host may answer meanwhile.
			began, try = time.Now(), 0
			continue
		}
		if errors.As(err, new(farm.InputError)) || try == tries || time.Since(began) > s.timeout {
			return err
		}
		s.sleep(backOff(try))
	}
}

// describeCopies samples a file's copies at once, except those on a host that is down while another is up. A copy
// that fails has no Sample.
func (s *Store) describeCopies(file int) []File {
	isUp := func(c *replica) bool { return c.fault == nil && c.host.failures == 0 }
	s.mutex.Lock()
	anyUp := slices.ContainsFunc(s.copies[file], isUp)
	copies := slices.DeleteFunc(slices.Clone(s.copies[file]), func(c *replica) bool {
		return c.fault != nil || anyUp && !isUp(c)
	})
	s.mutex.Unlock()
	found := make([]File, len(copies))
	parallel.For(len(copies), len(copies), func(_, i int) {
		began, c := time.Now(), copies[i]
		v, sample, err := c.describe(s.ctx)
		s.record(c, 0, time.Since(began), err)
		found[i] = File{c.name, v.size, sample}
	})
	return found
}

func (s *Store) manifest(index []Extent) manifest {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	m := manifest{s.files, index, map[string]string{}}
	for _, copies := range s.copies {
		for _, c := range copies {
			if c.fault != nil {
				m.Failed[c.name] = c.fault.Error()
			} else if c.host.failures > 0 {
				m.Failed[c.name] = c.host.cause.Error()
			}
		}
	}
	return m
}

// adopt takes rank 0's findings. A failed host counts as down, so that no worker waits for it.
func (s *Store) adopt(m manifest) {
	s.files = m.Files
	for _, copies := range s.copies {
		for _, c := range copies {
			if cause, failed := m.Failed[c.name]; failed {
				c.host.failures, c.host.cause = 1, errors.New(cause)
			}
		}
	}
}

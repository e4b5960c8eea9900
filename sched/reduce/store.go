package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gridboost/gridboost/internal/sys/urltext"
	"github.com/gridboost/gridboost/sched/farm"
)

// DefaultTimeout is the Timeout of a Source that sets none.
const DefaultTimeout = 5 * time.Second

// Source says where the files are.
type Source struct {
	// Files lists each file's copies, which are paths or HTTP(S) URLs.
	Files [][]string
	// Timeout is how long a data host may be silent, and how long a read is retried after it first fails.
	Timeout time.Duration
}

// File describes one of a Store's files.
type File struct {
	// Name is fit for messages: it has no password.
	Name string
	Size int64
	// Sample is a hash of parts of the content.
	Sample string
}

// Store reads the files of a Source, each from the best of its copies. It is safe for concurrent use.
type Store struct {
	ctx     context.Context // It ends with the job.
	timeout time.Duration
	files   []File
	copies  [][]*replica // by file

	mutex   sync.Mutex // It guards the hosts, and the faults of the copies.
	hosts   map[string]*dataHost
	pending []string // warnings that nobody has collected
}

// newStore makes no request. Its files are yet to be described.
func newStore(ctx context.Context, source Source) (*Store, error) {
	s := &Store{ctx: ctx, timeout: cmp.Or(source.Timeout, DefaultTimeout), hosts: map[string]*dataHost{}}
	client, pauses := newClient(), map[string]*pause{}
	context.AfterFunc(ctx, client.CloseIdleConnections)
	for _, addresses := range source.Files {
		var copies []*replica
		for _, address := range addresses {
			c, hostName := &replica{name: address, storage: &localFile{path: address}}, localHost
			if urltext.IsURL(address) {
				remote, err := newRemoteFile(client, address, s.timeout, pauses)
				if err != nil {
					return nil, farm.InputError{Err: err}
				}
				c.name, c.storage = remote.name, remote
				hostName = c.name[:strings.LastIndex(c.name, "/")+1]
			}
			if s.hosts[hostName] == nil {
				s.hosts[hostName] = &dataHost{}
			}
			c.host = s.hosts[hostName]
			copies = append(copies, c)
		}
		if len(copies) == 0 {
			return nil, errors.New("a file of the source has no copy")
		}
		s.copies = append(s.copies, copies)
	}
	return s, nil
}

// Files describes the files, in the order of the Source.
func (s *Store) Files() []File { return s.files }

// Fingerprint is a hash of the files' sizes and samples.
func (s *Store) Fingerprint() string {
	var text []byte
	for _, f := range s.files {
		text = fmt.Appendln(text, f.Size, f.Sample)
	}
	return digest(text)
}

func (s *Store) remote() bool { return len(s.hosts) > 1 || s.hosts[localHost] == nil }

// ReadAt fills p from a file. It fails only if no copy can be read.
func (s *Store) ReadAt(p []byte, file int, offset int64) error {
	if offset < 0 || int64(len(p)) > s.files[file].Size-offset {
		return fmt.Errorf("%s: %w", s.files[file].Name, io.ErrUnexpectedEOF)
	}
	var deadline time.Time
	for failures := 0; len(p) > 0; failures++ {
		c, up := s.choose(file, offset, len(p))
		late := failures > len(s.copies[file]) && time.Now().After(deadline)
		if c == nil || late && time.Since(s.resumeTime(s.copies[file]...)) > s.timeout {
			return s.unreadable(file)
		}
		if !up && failures > 0 {
			s.sleep(max(backOff(failures), time.Until(s.resumeTime(c))))
		}
		if s.attempt(c, file, p, offset) == nil {
			break
		}
		if s.ctx.Err() != nil {
			return s.ctx.Err()
		}
		if failures == 0 {
			deadline = time.Now().Add(s.timeout)
		}
	}
	return nil
}

func (s *Store) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
}

// attempt reads from one copy, and records how that went.
func (s *Store) attempt(c *replica, file int, p []byte, offset int64) error {
	began := time.Now()
	version, err := c.verify(s.ctx, s.files[file])
	if err == nil {
		began = time.Now()
		err = c.read(s.ctx, p, offset, version)
	}
	s.record(c, len(p), time.Since(began), err)
	return err
}

// unreadable says what is wrong with each copy. It is bad input unless waiting might have helped.
func (s *Store) unreadable(file int) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var causes []string
	final := true
	for _, c := range s.copies[file] {
		if cause := cmp.Or(c.fault, c.host.cause); cause != nil {
			causes = append(causes, fmt.Sprintf("%s: %v", c.name, cause))
		}
		final = final && c.fault != nil
	}
	err := errors.New(strings.Join(causes, "; "))
	if len(s.copies[file]) > 1 || !final {
		err = fmt.Errorf("no data host can be read: %w", err)
	}
	if final {
		return farm.InputError{Err: err}
	}
	return err
}

// warnings returns those that have arisen since the last call. They are only collected after
// work that went well, so that a job that cannot go on ends with one message.
func (s *Store) warnings() (pending []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	pending, s.pending = s.pending, nil
	return pending
}

func (s *Store) counts() map[string]int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	counts := map[string]int64{}
	for name, h := range s.hosts {
		if counts["bytes_from "+name] = h.bytes; h.failed > 0 {
			counts["failures_at "+name] = h.failed
		}
	}
	return counts
}

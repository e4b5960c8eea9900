package reduce

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// A file's sample is all of it if it is small, or else evenly spaced pieces from its first byte to its last.
const (
	wholeSampleBytes = 1 << 20
	samplePieces     = 16
	pieceBytes       = 32 << 10
)

// permanentError is a fault of a copy that no retry would mend.
type permanentError struct{ error }

func permanentf(format string, args ...any) error { return permanentError{fmt.Errorf(format, args...)} }

var errChanged = permanentError{errors.New("the file has changed during the run")}

// version identifies a copy's content. Every read reports it, and it must stay the same.
type version struct {
	size  int64
	stamp string
}

// storage is where a copy is kept.
type storage interface {
	stat(ctx context.Context) (version, error)
	read(ctx context.Context, p []byte, offset int64, expected version) error
}

// replica is one copy of a file.
type replica struct {
	storage
	name  string
	host  *dataHost
	fault error // A fault rules the copy out. The Store's mutex guards it.

	sampling singleflight.Group
	mutex    sync.Mutex
	version  version
	sample   string // empty until it is known
}

func (c *replica) known() (v version, sample string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.version, c.sample
}

// describe samples the copy, unless that has been done. Calls at the same time share one attempt.
func (c *replica) describe(ctx context.Context) (version, string, error) {
	if v, sample := c.known(); sample != "" {
		return v, sample, nil
	}
	_, err, _ := c.sampling.Do("", func() (any, error) { return nil, c.takeSample(ctx) })
	v, sample := c.known()
	return v, sample, err
}

func (c *replica) takeSample(ctx context.Context) error {
	v, err := c.stat(ctx)
	if err != nil {
		return err
	}
	pieces, size := int64(samplePieces), int64(pieceBytes)
	if v.size <= wholeSampleBytes {
		pieces, size = min(1, v.size), v.size
	}
	sample := make([]byte, pieces*size)
	err = parallel.Try(ctx, 4, int(pieces), func(ctx context.Context, _, piece int) error {
		i := int64(piece)
		offset := (v.size - size) - (v.size-size)/(samplePieces-1)*(pieces-1-i)
		return c.read(ctx, sample[i*size:][:size], offset*min(i, 1), v)
	})
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.sample == "" {
		c.version, c.sample = v, digest(sample)
	}
	return nil
}

// verify makes sure that this is a copy of the file.
func (c *replica) verify(ctx context.Context, file File) (version, error) {
	v, sample, err := c.describe(ctx)
	switch {
	case err != nil:
	case v.size != file.Size:
		err = permanentf("it has %d bytes, but %s had %d at the start", v.size, file.Name, file.Size)
	case sample != file.Sample:
		err = permanentf("its content differs from that of %s at the start", file.Name)
	}
	return v, err
}

// localFile is a copy in the file system. It stays open until the job ends.
type localFile struct {
	path string
	once sync.Once
	file *os.File
	err  error
}

func (l *localFile) stat(ctx context.Context) (version, error) {
	l.once.Do(func() {
		// Opening a pipe could block.
		if info, err := os.Stat(l.path); err == nil && info.IsDir() {
			l.err = errors.New("it is a folder with no file of data")
		} else if err == nil && !info.Mode().IsRegular() {
			l.err = errors.New("it is not a regular file, and cannot be read in chunks")
		} else if l.file, l.err = os.Open(l.path); l.err == nil {
			context.AfterFunc(ctx, func() { _ = l.file.Close() }) // Closing a file that was only read loses nothing.
		}
	})
	if l.err != nil {
		return version{}, localFault(l.err)
	}
	info, err := l.file.Stat()
	if err != nil {
		return version{}, localFault(err)
	}
	return version{info.Size(), fmt.Sprint(info.ModTime().UnixNano())}, nil
}

func (l *localFile) read(ctx context.Context, p []byte, offset int64, expected version) error {
	_, err := l.file.ReadAt(p, offset)
	if now, problem := l.stat(ctx); problem == nil && now != expected {
		return errChanged
	}
	if err != nil {
		return localFault(err)
	}
	return nil
}

func localFault(err error) error {
	if withPath, has := errors.AsType[*fs.PathError](err); has {
		err = withPath.Err
	}
	return permanentError{err}
}

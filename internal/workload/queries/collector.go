package queries

import (
	"cmp"
	"crypto/sha256"
	"hash"
	"io"
	"os"

	"github.com/gridboost/gridboost/sched"
)

// collector takes a command's output: into memory up to a limit, and beyond that into the spool.
type collector struct {
	spool spool
	limit int
	size  int64
	held  []byte
	file  *os.File
	sum   hash.Hash
}

func (s spool) collect(limit int) *collector {
	return &collector{spool: s, limit: max(limit, sha256.Size)}
}

func (c *collector) Write(data []byte) (n int, err error) {
	if c.size += int64(len(data)); c.size <= int64(c.limit) {
		c.held = append(c.held, data...)
		return len(data), nil
	}
	if c.file == nil {
		if err := c.spool.reachable(); err != nil {
			return 0, err
		}
		if c.file, err = os.CreateTemp(string(c.spool.Folder), "*.partial"); err != nil {
			return 0, err
		}
		c.sum = sha256.New()
		if _, err := io.MultiWriter(c.sum, c.file).Write(c.held); err != nil {
			return 0, err
		}
	}
	c.sum.Write(data)
	return c.file.Write(data)
}

func (c *collector) finish(items sched.Span) (_ piece, err error) {
	if c.file == nil {
		return piece{items, c.size, c.held}, nil
	}
	if c.spool.Durable {
		err = c.file.Sync()
	}
	p := piece{items, c.size, c.sum.Sum(nil)}
	if err = cmp.Or(err, c.file.Close()); err == nil {
		err = os.Rename(c.file.Name(), c.spool.path(p.content))
	}
	if err == nil {
		c.file = nil
	}
	return p, err
}

// discard removes what finish has not named.
func (c *collector) discard() {
	if c.file != nil {
		_, _ = c.file.Close(), os.Remove(c.file.Name())
	}
}

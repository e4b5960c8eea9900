package queries

import (
	"cmp"
	"crypto/sha256"
	"hash"
	"os"

	"github.com/gridboost/gridboost/sched"
)

// collector takes a command's output: into memory up to a limit, and beyond that into the work folder.
type collector struct {
	spill    spillDir
	limit    int
	size     int64
	buffered []byte
	file     *os.File
	sum      hash.Hash
}

func (s spillDir) newCollector(limit int) *collector {
	return &collector{spill: s, limit: max(limit, sha256.Size)}
}

func (c *collector) Write(data []byte) (n int, err error) {
	n = len(data)
	if c.size += int64(n); c.size <= int64(c.limit) {
		c.buffered = append(c.buffered, data...)
		return n, nil
	}
	if c.file == nil {
		if err := c.spill.checkShared(); err != nil {
			return 0, err
		}
		if c.file, err = os.CreateTemp(string(c.spill.Folder), "*.partial"); err != nil {
			return 0, err
		}
		c.sum = sha256.New()
		data = append(c.buffered, data...)
	}
	c.sum.Write(data)
	_, err = c.file.Write(data)
	return n, err
}

func (c *collector) finish(items sched.Span) (_ commandOutput, err error) {
	if c.file == nil {
		return commandOutput{items, c.size, c.buffered}, nil
	}
	if c.spill.Durable {
		err = c.file.Sync()
	}
	p := commandOutput{items, c.size, c.sum.Sum(nil)}
	if err = cmp.Or(err, c.file.Close()); err == nil {
		err = os.Rename(c.file.Name(), c.spill.path(p.content))
	}
	if err == nil {
		c.file = nil
	}
	return p, err
}

// discard removes a partial file that finish has not renamed.
func (c *collector) discard() {
	if c.file != nil {
		_, _ = c.file.Close(), os.Remove(c.file.Name())
	}
}

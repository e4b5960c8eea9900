package queries

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// spillDir is the work folder, which holds the outputs that are too large for a message. Each file is
// named by its hash, so a command that runs twice does no harm, even if its output differs.
type spillDir struct {
	Folder workdir.Dir
	// Token is the folder's token as rank 0 sees it.
	Token string
	// Fault says why there is no folder. That matters only once an output is large.
	Fault string
	// Durable makes outputs survive a crash of the machine, as a checkpoint does.
	Durable bool
}

const outputSuffix = ".out"

// newSpillDir makes the folder. A job that can be resumed gets the same one each time, also from a later release.
func newSpillDir(workDir string, checkpoints farm.Checkpoints, identity string, places []farm.Place) (spillDir, error) {
	parent, name := ".", "gridboost-work-"+rand.Text()
	if checkpoint := cmp.Or(checkpoints.Path, checkpoints.Rescue); checkpoint != "" {
		if workDir != "" { // One work folder may serve checkpoints of the same name in several folders.
			absolute, _ := filepath.Abs(checkpoint)
			identity = digest(identity + absolute)
		}
		parent, name = filepath.Dir(checkpoint), fmt.Sprintf("%.200s.work-%.12s", filepath.Base(checkpoint), identity)
	} else if !slices.ContainsFunc(places, func(p farm.Place) bool { return p.Host != places[0].Host }) {
		parent = safefile.TemporaryFolder()
	}
	s := spillDir{Durable: checkpoints.Path != ""}
	var err error
	if workDir != "" {
		err = os.MkdirAll(workDir, 0o777)
	}
	if err == nil {
		s.Folder, err = workdir.Open(filepath.Join(cmp.Or(workDir, parent), name))
	}
	switch {
	case err == nil:
		s.Token = s.Folder.Token()
		return s, nil
	case workDir != "":
		return spillDir{}, fmt.Errorf("--work-dir %w", fileError(workDir, err))
	}
	return spillDir{Fault: err.Error()}, nil
}

func (s spillDir) checkShared() error {
	if s.Fault != "" {
		return farm.InputError{Err: fmt.Errorf("a large output needs a work folder (%s): give --work-dir", s.Fault)}
	}
	if s.Folder.Token() != s.Token {
		return farm.InputError{Err: fmt.Errorf("the work folder %s, for large outputs, is not shared with this host: "+
			"give --work-dir a folder that all hosts see under the same name", quote(filepath.Dir(string(s.Folder))))}
	}
	return nil
}

func (s spillDir) path(sum []byte) string {
	return s.Folder.File(fmt.Sprintf("%x%s", sum, outputSuffix))
}

// check reports a spilled output whose file is missing or has another size.
func (s spillDir) check(p commandOutput) error {
	if !p.spilled() {
		return nil
	}
	info, err := os.Stat(s.path(p.content))
	if err == nil && info.Size() != p.size {
		return fmt.Errorf("%s has %d bytes instead of %d", s.path(p.content), info.Size(), p.size)
	}
	return err
}

func (s spillDir) copy(w io.Writer, p commandOutput) error {
	if !p.spilled() {
		_, err := w.Write(p.content)
		return err
	}
	file, err := os.Open(s.path(p.content))
	if err != nil {
		return errors.New(err.Error()) // A PathError would be blamed on the file being written.
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), file); err != nil {
		return err
	}
	if !bytes.Equal(sum.Sum(nil), p.content) {
		return fmt.Errorf("the output in %s has changed since its command wrote it", file.Name())
	}
	return nil
}

// abandon keeps only the complete outputs that a checkpoint needs. It ignores errors, as the job has failed already.
func (s spillDir) abandon(checkpoints farm.Checkpoints) {
	_, err := os.Stat(cmp.Or(checkpoints.Path, checkpoints.Rescue))
	files := s.Folder.Files()
	whole := func(name string) bool { return strings.HasSuffix(name, outputSuffix) }
	if err != nil || !slices.ContainsFunc(files, whole) {
		_ = s.Folder.Remove()
		return
	}
	for _, name := range slices.DeleteFunc(files, whole) {
		_ = os.Remove(s.Folder.File(name))
	}
}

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

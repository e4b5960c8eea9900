package queries

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched/farm"
)

// spool is a folder of the job's own, where large outputs wait. Each is named by its hash, so
// a command that runs twice does no harm, even if it answers differently.
type spool struct {
	Folder workdir.Dir
	// Token is the folder's as rank 0 sees it.
	Token string
	// Fault says why there is no folder. That matters only once an output is large.
	Fault string
	// Durable outputs survive a crash of the machine, as a checkpoint does.
	Durable bool
}

const outputSuffix = ".out"

// temporaryFolder avoids /tmp, which is often held in memory.
func temporaryFolder() string { return cmp.Or(os.Getenv("TMPDIR"), "/var/tmp") }

// newSpool makes the folder. A job that can be resumed gets the same one each time, also from a later release.
func newSpool(workDir string, checkpoints farm.Checkpoints, identity string, places []farm.Place) (spool, error) {
	parent, name := ".", "gridboost-work-"+rand.Text()
	if checkpoint := cmp.Or(checkpoints.Path, checkpoints.Rescue); checkpoint != "" {
		if workDir != "" { // it may serve checkpoints of the same name in several folders
			absolute, _ := filepath.Abs(checkpoint)
			identity = digest(identity + absolute)
		}
		parent, name = filepath.Dir(checkpoint), fmt.Sprintf("%.200s.work-%.12s", filepath.Base(checkpoint), identity)
	} else if !slices.ContainsFunc(places, func(p farm.Place) bool { return p.Host != places[0].Host }) {
		parent = temporaryFolder()
	}
	s := spool{Durable: checkpoints.Path != ""}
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
		return spool{}, fmt.Errorf("--work-dir %w", fileError(workDir, err))
	}
	return spool{Fault: err.Error()}, nil
}

func (s spool) reachable() error {
	if s.Fault != "" {
		return farm.InputError{Err: fmt.Errorf("a large output needs a work folder (%s): give --work-dir", s.Fault)}
	}
	if s.Folder.Token() != s.Token {
		return farm.InputError{Err: fmt.Errorf("the work folder %s, for large outputs, is not shared with this host: give --work-dir a folder that all hosts see under the same name", quote(filepath.Dir(string(s.Folder))))}
	}
	return nil
}

func (s spool) path(sum []byte) string { return s.Folder.File(fmt.Sprintf("%x%s", sum, outputSuffix)) }

func (s spool) holds(p piece) error {
	info, err := os.Stat(s.path(p.content))
	if err == nil && info.Size() != p.size {
		return fmt.Errorf("%s has %d bytes instead of %d", s.path(p.content), info.Size(), p.size)
	}
	return err
}

func (s spool) copy(w io.Writer, p piece) error {
	file, err := os.Open(s.path(p.content))
	if err != nil {
		return errors.New(err.Error()) // or it would be told as a fault of the file being written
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

// abandon keeps the whole outputs if there is a checkpoint, and else nothing. The job has an error to tell already.
func (s spool) abandon(checkpoints farm.Checkpoints) {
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

// Package workdir is a folder for a job's intermediate files, which all its ranks share.
package workdir

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gridboost/gridboost/sched/farm"
)

// markerName is the file that tells a work folder from any other. Its first line is the folder's name,
// and its second is new with each Open. Later releases must know the folders that checkpoints need.
const markerName = ".gridboost-work"

// Dir is the absolute path of a work folder. It can be sent to other ranks, and saved in a checkpoint.
type Dir string

// Make makes a new folder in parent, which must exist. The workload becomes part of its name.
func Make(parent, workload string) (Dir, error) {
	d, err := Open(filepath.Join(parent, "gridboost-"+workload+"-"+rand.Text()[:12]))
	if pathErr, failed := errors.AsType[*fs.PathError](err); failed {
		const format = "cannot make a work folder in %s: %w; name another place with --work-dir"
		return "", fmt.Errorf(format, filepath.Dir(string(d)), pathErr.Err)
	}
	return d, err
}

// Open makes the folder, or takes over the one that an earlier run of the job has left.
func Open(path string) (Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	d := Dir(path)
	err = os.Mkdir(path, 0o700)
	made := err == nil
	if made || errors.Is(err, fs.ErrExist) {
		err = d.mark()
	}
	if made && err != nil {
		_ = os.RemoveAll(path) // The first error says more than this one would.
	}
	return d, err
}

// mark makes the marker anew, so as not to write through a link that has been left in its place.
func (d Dir) mark() error {
	_ = os.Remove(d.File(markerName)) // If the old marker stays, OpenFile reports it.
	file, err := os.OpenFile(d.File(markerName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(d.markerHead() + rand.Text() + "\n")
	return cmp.Or(err, file.Close())
}

// File is the path of a file in the folder.
func (d Dir) File(name string) string { return filepath.Join(string(d), name) }

// Files lists the names of what the job has put into the folder, as far as it can be read.
func (d Dir) Files() (names []string) {
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		if entry.Name() != markerName {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (d Dir) markerHead() string { return filepath.Base(string(d)) + "\n" }

// Token is the same for two ranks only if they see the same folder, and not two of one name on
// different hosts. It is empty if this process sees no work folder.
func (d Dir) Token() string {
	marker, err := os.ReadFile(d.File(markerName))
	token, own := strings.CutPrefix(string(marker), d.markerHead())
	if d == "" || err != nil || !own {
		return ""
	}
	return token
}

// Exists reports whether this process sees a work folder of that name.
func (d Dir) Exists() bool { return d.Token() != "" }

// Check reports a folder that this rank cannot see. Every rank calls it before it works.
func (d Dir) Check() error {
	if d.Exists() {
		return nil
	}
	return fmt.Errorf("the work folder %s cannot be seen from here: give --work-dir a folder that all ranks share", d)
}

// Remove removes the folder with all in it. It leaves alone a folder that is no work folder.
func (d Dir) Remove() error {
	if !d.Exists() {
		return nil
	}
	// Under another name it gets no new files from a worker that is still busy.
	renamed := string(d) + ".removed-" + rand.Text()[:8]
	err := os.Rename(string(d), renamed)
	if err != nil {
		return err
	}
	// On NFS, a file that such a worker has open keeps the folder from going.
	for range 20 {
		if err = os.RemoveAll(renamed); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// RemoveWithCheckpoint first removes the checkpoint, if one is named, which is of no use without the folder.
func (d Dir) RemoveWithCheckpoint(checkpoint string) error {
	if checkpoint != "" {
		for _, path := range []string{farm.Checkpoints{Path: checkpoint}.Previous(), checkpoint} {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return d.Remove()
}

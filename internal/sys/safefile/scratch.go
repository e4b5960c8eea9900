package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// TemporaryFolder is TMPDIR or else /var/tmp, because /tmp is often kept in memory.
func TemporaryFolder() string { return cmp.Or(os.Getenv("TMPDIR"), "/var/tmp") }

// Scratch makes a temporary file and removes its name at once, so that nothing is left even after a kill.
func Scratch() (*os.File, error) {
	file, err := os.CreateTemp(TemporaryFolder(), "gridboost-*")
	if err != nil {
		return nil, ScratchError(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close() // Nothing was written.
		return nil, ScratchError(err)
	}
	return file, nil
}

// ScratchError names the folder in an error, if there is one, from a file of Scratch.
func ScratchError(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot keep it in a temporary file in %s: %w; TMPDIR chooses another folder",
		TemporaryFolder(), err)
}

// CheckTempDir reports whether folders can be made in os.TempDir. The PDF library panics if they cannot.
func CheckTempDir() error {
	folder, err := os.MkdirTemp("", "gridboost-*")
	if err != nil {
		return fmt.Errorf("a PDF needs a temporary folder: %w; TMPDIR chooses another", err)
	}
	return os.Remove(folder)
}

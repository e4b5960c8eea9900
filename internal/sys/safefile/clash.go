package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// Named is a path with what messages call it, such as the flag that gave it. An empty path was not given.
type Named = struct{ Name, Path string }

// CheckOutputs makes sure that each output can be written, and would replace no input or other output.
// It also has the outputs watched.
func CheckOutputs(inputs []Named, outputs ...Named) error {
	for _, out := range outputs {
		if out.Path == "" {
			continue
		}
		for _, other := range inputs {
			if Same(out.Path, other.Path) && out.Path != "/dev/null" {
				return fmt.Errorf("%s and %s are the same file, %s", other.Name, out.Name, out.Path)
			}
		}
		if err := Clash(out.Path); err != nil {
			return err
		} else if err := Check(out.Path); err != nil {
			return fmt.Errorf("%s: %w", out.Name, err)
		}
		Watch(out)
		inputs = append(inputs, out)
	}
	return nil
}

// ErrReplacesInput marks the refusal to write a file that the command reads.
var ErrReplacesInput = errors.New("which is an input")

// watched has the outputs that existed when they were checked. Only those can turn out to be inputs.
var watched struct {
	sync.Mutex
	outputs []*watchedOutput
}

type watchedOutput struct {
	Named
	info  fs.FileInfo
	clash error // is set once the file is known to be an input
}

// Watch lets Protect find out if an output is also an input.
func Watch(out Named) {
	info, err := os.Stat(out.Path)
	if err == nil && info.Mode().IsRegular() {
		watched.Lock()
		defer watched.Unlock()
		watched.outputs = append(watched.outputs, &watchedOutput{Named: out, info: info})
	}
}

// Unwatch forgets all outputs, at the end of a command.
func Unwatch() {
	watched.Lock()
	defer watched.Unlock()
	watched.outputs = nil
}

// Protect is for every reader of the user's files, since folders, lists and annotations lead to inputs that no flag
// names. It refuses a file that is a watched output. Even if that error is dropped, Check and Write then refuse it.
func Protect(inputs ...string) error {
	watched.Lock()
	defer watched.Unlock()
	if len(watched.outputs) == 0 {
		return nil
	}
	var first error
	for _, path := range inputs {
		info, err := os.Stat(path)
		for _, out := range watched.outputs {
			// Same looks again, as the output may have been replaced, and its inode given to another file.
			if err == nil && os.SameFile(info, out.info) && Same(path, out.Path) {
				out.clash = fmt.Errorf("%s would replace %s, %w", out.Name, path, ErrReplacesInput)
				first = cmp.Or(first, out.clash)
			}
		}
	}
	return first
}

// Clash returns the error that Protect gave for an output, if it gave one.
func Clash(output string) error {
	watched.Lock()
	defer watched.Unlock()
	for _, out := range watched.outputs {
		if out.clash != nil && out.Path == output {
			return out.clash
		}
	}
	return nil
}

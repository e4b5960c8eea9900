package safefile

import (
	"fmt"
	"os"
)

// Named is a path with what messages call it, such as the flag that gave it. An empty path was not given.
type Named = struct{ Name, Path string }

// CheckOutputs makes sure that each output can be written, and would replace no input or other output.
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
		if err := Check(out.Path); err != nil {
			return fmt.Errorf("%s: %w", out.Name, err)
		}
		inputs = append(inputs, out)
	}
	return nil
}

// CheckNotAmong keeps outputs from replacing the files that annotations lead to.
func CheckNotAmong(files []string, outputs ...Named) error {
	for _, out := range outputs {
		if _, err := os.Stat(out.Path); err != nil {
			continue
		}
		for _, file := range files {
			if Same(out.Path, file) {
				return fmt.Errorf("%s would replace %s, which is an input", out.Name, file)
			}
		}
	}
	return nil
}

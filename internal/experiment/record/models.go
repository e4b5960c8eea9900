package record

import "fmt"

// File is a record with the path that it was read from.
type File struct {
	*Run
	Path string
	// Study is set where several studies are compared, and names the one that the run belongs to.
	Study string
}

// ReadFile is Read for a record that will be told from others.
func ReadFile(path string) (File, error) {
	run, err := Read(path)
	return File{Run: run, Path: path}, err
}

// Models makes sure that runs did the same work, as only then can their times be compared.
type Models struct {
	// BySize compares only runs with equally many examples, for weak scaling.
	BySize bool
	first  map[int]File
}

// Add refuses a run whose model differs from an earlier one's.
func (m *Models) Add(runs ...File) error {
	if m.first == nil {
		m.first = map[int]File{}
	}
	for _, run := range runs {
		if run.Interrupted() {
			continue
		}
		size := 0
		if m.BySize {
			size = run.Examples
		}
		first, seen := m.first[size]
		if !seen {
			m.first[size] = run
		} else if first.ModelHash != run.ModelHash {
			return fmt.Errorf("%s and %s have different models (%.8q and %.8q), so their times cannot be merged: %s",
				first.Path, run.Path, first.ModelHash, run.ModelHash, difference(first.Run, run.Run))
		}
	}
	return nil
}

func difference(a, b *Run) string {
	switch {
	case a.Examples != b.Examples:
		return fmt.Sprintf("they have %d and %d examples", a.Examples, b.Examples)
	case a.DataHash != b.DataHash:
		return "their data differs"
	case len(a.Rounds) != len(b.Rounds):
		return fmt.Sprintf("they have %d and %d rounds", len(a.Rounds), len(b.Rounds))
	case a.Version != b.Version:
		return fmt.Sprintf("they come from gridboost %q and %q", a.Version, b.Version)
	}
	return "their data is the same, so look at the learning settings"
}

package study

import "cmp"

// Task is the command that every point of a study runs.
type Task struct {
	// Command is such as "cascade" or "run kmeans", and empty for train.
	Command string `json:"command,omitempty"`
	// Train holds the flags that all points share, whatever the command, each as --name=value, sorted by name.
	Train []string `json:"train"`
	// Operands follow the flags.
	Operands []string `json:"operands,omitempty"`
	// Directory is where the points run, if their arguments may hold relative paths.
	Directory string `json:"directory,omitempty"`
	// ResultsVary says that the result depends on the timing, so that those of two runs need not be equal.
	ResultsVary bool `json:"results_vary,omitempty"`
}

// Name is the command's name.
func (t Task) Name() string { return cmp.Or(t.Command, "train") }

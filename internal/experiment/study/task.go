package study

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/urltext"
)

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

// withoutSecrets is the task as it is stored and compared. A signature that has been renewed makes no other task.
func (t Task) withoutSecrets() Task {
	t.Train = redacted(t.Train)
	return t
}

func redacted(words []string) (clean []string) {
	for _, word := range words {
		clean = append(clean, urltext.RedactWithin(word))
	}
	return clean
}

// differenceFrom describes t where it is not the other task, and is empty if they are the same.
func (t Task) differenceFrom(other Task) string {
	t, other = t.withoutSecrets(), other.withoutSecrets()
	contrast := func(what, there, here string) string {
		return fmt.Sprintf("%s (there: %s; here: %s)", what, there, here)
	}
	switch {
	case t.Command != other.Command:
		return contrast("another command", t.Name(), other.Name())
	case !slices.Equal(t.Train, other.Train):
		what := "other flags"
		if t.Command == "" {
			what = "other training flags"
		}
		return contrast(what, difference(t.Train, other.Train), difference(other.Train, t.Train))
	case !slices.Equal(t.Operands, other.Operands):
		return contrast("other arguments", quoted(t.Operands), quoted(other.Operands))
	case t.Directory != other.Directory:
		return contrast("another working folder", t.Directory, other.Directory)
	}
	return ""
}

func difference(flags, others []string) string {
	only := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return slices.Contains(others, flag) })
	return cmp.Or(strings.Join(only, " "), "nothing more")
}

// NamesOutput reports whether a flag names a file that each point writes in its own folder.
func NamesOutput(flag string) bool {
	return strings.HasPrefix(flag, "save-") ||
		slices.Contains([]string{"checkpoint", "trace", "picture", "plot", "reduced"}, flag)
}

// CheckOutputName refuses a name that would leave a point's folder, or replace one of the study's files there.
func CheckOutputName(flag, name string) error {
	taken := []string{recordName, logName, jobName, "arguments", "hosts", "model.json", "detector", "result"}
	if !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/") {
		return fmt.Errorf("--%s %q: give a name without a folder, as each run writes the file in its own", flag, name)
	} else if slices.Contains(taken, name) {
		return fmt.Errorf("--%s %q: the study uses that name", flag, name)
	}
	return nil
}

// resultName is what --out is called in a point's folder.
func (t Task) resultName() string {
	switch t.Name() {
	case "train":
		return "model.json"
	case "cascade":
		return "detector"
	}
	return "result"
}

// Arguments returns the command line of a point, from the command's name on.
func (s *Study) Arguments(p Point) []string {
	arguments := strings.Fields(s.Name())
	for _, flag := range s.Train {
		switch name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "="); {
		case name == "examples" && s.Weak(): // This counts for one worker, and is replaced below.
		case name == "threads" && p.Threads > 0:
			arguments = append(arguments, "--threads="+strconv.Itoa(p.Threads))
		case NamesOutput(name):
			arguments = append(arguments, "--"+name+"="+s.path(p, filepath.Base(value)))
		default:
			arguments = append(arguments, flag)
		}
	}
	if s.Weak() {
		arguments = append(arguments, "--examples="+strconv.Itoa(s.PerWorker*s.Workers(p.Ranks)))
	}
	if p.Simulated {
		arguments = append(arguments, "--virtual-workers="+strconv.Itoa(p.Ranks-1))
		if s.Platform != "" {
			arguments = append(arguments, "--platform="+s.Platform)
		}
	}
	arguments = append(arguments, "--sched="+p.Policy, "--chunk="+strconv.Itoa(p.Chunk), "--topology="+p.Topology,
		"--out="+s.path(p, s.resultName()), "--report="+s.path(p, recordName))
	if len(s.Operands) == 0 {
		return arguments
	}
	return slices.Concat(arguments, []string{"--"}, s.Operands)
}

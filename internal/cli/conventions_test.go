package cli

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// ownCommands are those that do work, by their words such as "run qap". Cobra's own are left out.
func ownCommands() map[string]*cobra.Command {
	commands := map[string]*cobra.Command{}
	eachCommand((&process{stdout: io.Discard, stderr: io.Discard}).commands(), func(c *cobra.Command) {
		words := strings.TrimPrefix(c.CommandPath(), "gridboost ")
		if !c.HasSubCommands() && !c.Hidden && words != "help" && !strings.HasPrefix(words, "completion") {
			commands[words] = c
		}
	})
	return commands
}

func gridboost(line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Main(append([]string{}, strings.Fields(line)...), &out, &errs) // to cobra, nil means os.Args
	return status, out.String(), errs.String()
}

func TestEveryCommandIsDescribed(t *testing.T) {
	for words, c := range ownCommands() {
		if c.GroupID == "" && c.Parent().GroupID == "" {
			t.Errorf("%s is in no group", words)
		}
		if c.Short == "" || strings.HasSuffix(c.Short, ".") ||
			!strings.HasPrefix(strings.ToLower(c.Long), c.Name()+" ") {
			t.Errorf("%s needs a Short without a full stop, and a Long that starts with its name", words)
		}
		if !strings.Contains(c.Example, "gridboost "+words) {
			t.Errorf("%s has no example", words)
		}
		for line := range strings.Lines(c.Example) {
			line, _, _ = strings.Cut(line, " -- ")
			line = regexp.MustCompile(`.*gridboost`).ReplaceAllString(line, "")
			for _, match := range regexp.MustCompile(` --([a-z-]+)`).FindAllStringSubmatch(line, -1) {
				if flag := c.Flags().Lookup(match[1]); flag == nil || flag.Hidden {
					t.Errorf("an example of %s has --%s, which its help does not list", words, match[1])
				}
			}
		}
	}
}

func TestAFlagIsTheSameEverywhere(t *testing.T) {
	sameHelp := strings.Fields("json out report threads isa kernel features " +
		"variant no-reuse sched topology site slow scale work-dir positive negative")
	sameDefault := strings.Fields("seed threads isa kernel features topology scale")
	exceptions := map[string][]string{
		"study":      {"sched", "chunk", "topology", "virtual-workers", "threads", "out"}, // lists to sweep; a folder
		"simulate":   {"topology"},                                                        // the papers' by default
		"cascade":    {"out", "features"},
		"report":     {"out"},
		"run sort":   {"generate"}, // a count, where map has a class
		"run exec":   {"data"},     // repeatable
		"run kmeans": {"data"},
		"run pca":    {"data"},
	}
	help := func(f *pflag.Flag) string { text, _, _ := strings.Cut(f.Usage, " (default"); return text }
	first, owners := map[string]*pflag.Flag{}, map[string]string{}
	for words, c := range ownCommands() {
		c.Flags().VisitAll(func(f *pflag.Flag) {
			if !regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`).MatchString(f.Name) || strings.HasSuffix(f.Name, "-out") {
				t.Errorf("%s --%s: names are lower-case words, and a further output is --save-NOUN", words, f.Name)
			}
			if _, ours := f.Value.(*durationFlag); f.Value.Type() == "duration" && !ours {
				t.Errorf("%s --%s is not a durationFlag", words, f.Name)
			}
			if f.Hidden || slices.Contains(exceptions[words], f.Name) {
				return
			}
			other := first[f.Name]
			if other == nil {
				first[f.Name], owners[f.Name] = f, words
			} else if f.Value.Type() != other.Value.Type() ||
				slices.Contains(sameHelp, f.Name) && help(f) != help(other) ||
				slices.Contains(sameDefault, f.Name) && f.DefValue != other.DefValue {
				t.Errorf("--%s differs in type, help or default between %s and %s", f.Name, words, owners[f.Name])
			}
		})
	}
}

func TestCommandsHaveTheCommonFlags(t *testing.T) {
	resultIsAFile := []string{"train", "cascade", "traincascade", "export", "study", "report", "run exec", "run sort"}
	for words, c := range ownCommands() {
		onFarm := c.Flags().Lookup("survive") != nil
		for name, wanted := range map[string]bool{
			"out":    words != "traincascade", // which has OpenCV's -data
			"json":   !slices.Contains(resultIsAFile, words),
			"report": onFarm,
		} {
			if wanted && c.Flags().Lookup(name) == nil {
				t.Errorf("%s has no --%s", words, name)
			}
		}
		status, help, _ := gridboost(words + " --help")
		own, shared, _ := strings.Cut(help, "\n"+runtimeHeading+"\n")
		if status != statusDone || strings.Contains(own, "--survive") ||
			strings.Contains(shared, "--survive") != onFarm || strings.Contains(help, "(default 0s)") {
			t.Errorf("%s --help has status %d:\n%s", words, status, help)
		}
	}
}

func TestChoicesAreCompleted(t *testing.T) {
	for line, want := range map[string]string{
		"train --sched": "gss", "simulate --topology": "elect",
		"study --topology": "tree", "select --variant": "gentle",
		"check --features": "lbp", "map --heuristic": "minmin", "run qap --place": "minmin", "detect --isa": "avx2",
	} {
		var out strings.Builder
		Main(slices.Concat([]string{cobra.ShellCompRequestCmd}, strings.Fields(line), []string{""}), &out, io.Discard)
		if !slices.Contains(strings.Fields(out.String()), want) {
			t.Errorf("%s completes to %q, without %s", line, &out, want)
		}
	}
}

func isRefused(t *testing.T, line, naming string) {
	t.Helper()
	status, stdout, stderr := gridboost(line)
	if status != statusUsage || stdout != "" && !strings.HasPrefix(line, "check") || // which lists what it found
		!strings.HasPrefix(stderr, "gridboost: ") || strings.Count(stderr, "\n") != 1 ||
		!strings.Contains(stdout+stderr, naming) {
		t.Errorf("gridboost %s: want status 2 and one line naming %q, got %d, %q and %q",
			line, naming, status, stdout, stderr)
	}
}

func TestBadUsageIsOneLineAndStatus2(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, naming := range map[string]string{
		"": "train", "bogus": "bogus", "run": "qap", "run bogus": "bogus",
		"help bogus": "bogus", "help run bogus": "bogus",
		"completion": "bash", "completion bogus": "bogus",
	} {
		isRefused(t, line, naming)
	}
	// Each line would be right if the file "absent" were there. OUT is a new file or folder.
	lines := map[string]string{
		"train":        "--out OUT --data absent --labels absent",
		"predict":      "--out OUT --model absent --data absent",
		"eval":         "--out OUT --model absent --data absent",
		"select":       "--out OUT --data absent --target y",
		"check":        "--out OUT --pos absent",
		"cascade":      "--out OUT --pos absent",
		"traincascade": "-data OUT -vec absent -bg absent",
		"detect":       "--out OUT --cascade absent absent",
		"export":       "--out OUT --cascade absent",
		"doctor":       "--out OUT",
		"study":        "--out OUT --ranks 1 -- --data absent --labels absent",
		"report":       "--out OUT absent",
		"simulate":     "--out OUT --from absent",
		"map":          "--out OUT --etc absent",
		"run qap":      "--out OUT absent",
		"run lshaped":  "--out OUT absent",
		"run kmeans":   "--out OUT --data absent --clusters 2",
		"run pca":      "--out OUT --data absent",
		"run exec":     "--out OUT --fragment absent -- cat {fragment}",
		"run sort":     "--out OUT absent",
	}
	if err := os.WriteFile("plain", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for words, c := range ownCommands() {
		flags, known := lines[words]
		if !known {
			t.Fatalf("%s needs a line in this test", words)
		}
		with := func(out string) string { return words + " " + strings.Replace(flags, "OUT", out, 1) }
		isRefused(t, words+" --bogus", "--bogus")
		if c.ValidateArgs([]string{"stray"}) != nil {
			isRefused(t, with("new")+" stray", "stray")
		}
		switch words {
		case "doctor": // it has no input
			isRefused(t, with("plain/new"), "plain")
		case "check":
			isRefused(t, with("plain/new"), "plain")
			isRefused(t, "check --pos absent", "absent")
		case "detect", "study", "report", "run exec": // they read their inputs first
			isRefused(t, with("new"), "absent")
		default:
			isRefused(t, with("plain/new"), "plain")
			isRefused(t, with("new-"+c.Name()), "absent")
		}
		if !slices.Contains([]string{"doctor", "study", "report", "cascade",
			"traincascade", "detect", "run sort", "run lshaped"}, words) {
			isRefused(t, strings.ReplaceAll(with("plain"), "absent", "plain"), "the same file")
		}
	}
}

package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/cli"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// checkPage has man show the command's page, and looks there for all of its help.
func checkPage(t *testing.T, command *cobra.Command) {
	t.Helper()
	var warnings bytes.Buffer
	man := exec.CommandContext(t.Context(), mpitest.Need(t, "man"), "--warnings", "--local-file", "-")
	man.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "MANWIDTH=80"}
	man.Stdin, man.Stderr = bytes.NewReader(manualPage(command, "1.0")), &warnings
	shown, err := man.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("%s: %v: %s", command.CommandPath(), err, &warnings)
	}
	wanted := []string{command.Short, command.Long, command.Example}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, usage := pflag.UnquoteUsage(flag); !flag.Hidden {
			wanted = append(wanted, "--"+flag.Name, usage)
		}
	})
	for _, child := range subcommands(command) {
		wanted = append(wanted, pageName(child))
		checkPage(t, child)
	}
	for _, text := range wanted {
		if !strings.Contains(words(string(shown)), words(text)) {
			t.Errorf("the page of %s lacks %q:\n%s", command.CommandPath(), text, shown)
		}
	}
}

func TestEveryCommandsHelpIsOnItsPage(t *testing.T) { checkPage(t, cli.Commands()) }

func TestMarkupStaysText(t *testing.T) {
	const text = `<in> *.txt _a_ {query} 'q' "d" \n \fB ~/x ^y --z 24×24`
	command := &cobra.Command{Use: "odd", Short: text, Long: ".SH " + text + "\n'br `b`", Example: "  odd " + text}
	command.Flags().String("flag", "", "."+text)
	checkPage(t, command)
}

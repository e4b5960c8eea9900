package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// page is a manual page in roff. Cobra's own generator reads help as Markdown, which loses <, * and _.
type page struct{ bytes.Buffer }

func manualPage(command *cobra.Command, version string) []byte {
	var p page
	fmt.Fprintf(&p, ".TH %s 1 \"\" \"gridboost %s\" \"gridboost manual\"\n.nh\n.ad l\n",
		strings.ToUpper(pageName(command)), version)
	fmt.Fprintf(&p, ".SH NAME\n%s \\- %s\n", pageName(command), escape(command.Short))
	p.section("SYNOPSIS", synopsis(command))
	p.section("DESCRIPTION", cmp.Or(command.Long, command.Short+"."))
	if children := subcommands(command); len(children) > 0 {
		p.WriteString(".SH COMMANDS\n")
		for _, child := range children {
			p.item(pageName(child)+"(1)", child.Short)
		}
	}
	p.options(command)
	p.section("EXAMPLES", command.Example)
	if parent := command.Parent(); parent != nil {
		p.section("SEE ALSO", pageName(parent)+"(1)")
	} else {
		p.section("SEE ALSO",
			"The manual starts at share/doc/gridboost/README.md, under /usr or wherever the release was unpacked.")
	}
	return p.Bytes()
}

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func subcommands(command *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(command.Commands()), func(c *cobra.Command) bool {
		return !c.IsAvailableCommand()
	})
}

func synopsis(command *cobra.Command) string {
	if command.HasAvailableSubCommands() {
		return command.CommandPath() + " COMMAND [flags]"
	}
	return command.UseLine()
}

// section fills prose, and keeps indented lines, which are tables and commands, as they are.
func (p *page) section(title, text string) {
	if text == "" {
		return
	}
	fmt.Fprintf(p, ".SH %s\n", title)
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "":
			p.WriteString(".PP\n")
		case !strings.HasPrefix(line, trimmed):
			fmt.Fprintf(p, ".nf\n%s\n.fi\n", escape(strings.ReplaceAll(line, "\t", "  ")))
		default:
			fmt.Fprintln(p, escape(line))
		}
	}
}

func (p *page) item(term, meaning string) {
	fmt.Fprintf(p, ".TP\n\\fB%s\\fR\n%s\n", escape(term), escape(meaning))
}

func (p *page) options(command *cobra.Command) {
	command.InitDefaultHelpFlag()
	p.WriteString(".SH OPTIONS\n")
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		// Only pflag's own listing knows when and how to show a default.
		var alone pflag.FlagSet
		alone.AddFlag(flag)
		term, meaning, _ := strings.Cut(strings.TrimSpace(alone.FlagUsages()), "  ")
		p.item(term, strings.Join(strings.Fields(meaning), " "))
	})
}

// Left alone, roff turns these into typographer's signs, which cannot be pasted into a shell.
var literals = map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '`': `\(ga`, '"': `\(dq`, '^': `\(ha`, '~': `\(ti`}

// escape turns one line of text into roff.
func escape(line string) string {
	var roff strings.Builder
	if strings.HasPrefix(line, ".") {
		roff.WriteString(`\&`)
	}
	for _, r := range line {
		switch literal, special := literals[r]; {
		case special:
			roff.WriteString(literal)
		case r > '~':
			fmt.Fprintf(&roff, `\[u%04X]`, r)
		default:
			roff.WriteRune(r)
		}
	}
	return roff.String()
}

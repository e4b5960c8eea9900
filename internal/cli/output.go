package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/sys/jsonout"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// resultFlags say where a command's result goes, and in which form.
type resultFlags struct {
	out  string
	json bool
}

func (r *resultFlags) register(flags *pflag.FlagSet) {
	addJSON(flags, &r.json)
	addOut(flags, &r.out)
}

func (r resultFlags) path() namedPath { return namedPath{"--out", r.out} }

// writer returns a function that writes value as JSON under --json, and otherwise returns text.
func (r resultFlags) writer(value any, text func(io.Writer) error) func(io.Writer) error {
	if r.json {
		return func(w io.Writer) error { return jsonout.Write(w, value) }
	}
	return text
}

func (p *process) writeResult(r resultFlags, value any, text func(io.Writer) error) error {
	return p.write(r.out, r.writer(value, text))
}

// write writes to a file, or to standard output if there is no path.
func (p *process) write(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(p.stdout)
	}
	return safefile.Write(path, write)
}

// verbatim returns a function that writes text that is complete already.
func verbatim[T string | []byte](text T) func(io.Writer) error {
	return func(w io.Writer) error { _, err := w.Write([]byte(text)); return err }
}

func saveIfNamed(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return safefile.Write(path, write)
}

type namedPath = safefile.Named

// checkOutputs refuses, as bad input, an output that cannot be written or would replace another file of the command.
func checkOutputs(inputs []namedPath, outputs ...namedPath) error {
	return badInput(safefile.CheckOutputs(inputs, outputs...))
}

// plotFormat is the format that the name given to --plot asks for, if one is given.
func plotFormat(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if path != "" && !slices.Contains([]string{"svg", "png", "pdf"}, format) {
		return "", fmt.Errorf("--plot: %s must end in .svg, .png or .pdf", path)
	}
	if format == "pdf" {
		return format, safefile.CheckTempDir()
	}
	return format, nil
}

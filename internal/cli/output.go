package cli

import (
	"fmt"
	"io"
	"os"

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

// writer writes value under --json, and is otherwise text.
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

func (p *process) writeBytes(path string, data []byte) error {
	return p.write(path, func(w io.Writer) error { _, err := w.Write(data); return err })
}

func plainText(text string) func(io.Writer) error {
	return func(w io.Writer) error { _, err := io.WriteString(w, text); return err }
}

func saveIfNamed(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return safefile.Write(path, write)
}

func (p *process) warn(warnings ...string) { newStatusLine(p.stderr).warn(warnings...) }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// namedPath is a path with the flag that gave it. It is empty if the flag was not given.
type namedPath struct{ flag, path string }

// checkOutputs makes sure that each output can be written, and would replace no input or other output.
func checkOutputs(inputs []namedPath, outputs ...namedPath) error {
	for _, out := range outputs {
		if out.path == "" {
			continue
		}
		for _, other := range inputs {
			if safefile.Same(out.path, other.path) && out.path != "/dev/null" {
				return fmt.Errorf("%s and %s are the same file, %s", other.flag, out.flag, out.path)
			}
		}
		if err := safefile.Check(out.path); err != nil {
			return fmt.Errorf("%s: %w", out.flag, err)
		}
		inputs = append(inputs, out)
	}
	return nil
}

// checkNoneIsRead keeps outputs from replacing the files that annotations lead to.
func checkNoneIsRead(files []string, outputs ...namedPath) error {
	for _, out := range outputs {
		if _, err := os.Stat(out.path); err != nil {
			continue
		}
		for _, file := range files {
			if safefile.Same(out.path, file) {
				return fmt.Errorf("%s would replace %s, which is an input", out.flag, file)
			}
		}
	}
	return nil
}

package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/imageset"
	"github.com/gridboost/gridboost/internal/safefile"
)

// dataFlags say where the examples are.
type dataFlags struct{ imageset.Source }

func (d *dataFlags) register(flags *pflag.FlagSet, labelled bool) {
	flags.StringVar(&d.Data, "data", "", "images (a NumPy or IDX `file`, or a folder) or a table (CSV, TSV, NumPy, LIBSVM or xlsx); gzip too")
	if !labelled {
		return
	}
	flags.StringVar(&d.Labels, "labels", "", "their labels: a NumPy, IDX or text `file`")
	flags.StringVar(&d.Pos, "pos", "", "instead of --data: a `folder` or .vec of positive crops")
	flags.StringVar(&d.Neg, "neg", "", "and a `folder` or .vec of negative crops")
	flags.StringVar(&d.Positive, "positive", "", "the `label` of the positive class")
	flags.StringVar(&d.Negative, "negative", "", "the `label` of the negative class (default: all the rest)")
}

// loadLabelled loads examples that must have labels.
func (d *dataFlags) loadLabelled() (*imageset.Set, error) {
	set, err := imageset.Load(d.Source)
	if err == nil && set.Positive == nil {
		err = fmt.Errorf("%s has no labels: give --labels, or two folders as --pos and --neg", d.Data)
	}
	return set, err
}

func (d *dataFlags) inputs() []namedPath {
	return []namedPath{{"--data", d.Data}, {"--labels", d.Labels}, {"--pos", d.Pos}, {"--neg", d.Neg}}
}

func imagesOf(set *imageset.Set) haar.Images {
	return haar.Images{Width: set.Width, Height: set.Height, Pixels: set.Pixels}
}

// windowFlag is a size written WxH.
type windowFlag struct{ width, height *int }

func (w windowFlag) Type() string { return "WxH" }

func (w windowFlag) String() string {
	if *w.width == 0 {
		return ""
	}
	return fmt.Sprintf("%dx%d", *w.width, *w.height)
}

func (w windowFlag) Set(text string) error {
	width, height, oblong := strings.Cut(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x")
	if !oblong {
		height = width
	}
	var errs [2]error
	*w.width, errs[0] = strconv.Atoi(width)
	*w.height, errs[1] = strconv.Atoi(height)
	if errs != [2]error{} {
		return errors.New("write a width and a height, such as 24x24")
	}
	return haar.CheckWindow(*w.width, *w.height, haar.None)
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

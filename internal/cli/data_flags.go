package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/input/imageset"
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
	addClasses(flags, &d.Positive, &d.Negative)
}

func (d *dataFlags) load() (*imageset.Set, error) { return imageset.Load(d.Source) }

// loadLabelled loads examples that must have labels.
func (d *dataFlags) loadLabelled() (*imageset.Set, error) {
	set, err := d.load()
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

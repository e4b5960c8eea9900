package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/evaluate/selection"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/tabular"
)

// validationFlags say which examples train holds out: a fraction of its data, or those of a file.
type validationFlags struct {
	path, labels string
	fraction     float64
}

func (v *validationFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&v.path, "validation", "",
		"held-out data that measures each round and calibrates probabilities: a `file`, or a fraction such as 0.2")
	flags.StringVar(&v.labels, "validation-labels", "", "a `file` with its labels, as for --labels")
}

// isFraction tells a number from a path. A file with such a name can be given as ./0.2.
func isFraction(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return err == nil
}

func (v *validationFlags) resolve(patience int, data dataFlags) error {
	if isFraction(v.path) {
		if v.fraction, _ = strconv.ParseFloat(v.path, 64); !(v.fraction > 0 && v.fraction < 1) {
			return fmt.Errorf("--validation %s is out of range: a fraction is above 0 and below 1", v.path)
		}
		v.path = ""
	}
	switch {
	case patience > 0 && v.path == "" && v.fraction == 0:
		return errors.New("--patience needs --validation: a file, or a fraction such as 0.2")
	case v.labels != "" && v.path == "":
		return errors.New("--validation-labels needs a file as --validation")
	case v.path != "" && v.labels == "" && data.Labels != "":
		return fmt.Errorf("%s needs its labels as --validation-labels, since the training data has --labels", v.path)
	}
	return nil
}

func (v *validationFlags) inputs() []namedPath {
	return []namedPath{{"--validation", v.path}, {"--validation-labels", v.labels}}
}

// holdOutRows returns the rows to train on, with their Validation if there is any.
func (t *trainer) holdOutRows(set *tabular.Set) (*boost.Rows, error) {
	switch v := t.validation; {
	case v.fraction > 0:
		training, held, err := selection.HoldOut(set.Labels, set.Groups, v.fraction)
		if err != nil {
			return nil, fmt.Errorf("--validation: %w", err)
		}
		rows := set.Subset(training)
		rows.Validation = set.Subset(held)
		return rows, nil
	case v.path != "":
		source := t.table.Source
		source.Data, source.Labels = v.path, v.labels
		held, err := tabular.LoadLike(set.Rows, source)
		if err != nil {
			return nil, err
		}
		t.warn(held.Warnings...)
		set.Validation = held.Rows
	}
	return set.Rows, nil
}

// holdOutImages returns no held-out images without --validation.
func (t *trainer) holdOutImages(set *imageset.Set) (training, held *imageset.Set, err error) {
	switch v := t.validation; {
	case v.fraction > 0:
		training, held, err := selection.HoldOut(set.Labels(), nil, v.fraction)
		if err != nil {
			return nil, nil, fmt.Errorf("--validation: %w", err)
		}
		return set.Subset(training), set.Subset(held), nil
	case v.path != "":
		held, err = imageset.Load(imageset.Source{
			Data: v.path, Labels: v.labels, Negative: set.Classes[0], Positive: set.Classes[1],
			Width: set.Width, Height: set.Height, Memory: t.data.Memory,
		})
		if err != nil {
			return nil, nil, err
		}
		if t.warn(held.Warnings...); held.Positive == nil {
			return nil, nil, fmt.Errorf("%s has no labels: give --validation-labels, or the subfolders %q and %q",
				v.path, set.Classes[0], set.Classes[1])
		}
	}
	return set, held, nil
}

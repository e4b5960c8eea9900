package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/input/tabular"
)

// train is called on every rank, and rank 0 alone loads the data or says what is wrong with it.
func (t *trainer) train(ctx context.Context, c comm.Comm, flags *pflag.FlagSet, progress *progress) (*boost.Result, error) {
	isTable, mixUp := t.isTable(flags)
	check := func() error {
		if mixUp != nil {
			return mixUp
		}
		return checkOutputs(t.data.inputs(), append(t.outputs(), t.farm.outputs()...)...)
	}
	if isTable {
		return boost.TrainTable(ctx, c, t.training, checkedLoad(check, progress, t.loadTable))
	}
	return boost.TrainImages(ctx, c, t.training, checkedLoad(check, progress, t.loadImages))
}

func checkedLoad[Data any](check func() error, progress *progress, load func(*progress) (*Data, error)) func() (*Data, error) {
	return func() (*Data, error) {
		if err := check(); err != nil {
			return nil, badInput(err)
		}
		data, err := load(progress)
		if err != nil {
			return nil, badInput(err)
		}
		releaseGarbage()
		return data, nil
	}
}

// isTable tells tables from images by the flags, and else by the content of --data.
func (t *trainer) isTable(flags *pflag.FlagSet) (bool, error) {
	forImages, forTables := firstGiven(flags, imageOnlyFlags), firstGiven(flags, tableOnlyFlags)
	switch look := tabular.LookAt(t.data.Data); {
	case forImages != "" && forTables != "":
		return false, fmt.Errorf("%s is for images, but %s is for tables", forImages, forTables)
	case forImages != "" && look == tabular.Text:
		return false, fmt.Errorf("%s is for images, but %s holds text or a workbook", forImages, t.data.Data)
	case forTables != "" && look == tabular.NoTable:
		return false, fmt.Errorf("%s is for tables, and %s is none", forTables, t.data.Data)
	default:
		return forTables != "" || forImages == "" && look >= tabular.Matrix, nil
	}
}

package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/evaluate/onnx"
	"github.com/gridboost/gridboost/internal/evaluate/score"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// onnxExporter is the part of the export command that writes a model of a table.
type onnxExporter struct {
	*process
	model, out    string
	probabilities bool
	table         tableFlags
	// own names its flags, and others those of the rest of the command.
	own, others []string
}

// register comes after the command's other flags.
func (e *onnxExporter) register(command *cobra.Command) {
	flags := newFlagSet()
	flags.StringVar(&e.model, "model", "", "the `file` of a model of a table")
	flags.StringVar(&e.out, "onnx", "", "the `file` for that model as ONNX")
	flags.BoolVar(&e.probabilities, "probabilities", false, "add an output with each class's probability")
	e.table.registerAll(flags)
	flags.Lookup("data").Usage = "the training table's `file`, for the order of columns (default: MODEL.columns)"
	command.Flags().VisitAll(func(f *pflag.Flag) { e.others = append(e.others, f.Name) })
	flags.VisitAll(func(f *pflag.Flag) { e.own = append(e.own, f.Name) })
	command.Flags().AddFlagSet(flags)
}

func (e *onnxExporter) checkFlags(flags *pflag.FlagSet) error {
	if other := firstGiven(flags, e.others); other != "" {
		return fmt.Errorf("%s is for ONNX, and does not go with %s", firstGiven(flags, e.own), other)
	}
	if e.model == "" || e.out == "" {
		return errors.New("writing ONNX needs both --model and --onnx")
	}
	reading := cmp.Or(firstGiven(flags, tableOnlyFlags), firstGiven(flags, []string{"labels", "positive", "negative"}))
	if reading != "" && e.table.Data == "" {
		return fmt.Errorf("%s needs --data", reading)
	}
	return nil
}

func (e *onnxExporter) run(flags *pflag.FlagSet) error {
	if err := e.checkFlags(flags); err != nil {
		return badInput(err)
	}
	inputs := []namedPath{
		{"--model", e.model}, {"--data", e.table.Data}, {"--labels", e.table.Labels},
		{"the model's list of columns", onnx.LayoutPath(e.model)},
	}
	if err := checkOutputs(inputs, namedPath{"--onnx", e.out}); err != nil {
		return err
	}
	file, err := e.convert()
	if err != nil {
		return badInput(err)
	}
	return e.write(e.out, verbatim(file))
}

func (e *onnxExporter) convert() ([]byte, error) {
	var modelFile []byte
	model, err := infile.Parse(e.model, func(file []byte) (*boost.Model, error) {
		modelFile = file
		return score.DecodeModel(file)
	})
	if err != nil {
		return nil, err
	}
	if err := onnx.Check(model); err != nil {
		return nil, infile.Error(e.model, err)
	}
	options := onnx.Options{Probabilities: e.probabilities}
	if e.table.Data != "" {
		e.table.Memory = host.Room(0)
		set, err := tabular.Load(e.table.Source)
		if err != nil {
			return nil, err
		}
		e.warn(set.Warnings...)
		options.Layout = onnx.LayoutOf(model, set.Table.Columns)
	} else if !onnx.HasCategories(model.Columns()) {
		options.Layout = e.savedLayout(modelFile, model)
	}
	file, warnings, err := onnx.Encode(model, options)
	e.warn(warnings...)
	return file, infile.Error(cmp.Or(e.table.Data, e.model), err)
}

func (e *onnxExporter) savedLayout(modelFile []byte, model *boost.Model) (layout *onnx.Layout) {
	err := errors.New("the model is in no regular file")
	if path := onnx.LayoutPath(e.model); path != "" {
		layout, err = onnx.LoadLayout(path, modelFile, model)
	}
	if err != nil && model.Columns() != nil {
		e.warn(fmt.Sprintf("the order of the columns is unknown (%v), so each is an input of its own; "+
			"for one matrix, give the training table as --data", err))
	}
	return layout
}

// saveLayout keeps the order of a table's columns beside the model, for export.
func (t *trainer) saveLayout(model *boost.Model, modelFile []byte) {
	if path := onnx.LayoutPath(t.out); path != "" && t.rows != nil {
		if err := onnx.SaveLayout(path, modelFile, onnx.LayoutOf(model, t.rows.Table.Columns)); err != nil {
			t.warn(fmt.Sprintf("the order of the columns is not saved, so export --onnx will need --data: %v", err))
		}
	}
}

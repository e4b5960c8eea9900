package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/evaluate/score"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

func (p *process) predictCommand() *cobra.Command {
	var s scorer
	var probabilities bool
	command := &cobra.Command{
		Use:   "predict",
		Short: "Classify images or the rows of a table with a model",
		Long: `Predict writes CSV with the columns id, label and score, or a JSON list of the same. A score
above 0 means the positive class. Images are resized to the model's window.
A table's columns are found by name.`,
		Example: `  gridboost predict --model model.json --data x.npy
  gridboost predict --model model.json --data patients.csv --id patient
  gridboost predict --model model.json --data crops/ --out labels.csv`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(*cobra.Command, []string) error {
			examples, err := p.classify(&s, false)
			if err != nil {
				return err
			}
			predictions, asCSV := examples.Predictions(probabilities)
			return p.writeResult(s.result, predictions, asCSV)
		}),
	}
	s.register(command, false)
	command.Flags().BoolVar(&probabilities, "probabilities", false,
		"add a column p_CLASS for each class; they are calibrated if train had --validation")
	_ = command.MarkFlagRequired("model") // the flags exist
	_ = command.MarkFlagRequired("data")
	return command
}

// scorer is what predict and eval share: a model, data and an output.
type scorer struct {
	modelPath string
	result    resultFlags
	data      dataFlags
	table     tableFlags
	flags     *pflag.FlagSet
}

func (s *scorer) register(command *cobra.Command, labelled bool) {
	flags := command.Flags()
	flags.StringVar(&s.modelPath, "model", "", "the model's `file`")
	s.flags = flags
	s.data.register(flags, labelled)
	flags.AddFlagSet(s.table.readingFlags())
	s.result.register(flags)
}

// classify applies the model to the data.
func (p *process) classify(s *scorer, labelled bool) (*score.Examples, error) {
	if err := checkOutputs(append(s.data.inputs(), namedPath{"--model", s.modelPath}), s.result.path()); err != nil {
		return nil, err
	}
	model, err := infile.Parse(s.modelPath, score.DecodeModel)
	if err == nil {
		err = s.checkKind(model)
	}
	if err != nil {
		return nil, badInput(err)
	}
	if model.IsTable() {
		s.table.adopt(s.data)
		set, err := tabular.LoadFor(model, s.table.Source, labelled)
		if err != nil {
			return nil, badInput(err)
		}
		p.warn(set.Warnings...)
		return score.Table(model, set)
	}
	s.data.Width, s.data.Height = model.Window[0], model.Window[1]
	if labelled && s.data.Positive == "" && s.data.Negative == "" {
		s.data.Negative, s.data.Positive = model.Classes[0], model.Classes[1]
	}
	set, err := s.data.load(labelled)
	if err != nil {
		return nil, badInput(err)
	}
	p.warn(set.Warnings...)
	if labelled && set.Dropped > 0 {
		p.warn(fmt.Sprintf("skipped %s of neither class %q nor %q",
			plural.Count(set.Dropped, "example"), set.Classes[1], set.Classes[0]))
	}
	return score.Images(model, set)
}

// checkKind refuses flags and data of another kind than the model takes.
func (s *scorer) checkKind(model *boost.Model) error {
	takes, foreign, wrongLook := "images", tableOnlyFlags, tabular.Text
	if model.IsTable() {
		takes, foreign, wrongLook = "a table", imageOnlyFlags, tabular.NoTable
	}
	if flag := firstGiven(s.flags, foreign); flag != "" {
		return fmt.Errorf("%s does not apply, as the model %s takes %s", flag, s.modelPath, takes)
	}
	if tabular.LookAt(s.data.Data) == wrongLook {
		return fmt.Errorf("%s: the model %s takes %s, and this is something else", s.data.Data, s.modelPath, takes)
	}
	return nil
}

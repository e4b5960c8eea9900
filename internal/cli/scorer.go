package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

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

// readModel also makes the data load at the model's size.
func (s *scorer) readModel() (*boost.Model, error) {
	if err := checkOutputs(append(s.data.inputs(), namedPath{"--model", s.modelPath}), s.result.path()); err != nil {
		return nil, err
	}
	model, err := jsonfile.Read(s.modelPath, decodeModel)
	if err == nil {
		s.data.Width, s.data.Height = model.Window[0], model.Window[1]
		err = s.checkKind(model)
	}
	return model, err
}

// decodeModel explains the likeliest mix-up, as train writes two JSON files side by side.
func decodeModel(file []byte) (*boost.Model, error) {
	model, err := boost.DecodeModel(file)
	if err != nil {
		if _, notRecord := record.Decode(file); notRecord == nil {
			err = errors.New("it is a run record, not a model: give the file that train wrote with --out")
		}
	}
	return model, err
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

func (p *process) scoreImages(model *boost.Model, load func() (*imageset.Set, error)) (*imageset.Set, []float64, error) {
	set, err := load()
	if err != nil {
		return nil, nil, badInput(err)
	}
	p.warn(set.Warnings...)
	scores, err := model.Score(imagesOf(set))
	return set, scores, err
}

func (p *process) scoreTable(s *scorer, model *boost.Model, labelled bool) (*tabular.Set, []boost.Prediction, error) {
	s.table.adopt(s.data)
	set, err := tabular.LoadFor(model, s.table.Source, labelled)
	if err != nil {
		return nil, nil, badInput(err)
	}
	p.warn(set.Warnings...)
	predictions, err := model.Predict(set.Table)
	return set, predictions, err
}

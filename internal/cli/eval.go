package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/evaluate/recall"
	"github.com/gridboost/gridboost/internal/input/annotated"
)

func (p *process) evalCommand() *cobra.Command {
	var s scorer
	var scenes sceneFlags
	command := &cobra.Command{
		Use:   "eval",
		Short: "Measure a model on labelled data, or a detector on annotated scenes",
		Long: `Eval prints a model's error, the counts of mistakes, the area under the ROC curve and the log loss.
It uses the model's window, and its two classes unless others are named.
For a detector, it prints the average precision, and the recall against the false boxes per image.`,
		Example: `  gridboost eval --model model.json --data test_x.npy --labels test_y.npy
  gridboost eval --model model.json --pos faces/ --neg others/ --json
  gridboost eval --cascade cascade.xml --scenes val.json --plot curve.png --misses misses.png`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(command *cobra.Command, _ []string) error {
			if err := checkEvalFlags(command.Flags()); err != nil {
				return badInput(err)
			}
			if scenes.cascadePath != "" {
				return p.evalScenes(command.Flags(), &scenes, s.result)
			}
			examples, err := p.classify(&s, true)
			if err != nil {
				return err
			}
			evaluation := examples.Evaluate()
			return p.writeResult(s.result, evaluation, evaluation.WriteText)
		}),
	}
	s.register(command, true)
	scenes.register(command.Flags())
	return command
}

// checkEvalFlags refuses the flags of one use of eval in the other.
func checkEvalFlags(flags *pflag.FlagSet) error {
	given := func(name string) bool { return flags.Lookup(name).Value.String() != "" }
	owner, foreign := "cascade", "scenes class images iou false-per-image scale neighbors plot misses"
	switch {
	case given("model") == given("cascade"):
		return errors.New("give either --model with labelled images, or --cascade with --scenes")
	case given("cascade"):
		owner, foreign = "model", "data labels pos neg positive negative "+strings.Join(tableOnlyFlags, " ")
	}
	if flag := firstGiven(flags, strings.Fields(foreign)); flag != "" {
		return fmt.Errorf("%s goes with --%s", flag, owner)
	}
	if given("cascade") && !given("scenes") {
		return errors.New("--cascade needs --scenes, the annotations of the photos to test on")
	}
	return nil
}

// sceneFlags holds the flags of eval for a cascade.
type sceneFlags struct {
	cascadePath, plot, misses string
	scenes                    sampleFlags
	recall.Settings
}

func (f *sceneFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.cascadePath, "cascade", "", "instead of --model: the `file` of a detector, JSON or XML")
	flags.StringVar(&f.scenes.Pos, "scenes", "",
		"and the `path` of annotations: "+annotated.Formats)
	f.scenes.registerChoice(flags)
	flags.Float64Var(&f.IoU, "iou", 0.3, "the intersection over union from which a box finds an object")
	flags.Float64Var(&f.FalsePerImage, "false-per-image", 0.5,
		"the `number` of false boxes at which to report the recall")
	addScale(flags, &f.Scale)
	flags.IntVar(&f.Neighbors, "neighbors", 3, "for XML: the `number` that detect is given, for the average precision")
	addPlot(flags, &f.plot, "recall against false boxes")
	flags.StringVar(&f.misses, "misses", "", "a PNG `file` for a picture of the objects that were missed")
}

func (p *process) evalScenes(flags *pflag.FlagSet, f *sceneFlags, result resultFlags) error {
	format, err := plotFormat(f.plot)
	inputs := []namedPath{{"--cascade", f.cascadePath}, {"--scenes", f.scenes.Pos}}
	outputs := []namedPath{result.path(), {"--plot", f.plot}, {"--misses", f.misses}}
	if err := cmp.Or(f.Check(), err, checkOutputs(inputs, outputs...)); err != nil {
		return badInput(err)
	}
	detector, err := readDetector(f.cascadePath, flags, &f.DetectOptions)
	if err != nil {
		return badInput(err)
	}
	scenes, err := annotated.LoadScenes(f.scenes.Source)
	if err := cmp.Or(checkOutputs(nil, outputs...), err); err != nil { // Reading may have shown that one is an input.
		return badInput(err)
	}
	p.warn(scenes.Warnings...)
	e, err := f.Measure(detector, scenes.Photos)
	if err != nil {
		return err
	}
	title := filepath.Base(f.cascadePath) + ": " + e.Size()
	plot := func(w io.Writer) error { return e.Curve.Plot(w, format, title, e.FalsePerImage) }
	return cmp.Or(p.writeResult(result, e, verbatim(e.Text())),
		saveIfNamed(f.plot, plot), saveIfNamed(f.misses, e.DrawMisses))
}

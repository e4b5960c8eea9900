package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/findings"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// checker is the check command.
type checker struct {
	*process
	samples           sampleFlags
	features, picture string
	result            resultFlags
}

func (p *process) checkCommand() *cobra.Command {
	c := &checker{process: p}
	command := &cobra.Command{
		Use:   "check",
		Short: "List every problem in a detector's training data",
		Long: "Check reads the positives and backgrounds as cascade does. It lists every problem, proposes a window\n" +
			"and estimates the memory. The exit status is 2 if training would be refused.",
		Example: `  gridboost check --pos info.dat --neg bg.txt --picture crops.png
  gridboost check --pos data.yaml --class dog --json`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(*cobra.Command, []string) error { return c.run() }),
	}
	flags := command.Flags()
	c.samples.register(flags)
	addFeatures(flags, &c.features)
	c.result.register(flags)
	addPicture(flags, &c.picture, "the crops, as training sees them")
	addFormerName(flags, "sheet", "picture")
	_ = command.MarkFlagRequired("pos") // the flag exists
	return command
}

func (c *checker) run() error {
	if c.features == channelFeatures {
		return badInput(errors.New("check judges the grey crops that Haar and LBP learn from; " +
			"with --features lbp it lists the problems in the files, which are the same for channels"))
	}
	settings, err := cascade.Settings{Recipe: cascade.Recipe{Features: c.features}}.WithDefaults()
	if err != nil {
		return badInput(err)
	}
	outputs := []namedPath{c.result.path(), {"--picture", c.picture}}
	if err := checkOutputs([]namedPath{{"--pos", c.samples.Pos}, {"--neg", c.samples.Neg}}, outputs...); err != nil {
		return err
	}
	survey := annotated.Inspect(c.samples.Source, settings.NeedsContrast())
	if err := checkOutputs(nil, outputs...); err != nil { // Reading may have shown that one is an input.
		return err
	}
	found := findings.Of(survey, settings.Features)
	err = c.writeResult(c.result, found, verbatim(found.Text()))
	if err == nil && found.Positives > 0 {
		err = saveIfNamed(c.picture, func(w io.Writer) error { return findings.DrawCrops(w, survey) })
	}
	if err == nil && found.Errors > 0 {
		err = badInput(fmt.Errorf("training would be refused: %s", plural.Count(found.Errors, "error")))
	}
	return err
}

package cli

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/input/annotated"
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
	if _, err := (cascade.Settings{Recipe: cascade.Recipe{Features: c.features}}).WithDefaults(); err != nil {
		return badInput(err)
	}
	outputs := []namedPath{c.result.path(), {"--picture", c.picture}}
	if err := checkOutputs([]namedPath{{"--pos", c.samples.Pos}, {"--neg", c.samples.Neg}}, outputs...); err != nil {
		return badInput(err)
	}
	survey := annotated.Inspect(c.samples.Source, c.features != boost.LBP)
	if err := checkNoneIsRead(survey.Files, outputs...); err != nil {
		return badInput(err)
	}
	findings := findingsOf(survey, cmp.Or(c.features, "basic"))
	err := c.writeResult(c.result, findings, findings.print)
	if err == nil && findings.Positives > 0 {
		err = saveIfNamed(c.picture, func(w io.Writer) error { return drawCrops(w, survey) })
	}
	if err == nil && findings.Errors > 0 {
		err = badInput(fmt.Errorf("training would be refused: %s", counted(findings.Errors, "error")))
	}
	return err
}

func drawCrops(w io.Writer, survey *annotated.Survey) error {
	const side = 72 // aimed at; the zoom is a whole number
	crops, window := survey.Data.Positives, survey.Window()
	var tiles []picture.Tile
	for _, i := range picture.Spread(crops.Len()) {
		crop := &image.Gray{Pix: crops.At(i), Stride: window.X, Rect: image.Rectangle{Max: window}}
		tile := picture.Tile{Picture: crop, Caption: strconv.Itoa(i)}
		if survey.Faint != nil && survey.Faint[i] {
			tile.Frame = crop.Rect
		}
		tiles = append(tiles, tile)
	}
	title := fmt.Sprintf("%d of %s at %dx%d", len(tiles), counted(crops.Len(), "positive"), window.X, window.Y)
	if survey.Faint != nil {
		title += "; any in a frame are too faint"
	}
	return picture.Sheet(w, title, tiles, window.Mul(max(1, side/max(window.X, window.Y))))
}

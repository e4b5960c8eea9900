package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/annotated"
	"github.com/gridboost/gridboost/internal/picture"
	"github.com/gridboost/gridboost/internal/safefile"
)

// checker is the flags of check.
type checker struct {
	samples         sampleFlags
	features, sheet string
	asJSON          bool
}

func (p *process) checkCommand() *cobra.Command {
	var c checker
	command := &cobra.Command{
		Use:   "check",
		Short: "List every problem in a detector's training data",
		Long: "Check reads the positives and backgrounds as cascade does. It lists every problem, proposes a window\n" +
			"and estimates the memory. The exit status is 2 if training would be refused.",
		Example: `  gridboost check --pos info.dat --neg bg.txt --sheet crops.png
  gridboost check --pos data.yaml --class dog --json`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(*cobra.Command, []string) error { return c.run(p.stdout) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	c.samples.register(flags)
	flags.StringVar(&c.features, "features", "basic", "the `set` to train with: basic, core, all, paper or lbp")
	flags.StringVar(&c.sheet, "sheet", "", "draw the crops, as training sees them, into this PNG `file`")
	flags.BoolVar(&c.asJSON, "json", false, "print JSON")
	_ = command.MarkFlagRequired("pos") // the flag exists
	return command
}

func (c *checker) run(stdout io.Writer) error {
	if _, err := (cascade.Settings{Recipe: cascade.Recipe{Features: c.features}}).WithDefaults(); err != nil {
		return badInput(err)
	}
	sheet := namedPath{"--sheet", c.sheet}
	if err := checkOutputs([]namedPath{{"--pos", c.samples.Pos}, {"--neg", c.samples.Neg}}, sheet); err != nil {
		return badInput(err)
	}
	survey := annotated.Inspect(c.samples.Source, c.features != boost.LBP)
	if err := checkNoneIsRead(survey.Files, sheet); err != nil {
		return badInput(err)
	}
	findings := findingsOf(survey, cmp.Or(c.features, "basic"))
	var err error
	if c.asJSON {
		err = json.NewEncoder(stdout).Encode(findings)
	} else {
		err = findings.print(stdout)
	}
	if err == nil && c.sheet != "" && findings.Positives > 0 {
		err = safefile.Write(c.sheet, func(w io.Writer) error { return drawCrops(w, survey) })
	}
	if err == nil && findings.Errors > 0 {
		err = badInput(fmt.Errorf("training would be refused: %s", counted(findings.Errors, "error")))
	}
	return err
}

// checkNoneIsRead keeps outputs from replacing the files that annotations lead to.
func checkNoneIsRead(files []string, outputs ...namedPath) error {
	for _, out := range outputs {
		if _, err := os.Stat(out.path); err != nil {
			continue
		}
		for _, file := range files {
			if safefile.Same(out.path, file) {
				return fmt.Errorf("%s would replace %s, which is an input", out.flag, file)
			}
		}
	}
	return nil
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

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/detect"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// detectRun is one run of the detect command.
type detectRun struct {
	cascadePath, drawFolder string
	result                  resultFlags
	minScore                float64
	detect.Search
}

func (p *process) detectCommand() *cobra.Command {
	var d detectRun
	command := &cobra.Command{
		Use:   "detect --cascade FILE IMAGE...",
		Short: "Find objects in images with a detector",
		Long: `Detect runs a detector.json on channel features, or a Haar or LBP cascade in OpenCV's XML, with which
it finds the boxes that detectMultiScale does. A folder stands for all images in and below it.
The result is CSV with a row for each box, or JSON.`,
		Example: `  gridboost detect --cascade out/cascade.xml --json photo.jpg
  gridboost detect --cascade out/detector.json --min-size 40 --draw found/ photos/`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give at least one image or folder")
			}
			return nil
		},
		RunE: p.alone(func(c *cobra.Command, args []string) error {
			if err := d.prepare(c.Flags(), args); err != nil {
				return badInput(err)
			}
			if text := host.Probe().BindingWarning(d.Options.Threads); text != "" {
				p.warn(text)
			}
			p.warn(gray.DepthWarnings(d.Images)...)
			all, err := d.Run()
			if err != nil {
				return err
			}
			return p.writeResult(d.result, all, func(w io.Writer) error { return detect.WriteCSV(w, all) })
		}),
	}
	flags := command.Flags()
	flags.StringVar(&d.cascadePath, "cascade", "", "the `file`: a detector.json, or a cascade's XML")
	addScale(flags, &d.Options.Scale)
	flags.IntVar(&d.Options.Neighbors, "neighbors", 3,
		"for XML: a box needs more hits than this `number`; 0 gives every hit, ungrouped")
	flags.Float64Var(&d.minScore, "min-score", 0,
		"the least `score` of a box (default: none, but --draw takes that of a detector.json)")
	flags.Var(sizeOf(&d.Options.MinSize), "min-size", "the smallest box (default: the detector's own)")
	flags.Var(sizeOf(&d.Options.MaxSize), "max-size", "the largest box (default: the detector's own, or the image)")
	d.result.register(flags)
	flags.StringVar(&d.drawFolder, "draw", "", "a `folder` for PNG copies of the images, with the boxes drawn in")
	addThreads(flags, &d.Options.Threads)
	addISA(flags, &d.Options.ISA)
	_ = command.MarkFlagRequired("cascade") // the flag exists
	return command
}

// readDetector also fits the options to the kind of detector.
func readDetector(path string, flags *pflag.FlagSet, options *cascade.DetectOptions) (detect.Detector, error) {
	d, err := detect.Read(path)
	if d.Channels != nil && flags.Changed("neighbors") {
		return d, fmt.Errorf("--neighbors is for XML cascades; the boxes of %s are chosen by their score", path)
	}
	if d.Channels != nil && !flags.Changed("scale") {
		options.Scale = 0
	}
	return d, err
}

func (d *detectRun) prepare(flags *pflag.FlagSet, paths []string) (err error) {
	switch o := d.Options; {
	case o.Neighbors < 0:
		return fmt.Errorf("--neighbors %d is out of range: give 0 or more", o.Neighbors)
	case o.Scale == 0:
		return errors.New("--scale 0 is out of range: it is a ratio above 1, such as 1.1")
	case math.IsNaN(d.minScore):
		return errors.New("--min-score is not a number")
	case flags.Changed("min-score"):
		d.MinScore = &d.minScore
	}
	d.Options.Neighbors = cmp.Or(d.Options.Neighbors, cascade.Ungrouped)
	if err := cmp.Or(checkThreads(d.Options.Threads), d.Options.Check()); err != nil {
		return err
	}
	if d.Detector, err = readDetector(d.cascadePath, flags, &d.Options); err != nil {
		return err
	}
	if d.Images, err = detect.ImagesAmong(paths); err != nil {
		return err
	}
	inputs := []namedPath{{"--cascade", d.cascadePath}}
	for _, path := range d.Images {
		inputs = append(inputs, namedPath{"an image", path})
	}
	if d.drawFolder != "" {
		if d.Drawings, err = detect.PlanDrawings(d.drawFolder, d.Images); err != nil {
			return fmt.Errorf("--draw: %w", err)
		}
	}
	for _, path := range d.Drawings {
		inputs = append(inputs, namedPath{"a drawing", path})
	}
	return checkOutputs(inputs, d.result.path())
}

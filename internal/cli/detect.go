package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
)

// detectRun is one run of the detect command.
type detectRun struct {
	cascadePath, drawFolder string
	options                 cascade.DetectOptions
	result                  resultFlags

	cascade          *cascade.Cascade
	images, drawings []string
}

// imageFindings is what detect reports for one image.
type imageFindings struct {
	Image  string    `json:"image"`
	Boxes  [][4]int  `json:"boxes"`
	Scores []float64 `json:"scores"`
	Hits   []int     `json:"hits"`
}

func (p *process) detectCommand() *cobra.Command {
	var d detectRun
	command := &cobra.Command{
		Use:   "detect --cascade FILE IMAGE...",
		Short: "Find objects in images with a cascade",
		Long: `Detect runs a Haar or LBP cascade in OpenCV's XML, and finds the boxes that OpenCV's detectMultiScale does.
A folder stands for all images in and below it. The result is CSV with a row for each box, or JSON.`,
		Example: `  gridboost detect --cascade out/cascade.xml --json photo.jpg
  gridboost detect --cascade out/cascade.xml --min-size 40 --draw found/ photos/`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give at least one image or folder")
			}
			return nil
		},
		RunE: p.alone(func(_ *cobra.Command, args []string) error {
			if err := d.prepare(args); err != nil {
				return badInput(err)
			}
			all, err := d.searchAll()
			if err != nil {
				return err
			}
			return p.writeResult(d.result, all, func(w io.Writer) error { return writeFindings(w, all) })
		}),
	}
	flags := command.Flags()
	flags.StringVar(&d.cascadePath, "cascade", "", "the cascade's XML `file`")
	addScale(flags, &d.options.Scale)
	flags.IntVar(&d.options.Neighbors, "neighbors", 3, "a box needs more hits than this `number`; 0 gives every hit, ungrouped")
	flags.Var(sizeOf(&d.options.MinSize), "min-size", "the smallest box (default: the cascade's window)")
	flags.Var(sizeOf(&d.options.MaxSize), "max-size", "the largest box (default: the image)")
	d.result.register(flags)
	flags.StringVar(&d.drawFolder, "draw", "", "a `folder` for PNG copies of the images, with the boxes drawn in")
	addThreads(flags, &d.options.Threads)
	addISA(flags, &d.options.ISA)
	_ = command.MarkFlagRequired("cascade") // the flag exists
	return command
}

func (d *detectRun) prepare(paths []string) (err error) {
	switch o := d.options; {
	case o.Neighbors < 0:
		return fmt.Errorf("--neighbors %d is out of range: give 0 or more", o.Neighbors)
	case o.Scale == 0:
		return errors.New("--scale 0 is out of range: it is a ratio above 1, such as 1.1")
	}
	d.options.Neighbors = cmp.Or(d.options.Neighbors, cascade.Ungrouped)
	if err := cmp.Or(checkThreads(d.options.Threads), d.options.Check()); err != nil {
		return err
	}
	if d.cascade, err = cascade.Read(d.cascadePath); err != nil {
		return err
	}
	if d.images, err = imagesAmong(paths); err != nil {
		return err
	}
	inputs := []namedPath{{"--cascade", d.cascadePath}}
	for _, path := range d.images {
		inputs = append(inputs, namedPath{"an image", path})
	}
	if d.drawFolder != "" {
		if d.drawings, err = planDrawings(d.drawFolder, d.images); err != nil {
			return fmt.Errorf("--draw: %w", err)
		}
	}
	for _, path := range d.drawings {
		inputs = append(inputs, namedPath{"a drawing", path})
	}
	return checkOutputs(inputs, d.result.path())
}

func writeFindings(w io.Writer, all []imageFindings) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"image", "x", "y", "width", "height", "score", "hits"}) // Error reports any failure
	for _, f := range all {
		for i, box := range f.Boxes {
			row := []string{csvtext.Cell(f.Image)}
			for _, number := range box {
				row = append(row, strconv.Itoa(number))
			}
			_ = table.Write(append(row, strconv.FormatFloat(f.Scores[i], 'g', -1, 64), strconv.Itoa(f.Hits[i])))
		}
	}
	table.Flush()
	return table.Error()
}

package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/internal/evaluate/detect"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/vec"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// exporter is the export command.
type exporter struct {
	*process
	samples              sampleFlags
	cascade, layout, out string
	stages               int
}

func (p *process) exportCommand() *cobra.Command {
	e, model := &exporter{process: p}, &onnxExporter{process: p}
	command := &cobra.Command{
		Use:   "export",
		Short: "Write a model as ONNX, a cascade in either XML layout, or positives as a .vec file",
		Long: `Export rewrites a cascade for another version of OpenCV, or with fewer stages. With --pos, it cuts
out the positives as cascade does, and writes them to --out for opencv_traincascade. With --model,
it writes a model of a table as ONNX, which gives the labels and scores of predict.`,
		Example: `  gridboost export --cascade detector/cascade.xml --layout old --out old.xml
  gridboost export --cascade detector/cascade.xml --stages 12 --out lenient.xml
  gridboost export --pos annotations.json --window 24x24 --out positives.vec
  gridboost export --model model.json --onnx model.onnx`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(command *cobra.Command, _ []string) error {
			if firstGiven(command.Flags(), model.own) != "" {
				return model.run(command.Flags())
			}
			inputs := []namedPath{{"--cascade", e.cascade}, {"--pos", e.samples.Pos}}
			if err := checkOutputs(inputs, namedPath{"--out", e.out}); err != nil {
				return err
			}
			if e.out != "" && gray.IsImage(e.out) {
				return badInput(fmt.Errorf("--out %s names an image, which may be an input", e.out))
			}
			if e.cascade == "" {
				return e.writeVec()
			}
			file, err := e.convert()
			if err != nil {
				return badInput(err)
			}
			return e.write(e.out, verbatim(file))
		}),
	}
	flags := command.Flags()
	flags.StringVar(&e.cascade, "cascade", "", "a cascade's XML `file`, in either layout")
	addChoice(flags, &e.layout, "layout", "current",
		"the `form` of the XML (old is for OpenCV 1 and its ports, and Haar only)", "current", "old")
	flags.IntVar(&e.stages, "stages", 0, "keep only so many stages (default: all)")
	e.samples.register(flags)
	addOut(flags, &e.out)
	_ = flags.MarkHidden("neg") // the flag exists
	model.register(command)
	command.MarkFlagsOneRequired("cascade", "pos", "model")
	for _, name := range []string{"cascade", "layout", "stages", "neg"} {
		command.MarkFlagsMutuallyExclusive(name, "pos")
	}
	return command
}

func (e *exporter) convert() ([]byte, error) {
	if e.layout != "current" && e.layout != "old" {
		return nil, fmt.Errorf("unknown layout %q: choose current or old", e.layout)
	}
	detector, err := detect.Read(e.cascade)
	if err != nil {
		return nil, err
	}
	c := detector.Cascade
	if c == nil {
		return nil, fmt.Errorf("%s is a detector on channel features, which OpenCV's XML cannot hold", e.cascade)
	}
	if e.stages < 0 || e.stages > len(c.Stages) {
		return nil, fmt.Errorf("%d stages are asked for, but %s has %d", e.stages, e.cascade, len(c.Stages))
	}
	if e.stages > 0 {
		c.Stages = c.Stages[:e.stages]
	}
	file, err := encodeCascade(c, e.layout == "old")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.cascade, err)
	}
	return file, nil
}

func (e *exporter) writeVec() error {
	if e.out == "" {
		return badInput(errors.New("a .vec file needs --out"))
	}
	e.samples.NoPhotoNegatives = true
	data, warnings, err := annotated.Load(e.samples.Source)
	if err != nil {
		return badInput(err)
	}
	e.warn(warnings...)
	crops := data.Positives
	if err := e.write(e.out, func(w io.Writer) error { return vec.Write(w, crops) }); err != nil {
		return err
	}
	fmt.Fprintf(e.stderr, "wrote %s of %dx%d to %s\n",
		plural.Count(crops.Len(), "crop"), crops.Width, crops.Height, e.out)
	return nil
}

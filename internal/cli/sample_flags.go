package cli

import (
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/input/annotated"
)

// sampleFlags say where a detector's positives and backgrounds are.
type sampleFlags struct{ annotated.Source }

func (s *sampleFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.Pos, "pos", "", "the objects: a `path` to crops (folder, .vec, array) or annotations (info.dat, YOLO, COCO, Pascal VOC)")
	flags.StringVar(&s.Neg, "neg", "", "the backgrounds: a `path` to a folder, bg.txt, image or array")
	s.registerChoice(flags)
	flags.Var(windowOf(&s.Width, &s.Height), "window", "the detector's size (default: the objects' shape, at about the area of 24x24)")
	flags.IntVar(&s.MaxSide, "max-side", 0, "shrink backgrounds until no side is longer than so many `pixels`")
	flags.BoolVar(&s.NoPhotoNegatives, "no-photo-negatives", false, "take no negatives from annotated photos, as when not every object has a box")
	flags.BoolVar(&s.Strict, "strict", false, "stop at a background that cannot be read")
}

// registerChoice adds the flags that all readers of annotations need.
func (s *sampleFlags) registerChoice(flags *pflag.FlagSet) {
	flags.StringVar(&s.Class, "class", "", "the `name` or number of the class, if the annotations have several")
	flags.StringVar(&s.Images, "images", "", "the `folder` of the annotated photos, if it is not found")
}

package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/tabular"
)

// dataFlags say where the examples are.
type dataFlags struct{ imageset.Source }

func (d *dataFlags) register(flags *pflag.FlagSet, labelled bool) {
	flags.StringVar(&d.Data, "data", "",
		"images (a NumPy or IDX `file`, or a folder) or a table (CSV, TSV, Parquet, NumPy, LIBSVM or xlsx); gzip too")
	if !labelled {
		return
	}
	flags.StringVar(&d.Labels, "labels", "", "their labels: a NumPy, IDX or text `file`")
	flags.StringVar(&d.Pos, "pos", "", "instead of --data: a `folder` or .vec of positive crops")
	flags.StringVar(&d.Neg, "neg", "", "and a `folder` or .vec of negative crops")
	addClasses(flags, &d.Positive, &d.Negative)
}

// load requires labels if labelled is set.
func (d *dataFlags) load(labelled bool) (*imageset.Set, error) {
	d.IgnoreLabels = !labelled
	set, err := imageset.Load(d.Source)
	if err == nil && labelled && set.Positive == nil {
		err = fmt.Errorf("%s has no labels: give --labels, or two folders as --pos and --neg", d.Data)
	}
	return set, err
}

func (d *dataFlags) inputs() []namedPath {
	return []namedPath{{"--data", d.Data}, {"--labels", d.Labels}, {"--pos", d.Pos}, {"--neg", d.Neg}}
}

// tableFlags say where a table is and how to read it.
type tableFlags struct{ tabular.Source }

// registerAll is for a command that takes only tables.
func (f *tableFlags) registerAll(flags *pflag.FlagSet) {
	flags.StringVar(&f.Data, "data", "", "the table: a CSV, TSV, Parquet, NumPy, LIBSVM or xlsx `file` (gzip too)")
	flags.StringVar(&f.Labels, "labels", "", "instead of --target: a `file` of labels, joined by id or else by order")
	addClasses(flags, &f.Positive, &f.Negative)
	flags.AddFlagSet(f.readingFlags())
	flags.AddFlagSet(f.learningFlags())
}

// readingFlags are for every command that reads a table.
func (f *tableFlags) readingFlags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.StringVar(&f.Target, "target", "", "the `column` of a table that holds the labels")
	flags.StringVar(&f.ID, "id", "", "the `column` that names the rows (default: text that differs in every row)")
	flags.BoolVar(&f.FeaturesInRows, "features-in-rows", false,
		"the table has a row for each feature and a column for each example")
	flags.StringVar(&f.Sheet, "sheet", "", "the `name` or number of a workbook's sheet")
	flags.StringVar(&f.Separator, "separator", "", "the `character` between cells, or tab or space (default: guessed)")
	flags.StringVar(&f.Decimal, "decimal", "", "the decimal `mark`: point or comma (default: guessed)")
	annotate(flags.Lookup("decimal"), choicesNote, "point", "comma")
	flags.StringVar(&f.HeaderRow, "header-row", "", "the `line` that names the columns, or none (default: guessed)")
	flags.StringSliceVar(&f.NA, "na", nil,
		"the `texts` of a missing value, besides an empty cell (default: NA, NaN, null, ? and the like)")
	return flags
}

// learningFlags are for the commands that train.
func (f *tableFlags) learningFlags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.StringSliceVar(&f.Ignore, "ignore", nil, "`columns` that are not features")
	flags.StringSliceVar(&f.Categorical, "categorical", nil,
		"`columns` that hold categories, even if they look like numbers")
	flags.StringVar(&f.Group, "group", "", "the `column` that says which rows belong together; it is not a feature")
	flags.StringVar(&f.Weights, "weights", "", "the `column` that says how much each row counts")
	flags.StringVar(&f.ClassWeight, "class-weight", "", "balanced, or `weights` such as a=2,b=1")
	return flags
}

// adopt takes over the flags that tables share with images.
func (f *tableFlags) adopt(d dataFlags) {
	f.Data, f.Labels, f.Positive, f.Negative = d.Data, d.Labels, d.Positive, d.Negative
}

var (
	imageOnlyFlags = []string{"pos", "neg", "window", "features", "normalize", "picture"}
	tableOnlyFlags = []string{
		"table", "target", "id", "features-in-rows", "sheet", "separator", "decimal", "header-row", "na",
		"ignore", "categorical", "group", "weights", "class-weight",
	}
)

// sampleFlags say where a detector's positives and backgrounds are.
type sampleFlags struct{ annotated.Source }

func (s *sampleFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.Pos, "pos", "",
		"the objects: a `path` to crops (folder, .vec, array) or annotations ("+annotated.Formats+")")
	flags.StringVar(&s.Neg, "neg", "", "the backgrounds: a `path` to a folder, bg.txt, image or array")
	s.registerChoice(flags)
	flags.Var(windowOf(&s.Width, &s.Height), "window",
		"the detector's size (default: the objects' shape, for Haar and LBP at about the area of 24x24)")
	flags.IntVar(&s.MaxSide, "max-side", 0, "shrink backgrounds until no side is longer than so many `pixels`")
	flags.BoolVar(&s.NoPhotoNegatives, "no-photo-negatives", false,
		"take no negatives from annotated photos, as when not every object has a box")
	flags.BoolVar(&s.Strict, "strict", false, "stop at a background that cannot be read")
}

// registerChoice adds the flags that all readers of annotations need.
func (s *sampleFlags) registerChoice(flags *pflag.FlagSet) {
	flags.StringVar(&s.Class, "class", "", "the `name` or number of the class, if the annotations have several")
	flags.StringVar(&s.Images, "images", "", "the `folder` of the annotated photos, if it is not found")
}

package cli

import (
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/input/tabular"
)

// tableFlags say where a table is and how to read it.
type tableFlags struct{ tabular.Source }

// registerAll is for a command that takes only tables.
func (f *tableFlags) registerAll(flags *pflag.FlagSet) {
	flags.StringVar(&f.Data, "data", "", "the table: a CSV, TSV, NumPy, LIBSVM or xlsx `file` (gzip too)")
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
	flags.BoolVar(&f.FeaturesInRows, "features-in-rows", false, "the table has a row for each feature and a column for each example")
	flags.StringVar(&f.Sheet, "sheet", "", "the `name` or number of a workbook's sheet")
	flags.StringVar(&f.Separator, "separator", "", "the `character` between cells, or tab or space (default: guessed)")
	flags.StringVar(&f.Decimal, "decimal", "", "the decimal `mark`: point or comma (default: guessed)")
	annotate(flags.Lookup("decimal"), choicesNote, "point", "comma")
	flags.StringVar(&f.HeaderRow, "header-row", "", "the `line` that names the columns, or none (default: guessed)")
	flags.StringSliceVar(&f.NA, "na", nil, "the `texts` of a missing value, besides an empty cell (default: NA, NaN, null, ? and the like)")
	return flags
}

// learningFlags are for the commands that train.
func (f *tableFlags) learningFlags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.StringSliceVar(&f.Ignore, "ignore", nil, "`columns` that are not features")
	flags.StringSliceVar(&f.Categorical, "categorical", nil, "`columns` that hold categories, even if they look like numbers")
	flags.StringVar(&f.Group, "group", "", "the `column` that says which rows belong together; it is not a feature")
	flags.StringVar(&f.Weights, "weights", "", "the `column` that says how much each row counts")
	flags.StringVar(&f.ClassWeight, "class-weight", "", "balanced, or `weights` such as a=2,b=1")
	return flags
}

func (f *tableFlags) load() (*tabular.Set, error) { return tabular.Load(f.Source) }

func (f *tableFlags) inputs() []namedPath {
	return []namedPath{{"--data", f.Data}, {"--labels", f.Labels}}
}

// adopt takes over the flags that tables share with images.
func (f *tableFlags) adopt(d dataFlags) {
	f.Data, f.Labels, f.Positive, f.Negative = d.Data, d.Labels, d.Positive, d.Negative
}

var (
	imageOnlyFlags = []string{"pos", "neg", "window", "features", "normalize", "picture"}
	tableOnlyFlags = []string{"table", "target", "id", "features-in-rows", "sheet", "separator", "decimal", "header-row", "na",
		"ignore", "categorical", "group", "weights", "class-weight"}
)

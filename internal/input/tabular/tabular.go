// Package tabular reads tables as people save them: delimited text, Parquet, NumPy, LIBSVM, ARFF, GCT and xlsx.
// docs/tables.md describes the formats and what is guessed.
package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// Source says where a table is and how to read it. Each field but ForWorkers is the flag of that name.
type Source struct {
	Data, Labels               string
	Target, ID, Group, Weights string
	Positive, Negative         string
	ClassWeight                string
	Ignore, Categorical        []string

	FeaturesInRows                       bool
	Sheet, Separator, Decimal, HeaderRow string
	NA                                   []string

	// Memory, unless 0, lets the cells of a table that would take much of it go to a temporary file, Set.Stored.
	Memory int64
	// ForWorkers says that other ranks will hold the columns, so that any large table may go to that file.
	ForWorkers bool
}

// Set is a table with its labels.
type Set struct {
	*boost.Rows
	// IDs name the rows. Without an id column they are numbered from 0.
	IDs []string
	// Groups is nil without Source.Group.
	Groups []string
	// Target is the name of the labels' column.
	Target string
	// Dropped counts the rows that are left out for their label, or for having none.
	Dropped int
	// Warnings say what was guessed or left out.
	Warnings []string
}

// Load reads a table to train on.
func Load(src Source) (*Set, error) { return (&loader{Source: src, labelled: true}).load() }

// LoadFor reads the columns that a model needs, each of the kind that the model expects.
// Labels, if wanted, index the model's classes.
func LoadFor(model *boost.Model, src Source, labelled bool) (*Set, error) {
	return (&loader{Source: src, model: &schema{model.Classes, model.Columns()}, labelled: labelled}).load()
}

// LoadLike reads a table with the columns and classes of one that was loaded with the same flags, to validate on.
func LoadLike(training *boost.Rows, src Source) (*Set, error) {
	src.Positive, src.Negative, src.Group, src.Ignore, src.Categorical = "", "", "", nil, nil
	return (&loader{Source: src, model: &schema{training.Classes, training.Table.Columns}, labelled: true}).load()
}

// schema is what a model needs of a table.
type schema struct {
	Classes []string
	Columns []table.Column
}

// loader is the state of one Load.
type loader struct {
	Source
	model    *schema // nil for training
	labelled bool
	dialect  dialect
	kinds    map[string]kind // the kind of each column that a flag or the model names
	sheet    *sheet
	cells    cellStore // those of the latest sheet, even if reading it failed
	warnings []string

	labelHeadings []string // those of the label file
}

func (l *loader) warn(format string, values ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, values...))
}

func (l *loader) load() (*Set, error) {
	set, err := l.read()
	if err == nil && l.cells.err() == nil {
		return set, nil
	}
	// A failure of the store comes first, as it may be the cause of the other error.
	return nil, cmp.Or(infile.Error(l.Data, l.closeCells()), err)
}

func (l *loader) read() (set *Set, err error) {
	if err := l.resolveFlags(); err != nil {
		return nil, err
	}
	var labels *labelFile
	if l.Labels != "" {
		if labels, err = l.readLabelFile(); err != nil {
			return nil, infile.Error(l.Labels, err)
		}
		l.labelHeadings = labels.headings
	}
	if l.sheet, err = l.readSheet(); err == nil {
		err = l.checkNames(labels)
	}
	if err != nil {
		return nil, infile.Error(l.Data, err)
	}
	l.warnings = append(l.warnings, l.sheet.notes...)
	return l.assemble(labels)
}

func (l *loader) resolveFlags() (err error) {
	if l.Data == "" {
		return errors.New("no table: give --data")
	}
	if l.Positive != "" && l.Positive == l.Negative {
		return fmt.Errorf("--positive and --negative both name the class %q", l.Positive)
	}
	l.kinds = map[string]kind{}
	for _, c := range l.needed() {
		if l.kinds[c.Name] = numeric; c.Categories != nil {
			l.kinds[c.Name] = categorical
		}
	}
	for _, name := range []*string{&l.Target, &l.ID, &l.Group, &l.Weights} {
		*name = cleanText([]byte(*name))
	}
	l.Ignore, l.Categorical = cleanAll(l.Ignore), cleanAll(l.Categorical)
	flags := map[string]string{}
	for _, role := range l.roles() {
		other := cmp.Or(flags[role.column], role.flag)
		if other != role.flag && (role.kind != verbatim || l.kinds[role.column] != verbatim || other == "--target") {
			return fmt.Errorf("%s and %s both name the column %q", other, role.flag, role.column)
		}
		if slices.ContainsFunc(l.needed(), func(c table.Column) bool { return c.Name == role.column }) {
			return fmt.Errorf("%s names the column %q, which is a feature of the model", role.flag, role.column)
		}
		flags[role.column], l.kinds[role.column] = role.flag, role.kind
	}
	l.dialect, err = l.parseDialect()
	return err
}

func (l *loader) needed() []table.Column {
	if l.model == nil {
		return nil
	}
	return l.model.Columns
}

// role is a column that a flag names.
type role struct {
	flag, column string
	kind         kind
}

func (l *loader) roles() []role {
	roles := []role{
		{"--target", l.Target, verbatim}, {"--id", l.ID, verbatim},
		{"--group", l.Group, verbatim}, {"--weights", l.Weights, numeric},
	}
	for _, name := range l.Ignore {
		roles = append(roles, role{"--ignore", name, ignored})
	}
	for _, name := range l.Categorical {
		roles = append(roles, role{"--categorical", name, categorical})
	}
	return slices.DeleteFunc(roles, func(r role) bool { return r.column == "" })
}

// checkNames makes sure that each column that is asked for exists, and once only.
func (l *loader) checkNames(labels *labelFile) error {
	s := l.sheet
	for _, role := range l.roles() {
		switch {
		case s.copies[role.column] > 0:
			return fmt.Errorf("%d columns are called %q, so %s is ambiguous; rename them",
				s.copies[role.column]+1, role.column, role.flag)
		case s.find(role.column) < 0 && labels.find(role.column) < 0 && !slices.Contains(s.leftOut, role.column):
			return fmt.Errorf("%s: there is no column %q; %s", role.flag, role.column, s.suggest(role.column))
		}
	}
	var missing []string
	for _, c := range l.needed() {
		if s.find(c.Name) < 0 {
			missing = append(missing, c.Name)
		}
	}
	if missing != nil {
		return fmt.Errorf("the model needs %s that the table lacks: %s; %s",
			plural.Count(len(missing), "column"), list(missing), s.suggest(missing[0]))
	}
	if l.labelled && labels == nil && l.Target == "" && s.labels == nil {
		return fmt.Errorf("no labels: give their column as --target, or a file as --labels; %s", s.suggest(""))
	}
	return nil
}

func (l *loader) assemble(labels *labelFile) (*Set, error) {
	set := &Set{Rows: new(boost.Rows), Target: cmp.Or(l.Target, "label")}
	ids := l.findIDs(labels)
	rows := labelset.All(l.sheet.rows).Kept
	var err error
	if l.labelled {
		if rows, err = l.label(set, labels, ids); err != nil {
			return nil, err
		}
	}
	set.Dropped, set.IDs = l.sheet.rows-len(rows), pick(ids.names, rows)
	if set.Table, err = l.features(rows, ids.column); err != nil {
		return nil, infile.Error(l.Data, err)
	}
	l.cells.finish(set.Rows)
	set.Warnings = l.warnings
	return set, nil
}

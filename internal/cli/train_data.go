package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/tabular"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// train is called on every rank, and rank 0 alone loads the data or says what is wrong with it.
func (t *trainer) train(ctx context.Context, c comm.Comm, p *progress) (*boost.Result, error) {
	isTable, mixUp := t.kindOfData()
	if isTable {
		load := func(p *progress) (*boost.Rows, error) { return t.loadTable(p, c.Size() > 1) }
		return boost.TrainTable(ctx, c, t.training, checkedLoad(t, mixUp, p, load))
	}
	return boost.TrainImages(ctx, c, t.training, checkedLoad(t, mixUp, p, t.loadImages))
}

func checkedLoad[D any](t *trainer, mixUp error, p *progress, load func(*progress) (*D, error)) func() (*D, error) {
	return func() (*D, error) {
		if err := cmp.Or(badInput(mixUp), t.checkFiles()); err != nil {
			return nil, err
		}
		defer releaseGarbage()
		data, err := load(p)
		return data, badInput(err)
	}
}

// isTable tells tables from images by the flags, and else by the content of --data.
func (t *trainer) isTable(flags *pflag.FlagSet) (bool, error) {
	forImages, forTables := firstGiven(flags, imageOnlyFlags), firstGiven(flags, tableOnlyFlags)
	switch look := tabular.LookAt(t.data.Data); {
	case forImages != "" && forTables != "":
		return false, fmt.Errorf("%s is for images, but %s is for tables", forImages, forTables)
	case forImages != "" && look == tabular.Text:
		return false, fmt.Errorf("%s is for images, but %s holds text, a workbook or Parquet", forImages, t.data.Data)
	case forTables != "" && look == tabular.NoTable:
		return false, fmt.Errorf("%s is for tables, and %s is none", forTables, t.data.Data)
	default:
		return forTables != "" || forImages == "" && look >= tabular.Matrix, nil
	}
}

// countExamples loads the data, so that a study finds its faults before any job is launched.
func (t *trainer) countExamples(flags *pflag.FlagSet) (int, error) {
	isTable, err := t.isTable(flags)
	if err != nil {
		return 0, err
	}
	if isTable {
		rows, err := t.loadAllRows()
		if err != nil {
			return 0, err
		}
		return rows.Table.Rows, nil
	}
	set, err := t.loadAllImages()
	if err != nil {
		return 0, err
	}
	return set.Len(), nil
}

func (t *trainer) loadAllImages() (*imageset.Set, error) {
	t.data.Memory = int64(t.farm.memory)
	set, err := t.data.load(true)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(set.Positive, !set.Positive[0]) {
		return nil, fmt.Errorf("%s: all %d examples are of class %q, and training needs two classes",
			cmp.Or(t.data.Labels, t.data.Data, t.data.Pos), set.Len(), set.Classes[set.Labels()[0]])
	}
	if set, t.held, err = t.holdOutImages(set); err != nil {
		return nil, err
	}
	if t.examples > set.Len() {
		return nil, fmt.Errorf("--examples %d: the data has only %d", t.examples, set.Len())
	}
	return set, nil
}

func (t *trainer) loadImages(p *progress) (*boost.Examples, error) {
	set, err := t.loadAllImages()
	if err != nil {
		return nil, err
	}
	t.warn(set.Warnings...)
	if t.examples > 0 {
		set = set.EvenSubset(t.examples)
	}
	classes := describeClasses(set.Classes[:], set.Labels())
	t.set, p.data = set, fmt.Sprintf("%d images of %dx%d: %s", set.Len(), set.Width, set.Height, classes)
	examples := &boost.Examples{Images: set.Images(), Positive: set.Positive, Classes: set.Classes}
	if t.held != nil {
		examples.Validation = &boost.Examples{Images: t.held.Images(), Positive: t.held.Positive}
		p.data += fmt.Sprintf("; %d more for validation", t.held.Len())
	}
	return examples, nil
}

func (t *trainer) loadAllRows() (*boost.Rows, error) {
	t.table.adopt(t.data)
	t.table.Memory = host.Room(int64(t.farm.memory))
	set, err := tabular.Load(t.table.Source)
	if err != nil {
		return nil, err
	}
	t.warn(set.Warnings...)
	rows, err := t.holdOutRows(set)
	if err != nil {
		return nil, err
	}
	if n := rows.Table.Rows; t.examples > n || t.examples > 0 && t.examples < len(set.Classes) {
		return nil, fmt.Errorf("--examples %d: the table has %d rows of %d classes", t.examples, n, len(set.Classes))
	}
	return rows, nil
}

func (t *trainer) loadTable(p *progress, forWorkers bool) (*boost.Rows, error) {
	t.table.ForWorkers = forWorkers
	rows, err := t.loadAllRows()
	if err != nil {
		return nil, err
	}
	if t.examples > 0 {
		rows = rows.Subset(imageset.EvenChoice(rows.Labels, len(rows.Classes), t.examples))
	}
	if t.rows = rows; len(rows.Classes) > 2 {
		p.classes = len(rows.Classes)
	}
	p.data = fmt.Sprintf("%s of %s: %s", plural.Count(rows.Table.Rows, "row"),
		plural.Count(len(rows.Table.Columns), "column"), describeClasses(rows.Classes, rows.Labels))
	if rows.Validation != nil {
		p.data += fmt.Sprintf("; %d more for validation", rows.Validation.Table.Rows)
	}
	return rows, nil
}

func describeClasses(names []string, labels []int) string {
	const mostShown = 10
	sizes := make([]int, len(names))
	for _, label := range labels {
		sizes[label]++
	}
	var classes []string
	for class, name := range names[:min(len(names), mostShown)] {
		classes = append(classes, fmt.Sprintf("%d of class %q", sizes[class], name))
	}
	if len(names) == 2 {
		return classes[1] + " against " + classes[0]
	}
	if len(names) > mostShown {
		classes = append(classes, fmt.Sprintf("%d more classes", len(names)-mostShown))
	}
	return strings.Join(classes, ", ") + ", each against the rest"
}

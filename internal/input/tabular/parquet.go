package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// lineBreaks become spaces, as they do in a quoted cell.
var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

func parquetText(text string) string { return cleanText([]byte(lineBreaks.Replace(text))) }

func isParquet(file *infile.File) bool {
	start, _ := file.Head(sniffedBytes) // The next reader reports a failure.
	return parquet.HasMagic(start)
}

// readParquet reads a table column by column. Its texts mean what they would in a CSV file.
func (l *loader) readParquet(t *parquet.Table) (*sheet, error) {
	if l.FeaturesInRows || l.Sheet != "" || l.Separator != "" || l.HeaderRow != "" {
		return nil, errors.New("--features-in-rows, --sheet, --separator and --header-row do not apply to Parquet")
	}
	s, fields, err := l.parquetSheet(t)
	if err != nil {
		return nil, err
	}
	r := parquetReader{table: t, values: make([]float64, t.Rows), textParser: textParser{
		loader: l, sheet: s, text: new(textFile), records: new(delimited.Reader),
		decimals: decimals{mark: s.decimal}, known: map[string]int{},
	}}
	for j, field := range fields {
		if err := r.readColumn(j, field); err != nil {
			return nil, err
		}
	}
	if l.findMixedColumns(s) {
		return l.readParquet(t)
	}
	return s, nil
}

// parquetSheet makes room for the fields that must be read, which it returns. They are the sheet's first columns.
// The others follow as ignored columns without cells, so that messages can name them.
func (l *loader) parquetSheet(t *parquet.Table) (s *sheet, fields []*parquet.Field, err error) {
	all := &sheet{numbers: map[string]int{}, copies: map[string]int{}}
	var read, skipped []column
	for _, field := range t.Fields {
		c := all.add(parquetText(field.Name), l.kinds)
		if c.kind == guessed && (field.Index || c.name == "" && len(all.columns) == 1) {
			c.kind = index
		}
		switch {
		case c.kind == ignored || l.model != nil && c.kind == guessed && !l.mayNeed(c.name, field):
			skipped = append(skipped, column{name: c.name, kind: ignored})
		case field.Unreadable != nil && c.kind == guessed:
			return nil, nil, fmt.Errorf("column %.60q cannot be read, as %w; leave it out with --ignore",
				c.name, field.Unreadable)
		default:
			read, fields = append(read, *c), append(fields, field)
		}
	}
	if s, err = l.newSheet(t.Rows, max(1, len(read))); err != nil {
		return nil, nil, err
	}
	for _, c := range slices.Concat(read, skipped) {
		s.add(c.name, nil).kind = c.kind
	}
	maps.Copy(s.copies, all.copies)
	s.rows, s.decimal = t.Rows, cmp.Or(l.dialect.decimal, '.')
	return s, fields, nil
}

// mayNeed reports whether a column that neither the model nor a flag names could turn out to be the id.
func (l *loader) mayNeed(name string, field *parquet.Field) bool {
	return field.Unreadable == nil && (!field.Numeric && l.ID == "" || strings.EqualFold(name, "id") ||
		slices.Contains(l.labelHeadings, name))
}

// parquetReader holds one column at a time.
type parquetReader struct {
	textParser
	table  *parquet.Table
	values []float64
	texts  []string
}

func (r *parquetReader) readColumn(j int, field *parquet.Field) (err error) {
	c, d := &r.sheet.columns[j], &r.loader.dialect
	spelledNA := countFunc(d.na, isNumber) > len(d.missingNumbers()) // such as --na inf
	if field.Numeric && c.kind.holdsNumbers() && !spelledNA {
		err = r.table.Numbers(field, r.values)
	} else {
		clear(r.known) // A column of ids would leave no room for the categories of later ones.
		r.texts = slices.Grow(r.texts[:0], len(r.values))[:len(r.values)]
		err = r.table.Texts(field, r.texts)
		for i, text := range r.texts {
			r.values[i] = r.parse([]byte(lineBreaks.Replace(text)), c)
		}
	}
	r.sheet.cells.putColumn(j, r.values)
	return err
}

// readParquetLabels leaves out the columns that cannot be read, unless a flag names them.
func (l *loader) readParquetLabels(t *parquet.Table) (*labelFile, error) {
	const textSize = 16
	if err := checkMemory(t.Rows, len(t.Fields), textSize*float64(t.Rows)*float64(len(t.Fields))); err != nil {
		return nil, err
	}
	f := new(labelFile)
	for _, field := range t.Fields {
		name := parquetText(field.Name)
		if k := l.kinds[name]; field.Unreadable != nil && k != verbatim && name != l.Weights {
			continue
		}
		texts := make([]string, t.Rows)
		if err := t.Texts(field, texts); err != nil {
			return nil, err
		}
		for i, text := range texts {
			if texts[i] = parquetText(text); l.dialect.isMissing(texts[i], verbatim) {
				texts[i] = ""
			}
		}
		if slices.Max(texts) != "" {
			f.headings, f.columns = append(f.headings, name), append(f.columns, texts)
		}
	}
	if f.columns == nil {
		return nil, errors.New("the file holds no labels")
	}
	return f, nil
}

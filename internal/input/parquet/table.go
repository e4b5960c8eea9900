package parquet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Table is the rows of one file, or of a folder's parts one after the other.
type Table struct {
	Rows   int
	Fields []*Field

	files  []*File
	paths  []string // by file, and empty for a lone one
	opened []*infile.File
}

// Field is a column of a table, which is matched by name in each of its files.
type Field struct {
	Name           string
	Index, Numeric bool
	// Unreadable says why the column cannot be read, if it cannot.
	Unreadable error

	columns []*Column // by file
}

// OpenFile reads the metadata of a file, which must stay open while the table is read.
func OpenFile(file *infile.File) (*Table, error) {
	t := new(Table)
	if err := t.add(file, Part{}); err != nil {
		return nil, err
	}
	return t, t.match()
}

// OpenFolder reads the metadata of a folder's parts. The table must be closed.
func OpenFolder(folder string) (*Table, error) {
	parts, err := Parts(folder)
	t := new(Table)
	for i := 0; err == nil && i < len(parts); i++ {
		var file *infile.File
		if file, err = infile.Open(parts[i].Path); err == nil {
			t.opened = append(t.opened, file)
			err = t.add(file, parts[i])
		}
		err = infile.Error(parts[i].Path, err)
	}
	if err == nil {
		err = t.match()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the files that the table has opened.
func (t *Table) Close() {
	for _, file := range t.opened {
		file.Close()
	}
}

func (t *Table) add(file *infile.File, part Part) error {
	stored, size, err := file.RandomAccess()
	if err != nil {
		return err
	}
	f, err := Open(stored, size)
	if err != nil || f.Rows == 0 { // An empty part need not have the right columns.
		return err
	}
	for _, key := range part.Keys {
		name := keyText(key[0])
		if !slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.Name == name }) {
			f.Columns = append(f.Columns, &Column{Name: name, constant: keyText(key[1])})
		}
	}
	t.Rows, t.files, t.paths = t.Rows+f.Rows, append(t.files, f), append(t.paths, part.Path)
	return nil
}

// match joins the files' columns by name, and those of one name by order.
func (t *Table) match() error {
	type key struct {
		name string
		copy int
	}
	fields := map[key]*Field{}
	for i, f := range t.files {
		copies := map[string]int{}
		for _, c := range f.Columns {
			k := key{c.Name, copies[c.Name]}
			if copies[c.Name]++; fields[k] == nil {
				fields[k] = &Field{Name: c.Name, Numeric: true, columns: make([]*Column, len(t.files))}
				t.Fields = append(t.Fields, fields[k])
			}
			field := fields[k]
			field.Index, field.Numeric = field.Index || c.Index, field.Numeric && c.Numeric()
			field.Unreadable = cmp.Or(field.Unreadable, c.Unreadable)
			if i == 0 || c.indexRange == nil || c.indexRange.Start != 0 { // A count that starts again names no rows.
				field.columns[i] = c
			}
		}
	}
	t.Fields = slices.DeleteFunc(t.Fields, func(f *Field) bool { return f.Index && slices.Contains(f.columns, nil) })
	for _, field := range t.Fields {
		if i := slices.Index(field.columns, nil); i >= 0 {
			other := slices.IndexFunc(field.columns, func(c *Column) bool { return c != nil })
			return fmt.Errorf("%s lacks the column %.60q, which %s has", t.paths[i], field.Name, t.paths[other])
		}
	}
	return nil
}

// Numbers fills a slice with the cells of a numeric field, with NaN for null.
func (t *Table) Numbers(field *Field, into []float64) error {
	return t.eachGroup(field, func(f *File, c *Column, group, first, _ int) error {
		return f.Numbers(c, group, into[first:][:f.Groups[group]])
	})
}

// Texts fills a slice with the cells of any field, with "" for null and NaN.
func (t *Table) Texts(field *Field, into []string) error {
	err := t.eachGroup(field, func(f *File, c *Column, group, first, firstInFile int) error {
		texts := into[first:][:f.Groups[group]]
		if c.chunks != nil {
			return f.texts(c, group, texts)
		}
		for i := range texts {
			if texts[i] = c.constant; c.indexRange != nil {
				texts[i] = strconv.FormatInt(c.indexRange.Start+int64(firstInFile+i)*c.indexRange.Step, 10)
			}
		}
		return nil
	})
	if slices.ContainsFunc(field.columns, func(c *Column) bool { return c.logical == timestamp }) {
		trimTimestamps(into)
	}
	return err
}

// eachGroup visits the row groups, with the number of the first row of each in the table and in its file.
func (t *Table) eachGroup(field *Field, visit func(f *File, c *Column, group, first, firstInFile int) error) error {
	if field.Unreadable != nil {
		return fmt.Errorf("column %.60q cannot be read, as %w", field.Name, field.Unreadable)
	}
	first := 0
	for i, f := range t.files {
		start := first
		for group, rows := range f.Groups {
			if err := visit(f, field.columns[i], group, first, first-start); err != nil {
				if err = fmt.Errorf("column %.60q: %w", field.Name, err); t.paths[i] == "" {
					return err
				}
				return infile.Error(t.paths[i], err)
			}
			first += rows
		}
	}
	return nil
}

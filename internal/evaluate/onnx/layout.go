package onnx

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/jsonfile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// Layout says where a model's columns are among the feature columns of a table of numbers.
type Layout struct {
	Width     int            `json:"width"`
	Positions map[string]int `json:"positions"`
}

// HasCategories reports whether any of the columns has.
func HasCategories(columns []table.Column) bool {
	return slices.ContainsFunc(columns, func(c table.Column) bool { return c.Categories != nil })
}

// LayoutOf returns nil for a table with categories, which no matrix of numbers can hold.
func LayoutOf(model *boost.Model, columns []table.Column) *Layout {
	if HasCategories(columns) {
		return nil
	}
	used := map[string]bool{}
	for _, c := range model.Columns() {
		used[c.Name] = true
	}
	layout := &Layout{Width: len(columns), Positions: map[string]int{}}
	for j, c := range columns {
		if used[c.Name] {
			layout.Positions[c.Name] = j
		}
	}
	return layout
}

func (l *Layout) check(model *boost.Model) error {
	if l.Width < 1 {
		return errors.New(`"width" must be at least 1`)
	}
	for _, c := range model.Columns() {
		switch j, found := l.Positions[c.Name]; {
		case !found || j < 0 || j >= l.Width:
			return fmt.Errorf("the model needs the column %q, which is not among the %d features", c.Name, l.Width)
		case c.Categories != nil:
			return fmt.Errorf("column %q has numbers, but the model was trained on categories", c.Name)
		}
	}
	return nil
}

// layoutFile is the content of MODEL.columns. A model's own file does not say in which order the columns were.
type layoutFile struct {
	Format int    `json:"format"`
	Kind   string `json:"kind"`
	Model  string `json:"model_sha256"`
	Layout
}

const (
	layoutFormat = 1
	layoutKind   = "columns"
)

func hashOf(modelFile []byte) string { return fmt.Sprintf("%x", sha256.Sum256(modelFile)) }

// LayoutPath names the file beside a model. It is empty if the model is in no regular file.
func LayoutPath(modelPath string) string {
	if target, regular := safefile.Target(modelPath); modelPath != "" && regular {
		return target + ".columns"
	}
	return ""
}

func readLayoutFile(path string) (saved layoutFile, err error) {
	info, err := os.Lstat(path)
	if err != nil {
		return saved, err
	} else if !info.Mode().IsRegular() {
		return saved, errors.New("it is not a regular file")
	}
	content, err := os.ReadFile(path)
	switch {
	case err != nil:
		return saved, err
	case jsonfile.Decode(content, &saved) != nil || saved.Kind != layoutKind:
		return saved, errors.New("it is not a list of a model's columns")
	case saved.Format != layoutFormat:
		return saved, jsonfile.WrongFormat("list of columns", saved.Format, layoutFormat)
	}
	return saved, nil
}

// SaveLayout writes the file at a LayoutPath, or for a nil layout removes that of an earlier model.
// It leaves any other kind of file as it is.
func SaveLayout(path string, modelFile []byte, layout *Layout) error {
	_, err := readLayoutFile(path)
	switch {
	case layout == nil && err == nil:
		return os.Remove(path)
	case layout == nil:
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return infile.Error(path, err)
	}
	content, err := json.Marshal(layoutFile{layoutFormat, layoutKind, hashOf(modelFile), *layout})
	if err != nil {
		return err
	}
	return safefile.WriteBytes(path, append(content, '\n'))
}

// LoadLayout reads the file at a LayoutPath, if it was written for this very model.
func LoadLayout(path string, modelFile []byte, model *boost.Model) (*Layout, error) {
	saved, err := readLayoutFile(path)
	if err == nil && saved.Model != hashOf(modelFile) {
		err = errors.New("it belongs to another model")
	}
	if err == nil {
		err = saved.check(model)
	}
	if err != nil {
		return nil, infile.Error(path, err)
	}
	return &saved.Layout, nil
}

// Package tabular reads tables as people save them.
package tabular

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/internal/imageset"
)

// Source says where a table is and how to read it.
type Source struct {
	Data, Labels, Positive, Negative        string
	Target, ID, Group, Weights, ClassWeight string
	Ignore, Categorical, NA                 []string
	FeaturesInRows                          bool
	Sheet, Separator, Decimal               string
	HeaderRow                               string
}

// Set is a table with its labels.
type Set struct {
	*boost.Rows
	IDs      []string
	Groups   []string // nil without Source.Group
	Target   string
	Warnings []string
}

// Load reads a labelled table.
func Load(src Source) (*Set, error) {
	file, err := os.Open(src.Data)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil || len(records) < 2 || !slices.Contains(records[0], src.Target) {
		return nil, fmt.Errorf("%s: no column %q (%v)", src.Data, src.Target, err)
	}
	t := &table.Table{Rows: len(records) - 1}
	set := &Set{Rows: &boost.Rows{Table: t}, Target: src.Target}
	for j, name := range records[0] {
		var texts []string
		for _, record := range records[1:] {
			texts = append(texts, record[j])
		}
		switch name {
		case src.Target:
			set.Classes = imageset.DistinctLabels(texts)
			for i, text := range texts {
				set.Labels, set.IDs = append(set.Labels, slices.Index(set.Classes, text)), append(set.IDs, strconv.Itoa(i))
			}
		case src.Group:
			set.Groups = texts
		case src.ID:
		default:
			t.Columns = append(t.Columns, table.Column{Name: name})
			for _, text := range texts {
				value, err := strconv.ParseFloat(text, 64)
				if err != nil {
					value = math.NaN()
				}
				t.Cells = append(t.Cells, value)
			}
		}
	}
	return set, nil
}

package parquet

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

var unnamedIndex = regexp.MustCompile(`^__(index_level_\d+|null_dask_index)__$`)

// indexRange is a RangeIndex of pandas, which only the metadata holds.
type indexRange struct {
	Name              string
	Start, Stop, Step int64
}

// markIndex finds pandas' index. Metadata that does not fit is passed over, as Arrow keeps it when a table changes.
func (f *File) markIndex(metadata []format.KeyValue) {
	var pandas struct {
		Levels []json.RawMessage `json:"index_columns"`
	}
	if i := slices.IndexFunc(metadata, func(pair format.KeyValue) bool { return pair.Key == "pandas" }); i >= 0 {
		_ = json.Unmarshal([]byte(metadata[i].Value), &pandas)
	}
	stored := map[string]bool{}
	for _, level := range pandas.Levels {
		var name string
		var r indexRange
		if json.Unmarshal(level, &name) == nil {
			stored[name] = true
		} else if json.Unmarshal(level, &r) == nil && r.fits(f) {
			f.Columns = append(f.Columns, &Column{Name: r.Name, Index: true, indexRange: &r})
		}
	}
	for _, c := range f.Columns {
		if c.Index = c.Index || stored[c.Name]; unnamedIndex.MatchString(c.Name) {
			c.Name, c.Index = "", true
		}
	}
}

func (r indexRange) fits(f *File) bool {
	last := r.Start + int64(f.Rows-1)*r.Step
	return (last < r.Stop && r.Stop <= last+r.Step || last > r.Stop && r.Stop >= last+r.Step) &&
		!slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.Name == r.Name })
}

package tabular

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// joined is a label file, matched with the rows of the table.
type joined struct {
	*labelFile
	label   int   // the column that holds the labels
	records []int // the record for each of the table's rows, or -1
}

// column returns a column's texts for the rows of the table.
func (j *joined) column(number int) []string {
	texts := make([]string, len(j.records))
	for i, record := range j.records {
		if record >= 0 {
			texts[i] = j.columns[number][record]
		}
	}
	return texts
}

func (l *loader) join(f *labelFile, ids rowIDs) (*joined, error) {
	j := &joined{labelFile: f, label: f.find(l.Target)}
	key := l.findKey(f, ids, j.label)
	if j.label < 0 {
		var err error
		if j.label, err = l.findLabels(f, key); err != nil {
			return nil, err
		}
	}
	if key >= 0 && ids.column >= 0 && canJoin(f.columns[key], ids.names) {
		return j, l.joinByID(j, f.columns[key], ids.names)
	}
	if n := len(f.columns[j.label]); n != l.sheet.rows {
		return nil, fmt.Errorf("it has %s, but %s has %s, and there are no ids on both sides to join them by%s",
			plural.Count(n, "label"), l.Data, plural.Count(l.sheet.rows, "row"), l.countHint(f, n))
	}
	if key >= 0 && !delimited.IsCounter(f.columns[key]) {
		l.warn("%s has ids, but %s has none, so the labels are taken in order (--id names the table's ids)",
			l.Labels, l.Data)
	}
	j.records = labelset.All(l.sheet.rows).Kept
	return j, nil
}

func (l *loader) countHint(f *labelFile, labels int) string {
	switch {
	case labels == len(l.sheet.columns) || labels == len(l.sheet.columns)-1:
		return "; see --features-in-rows"
	case f.headings != nil:
		return "; " + list(f.headings) + " is taken for a header"
	}
	return ""
}

// findKey returns the column of ids: the one named so, the one that shares most with the table's,
// or the first whose texts all differ. It is -1 if there is none.
func (l *loader) findKey(f *labelFile, ids rowIDs, label int) int {
	key, best := f.find(l.ID), 0
	if key >= 0 || len(f.columns) == 1 {
		return key
	}
	for j, texts := range f.columns {
		score := 0
		if ids.column >= 0 && 2*len(slices.Compact(slices.Sorted(slices.Values(texts)))) > len(texts) {
			score = 2 * overlap(texts, ids.names)
		}
		if allDiffer(texts) && j != f.find(l.Weights) {
			score++
		}
		if j != label && score > best {
			key, best = j, score
		}
	}
	return key
}

func (l *loader) findLabels(f *labelFile, key int) (int, error) {
	if l.Target != "" {
		return 0, fmt.Errorf("--target: it has no column %q; if the labels are in %s, leave --labels out",
			l.Target, l.Data)
	}
	others := slices.DeleteFunc(labelset.All(len(f.columns)).Kept, func(j int) bool {
		return j == key || j == f.find(l.Group) || j == f.find(l.Weights) || f.headings != nil && f.headings[j] == ""
	})
	switch {
	case len(others) == 1:
		return others[0], nil
	case f.headings == nil:
		return 0, errors.New("it has several columns and no header; give one label a line, or an id and a label")
	case countFunc(f.headings, isLabelHeading) == 1:
		return slices.IndexFunc(f.headings, isLabelHeading), nil
	}
	return 0, fmt.Errorf("say with --target which of its columns holds the labels: %s", list(f.headings))
}

// canJoin is false for keys that only count the lines, and have nothing to do with the table's ids.
func canJoin(keys, ids []string) bool {
	return !delimited.IsCounter(keys) || delimited.IsCounter(ids) || overlap(keys, ids) > 0
}

func overlap(texts, others []string) int {
	known := make(map[string]bool, len(others))
	for _, text := range others {
		known[text] = text != ""
	}
	return countFunc(texts, func(text string) bool { return known[text] })
}

func (l *loader) joinByID(j *joined, keys, ids []string) error {
	records := make(map[string]int, len(keys))
	for record, key := range keys {
		earlier, seen := records[key]
		differs := func(texts []string) bool { return texts[earlier] != texts[record] }
		if seen && !slices.ContainsFunc(j.columns, differs) || key == "" {
			continue
		} else if seen {
			return fmt.Errorf("%s and %s both have the id %q, and they differ", j.place(earlier), j.place(record), key)
		}
		records[key] = record
	}
	var unlabelled []string
	used := map[string]bool{"": true}
	for _, id := range ids {
		record, found := records[id]
		if used[id] = true; !found {
			record, unlabelled = -1, append(unlabelled, id)
		}
		j.records = append(j.records, record)
	}
	if len(unlabelled) == len(ids) {
		return fmt.Errorf("none of its ids (%s) is among those of %s (%s); --id names their column",
			list(keys[:min(3, len(keys))]), l.Data, list(ids[:min(3, len(ids))]))
	}
	if unlabelled != nil {
		l.warn("left out %s whose id is not in %s: %s",
			plural.Count(len(unlabelled), "row"), l.Labels, list(unlabelled))
	}
	if unused := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return used[key] }); len(unused) > 0 {
		l.warn("%s has %s that %s lacks: %s", l.Labels, plural.Count(len(unused), "id"), l.Data, list(unused))
	}
	return nil
}

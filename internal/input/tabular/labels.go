package tabular

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// metaColumn is a column that is no feature, from the table or from the label file.
type metaColumn struct {
	texts []string // by row of the table
	file  string
	place func(row int) string
}

func (a metaColumn) errorAt(row int, err error) error {
	return fmt.Errorf("%s: %s: %w", a.file, a.place(row), err)
}

// metaColumn prefers the table's column to the label file's.
func (l *loader) metaColumn(name string, labels *joined) metaColumn {
	if j := l.sheet.find(name); j >= 0 {
		return metaColumn{l.sheet.texts(j), l.Data, func(i int) string { return l.sheet.place(i, j) }}
	}
	return l.joinedColumn(labels, labels.find(name))
}

func (l *loader) joinedColumn(labels *joined, number int) metaColumn {
	return metaColumn{labels.column(number), l.Labels, func(i int) string { return labels.place(labels.records[i]) }}
}

// label fills in classes, labels, groups and weights, and returns the rows that have a class.
func (l *loader) label(set *Set, file *labelFile, ids rowIDs) (rows []int, err error) {
	var labels *joined
	target := metaColumn{l.sheet.labels, l.Data, l.sheet.row}
	if file != nil {
		if labels, err = l.join(file, ids); err != nil {
			return nil, infile.Error(l.Labels, err)
		}
		if target = l.joinedColumn(labels, labels.label); file.headings != nil {
			set.Target = file.headings[labels.label]
		}
		if j := l.sheet.find(set.Target); j >= 0 && l.sheet.columns[j].kind == guessed {
			l.sheet.columns[j].kind = ignored
			l.warn("the column %q of %s is not a feature, as the labels have that name", set.Target, l.Data)
		}
	} else if l.Target != "" {
		target = l.metaColumn(l.Target, nil)
	}
	rows, names, err := l.labelledRows(target, labels)
	if err != nil {
		return nil, err
	}
	l.warnOfSimilarLabels(labelset.Distinct(names))
	kept, err := l.classify(set.Rows, names)
	if err != nil {
		return nil, infile.Error(target.file, err)
	}
	if len(kept) < len(rows) {
		l.warn("left out %s of other classes than %s", plural.Count(len(rows)-len(kept), "row"), list(set.Classes))
	}
	rows, names = pick(rows, kept), pick(names, kept)
	if err := l.setWeights(set.Rows, rows, labels); err != nil {
		return nil, err
	}
	if l.model == nil && slices.Contains(set.Weights, 0) {
		if rows, err = l.dropZeroWeights(set.Rows, rows, names, labels); err != nil {
			return nil, infile.Error(l.Data, err)
		}
	}
	l.warnOfSingletonClass(set.Rows, func(i int) string { return target.place(rows[i]) })
	if l.Group != "" {
		groups := l.metaColumn(l.Group, labels)
		set.Groups = pick(groups.texts, rows)
		if i := slices.Index(set.Groups, ""); i >= 0 {
			return nil, groups.errorAt(rows[i], errors.New("the group is missing"))
		}
	}
	return rows, nil
}

// labelledRows returns the rows that have a label, and those labels in canonical spelling.
func (l *loader) labelledRows(target metaColumn, labels *joined) (rows []int, names []string, err error) {
	var unlabelled []string
	spellings := map[string]string{}
	// A dash or "none" is a class among names, but a gap among numbers.
	isGap := func(text string) bool { return l.dialect.isMissing(text, numeric) }
	distinct := slices.DeleteFunc(labelset.Distinct(target.texts), isGap)
	numbered := len(distinct) > 1 && countFunc(distinct, isNumber) == len(distinct)
	for i, text := range target.texts {
		if text == "" || numbered && isGap(text) {
			if labels == nil || labels.records[i] >= 0 {
				unlabelled = append(unlabelled, target.place(i))
			}
			continue
		}
		name, seen := spellings[text]
		if !seen {
			if name, err = labelset.Canonical(l.sheet.normalizeInteger(text)); err != nil {
				return nil, nil, target.errorAt(i, err)
			}
			spellings[text] = name
		}
		rows, names = append(rows, i), append(names, name)
	}
	if rows == nil {
		return nil, nil, fmt.Errorf("%s: no row has a label", target.file)
	}
	if unlabelled != nil {
		l.warn("left out %s without a label in %s: %s",
			plural.Count(len(unlabelled), "row"), target.file, strings.Join(unlabelled[:min(len(unlabelled), 5)], "; "))
	}
	return rows, names, nil
}

// classify sets the classes, and the labels of the names that belong to one, whose indices it returns.
func (l *loader) classify(r *boost.Rows, names []string) (kept []int, err error) {
	distinct := labelset.Distinct(names)
	positive, negative := l.Positive, l.Negative
	chosen := positive != "" || negative != ""
	switch {
	case l.model != nil && len(l.model.Classes) > 2 && chosen:
		return nil, fmt.Errorf("--positive and --negative do not apply, as the model has %d classes",
			len(l.model.Classes))
	case l.model != nil && len(l.model.Classes) > 2:
		return assign(r, l.model.Classes, names)
	case l.model != nil && !chosen:
		negative, positive = l.model.Classes[0], l.model.Classes[1]
	case !chosen && len(distinct) > 2 && (len(distinct) > boost.MaxClasses || len(distinct) == len(names)):
		return nil, fmt.Errorf("%d rows have %d different labels (%s), too many for classes; is that the right column?",
			len(names), len(distinct), labelset.List(distinct))
	case !chosen && len(distinct) > 2:
		return assign(r, distinct, names)
	}
	two, err := labelset.TwoClasses(names, positive, negative)
	if err != nil {
		return nil, err
	}
	r.Classes, r.Labels = two.Classes[:], make([]int, len(two.Kept))
	for i, isPositive := range two.Positive {
		if isPositive {
			r.Labels[i] = 1
		}
	}
	if only := r.Labels[0]; l.model == nil && !slices.Contains(r.Labels, 1-only) {
		return nil, fmt.Errorf("all %d rows are of class %q, and training needs two classes; the labels are %s",
			len(two.Kept), two.Classes[only], labelset.List(distinct))
	}
	return two.Kept, nil
}

func assign(r *boost.Rows, classes, names []string) (kept []int, err error) {
	numbers := map[string]int{}
	for number, class := range classes {
		numbers[class] = number
	}
	r.Classes = classes
	for i, name := range names {
		if number, known := numbers[name]; known {
			kept, r.Labels = append(kept, i), append(r.Labels, number)
		}
	}
	if kept == nil {
		return nil, fmt.Errorf("none of the classes %s occurs; the labels are %s",
			list(classes), labelset.List(labelset.Distinct(names)))
	}
	return kept, nil
}

func (l *loader) warnOfSimilarLabels(distinct []string) {
	folded := make([]string, len(distinct))
	for i, name := range distinct {
		folded[i] = strings.ToLower(strings.TrimRight(norm.NFKC.String(name), ". "))
	}
	if twins := repeated(folded); twins != nil {
		l.warn("labels that differ only in case or punctuation are different classes: %s", list(twins))
	}
}

// warnOfSingletonClass names the first class that has only one row, which is likely a typing error.
func (l *loader) warnOfSingletonClass(r *boost.Rows, place func(int) string) {
	if l.model != nil || len(r.Classes) == 2 {
		return
	}
	sizes := make([]int, len(r.Classes))
	for _, label := range r.Labels {
		sizes[label]++
	}
	if class := slices.Index(sizes, 1); class >= 0 {
		l.warn("the class %q has only one row: %s", r.Classes[class], place(slices.Index(r.Labels, class)))
	}
}

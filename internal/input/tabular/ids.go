package tabular

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
)

// rowIDs name every row of the sheet.
type rowIDs struct {
	column int // -1 if the rows are only numbered
	names  []string
}

// findIDs takes the column of --id, or else the likeliest one.
func (l *loader) findIDs(labels *labelFile) rowIDs {
	s := l.sheet
	ids := rowIDs{column: s.find(l.ID)}
	if ids.column < 0 {
		ids.column = l.guessIDs(labels)
		if ids.column >= 0 && s.columns[ids.column].name != "" && l.model == nil {
			l.warn("%q is taken for the id, and is not a feature (--id or --categorical says otherwise)",
				s.columns[ids.column].name)
		}
	}
	if ids.column < 0 {
		for i := range s.rows {
			ids.names = append(ids.names, strconv.Itoa(i))
		}
		return ids
	}
	ids.names = s.texts(ids.column)
	summaries := []string{"total", "totals", "sum", "mean", "average"}
	if last := s.rows - 1; slices.Contains(summaries, strings.ToLower(ids.names[last])) {
		l.warn("%s is called %q: remove it if it is no example", s.row(last), ids.names[last])
	}
	if repeats := repeated(ids.names); repeats != nil {
		l.warn("some ids occur more than once: %s", list(repeats))
	}
	return ids
}

func (l *loader) guessIDs(labels *labelFile) int {
	s := l.sheet
	best, bestRank := -1, 0
	for j, c := range s.columns {
		rank := 0
		switch {
		case c.kind == index && c.hasText:
			if rank = 3; delimited.IsCounter(s.texts(j)) {
				rank = 1
			}
		case c.kind != guessed && c.kind != mixedText && c.name != l.Group:
		case labels.find(c.name) >= 0 && allDiffer(s.texts(j)):
			rank = 5
		case c.name == l.Group:
		case strings.EqualFold(c.name, "id") && l.ID == "" && repeated(s.texts(j)) == nil:
			rank = 4
		case c.hasText && s.holdsNames(j):
			rank = 2
		}
		if rank > bestRank {
			best, bestRank = j, rank
		}
	}
	return best
}

// holdsNames reports whether a column has a different text in each row, and no numbers.
func (s *sheet) holdsNames(j int) bool {
	texts := s.onlyTexts(j)
	return allDiffer(texts) && !slices.ContainsFunc(texts, isMeasurement) &&
		!slices.ContainsFunc(s.values(j), func(value float64) bool { return !math.IsNaN(value) })
}

// allDiffer lets a few texts be missing, such as that of a row of totals.
func allDiffer(texts []string) bool {
	return 4*(len(texts)-countFilled(texts)) < len(texts) && repeated(texts) == nil
}

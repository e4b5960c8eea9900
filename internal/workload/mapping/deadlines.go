package mapping

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

var deadlineHeading = regexp.MustCompile(`(?i)^(deadlines?|due)([ _-]?(date|time|s|ms))?\s*([(\[].*[)\]])?$`)

// ReadDeadlines gives each task a deadline from a file: numbers in the tasks' order, rows of a task
// and a number, or a table with a column that is called deadline or due.
func (in *Instance) ReadDeadlines(path string) error {
	rows, err := readRows(path)
	if err == nil {
		in.Deadlines, err = in.deadlinesIn(withoutTitles(rows))
	}
	return infile.Error(path, err)
}

func (in *Instance) deadlinesIn(rows []row) ([]float64, error) {
	if top, body := rows[0], rows[1:]; len(body) > 0 && top.surelyHeader() && !body[0].surelyHeader() {
		// A row of several deadlines, or one that does not fit the words above it, is under a title.
		column, width := slices.IndexFunc(top.cells, deadlineHeading.MatchString), len(body[0].cells)
		if column >= 0 && column < width && width <= len(top.cells) && (len(body) > 1 || len(in.Times) == 1) {
			return in.headedDeadlines(top, body, column)
		}
	}
	for len(rows) > 0 && rows[0].allWords() && !in.hasRowPerTask(rows) {
		rows = rows[1:] // titles and headings
	}
	if in.hasRowPerTask(rows) && len(rows[0].cells) == 2 {
		return in.deadlinesByTask(rows, 0, 1)
	}
	return in.listedDeadlines(rows)
}

func (in *Instance) headedDeadlines(header row, body []row, column int) ([]float64, error) {
	if other := slices.IndexFunc(header.cells[column+1:], deadlineHeading.MatchString); other >= 0 {
		return nil, fmt.Errorf("line %d: both %.40q and %.40q may hold the deadlines: rename one",
			header.line, header.cells[column], header.cells[column+1+other])
	}
	if len(body) == len(in.Times)+1 && body[0].allWords() {
		body = body[1:] // units
	}
	tasks := in.taskColumn(header, body[0], column)
	for i, r := range body {
		if len(r.cells) > len(header.cells) {
			return nil, fmt.Errorf("line %d has %d cells, and line %d has %d",
				r.line, len(r.cells), header.line, len(header.cells))
		}
		body[i].cells = append(r.cells, make([]string, len(header.cells)-len(r.cells))...)
	}
	if len(body) != len(in.Times) {
		return nil, in.wrongCount(len(body))
	}
	return in.deadlinesByTask(body, tasks, column)
}

// taskColumn returns the column that says whose deadline a row holds, or -1. Headings come first.
func (in *Instance) taskColumn(header, first row, deadlines int) int {
	var headed, others []int
	for column := range first.cells {
		if taskHeading.MatchString(header.cells[column]) {
			headed = append(headed, column)
		} else if column < deadlines || column > deadlines && in.TaskNames != nil {
			others = append(others, column)
		}
	}
	if headed != nil {
		others = headed
	}
	if others == nil {
		return -1
	}
	named := slices.IndexFunc(others, func(column int) bool {
		return slices.Contains(in.TaskNames, first.cells[column])
	})
	return others[max(named, 0)]
}

func (in *Instance) wrongCount(deadlines int) error {
	return fmt.Errorf("it has %d deadlines for %d tasks", deadlines, len(in.Times))
}

// hasRowPerTask reports whether there is a row for each task, all of one width.
func (in *Instance) hasRowPerTask(rows []row) bool {
	return len(rows) == len(in.Times) && len(rows) > 1 &&
		!slices.ContainsFunc(rows, func(r row) bool { return len(r.cells) != len(rows[0].cells) })
}

func (in *Instance) listedDeadlines(rows []row) (deadlines []float64, err error) {
	for _, r := range rows {
		for column := range r.cells {
			deadline, err := r.time(column)
			if err != nil {
				return nil, err
			}
			deadlines = append(deadlines, deadline)
		}
	}
	if len(deadlines) != len(in.Times) {
		return nil, in.wrongCount(len(deadlines))
	}
	return deadlines, nil
}

// deadlinesByTask reads a row for each task. It matches them by name if it can, and else by order.
func (in *Instance) deadlinesByTask(rows []row, tasks, column int) (deadlines []float64, err error) {
	if tasks >= 0 && in.TaskNames == nil && isNumber(rows[0].cells[tasks]) &&
		!delimited.IsCounter(cellsIn(rows, tasks)) {
		return nil, fmt.Errorf("the numbers in column %d do not count the tasks from 0 or 1: "+
			"sort the rows, or write only the deadlines, with a decimal point", tasks+1)
	}
	tasksByName := map[string][]int{}
	for task, name := range in.TaskNames {
		tasksByName[name] = append(tasksByName[name], task)
	}
	deadlines = make([]float64, len(rows))
	for task, r := range rows {
		if tasks >= 0 && in.TaskNames != nil {
			name := r.cells[tasks]
			if len(tasksByName[name]) == 0 {
				return nil, r.errorAt(tasks, "task %.40q is not in the matrix, or has a deadline already", name)
			}
			task, tasksByName[name] = tasksByName[name][0], tasksByName[name][1:]
		}
		if deadlines[task], err = r.time(column); err != nil {
			return nil, err
		}
	}
	return deadlines, nil
}

package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/sched/etc"
)

// The size of Braun's instances, whose files do not state it.
const (
	BraunTasks    = 512
	BraunMachines = 16
)

// An Instance is a problem with the names, if any, of its tasks and machines.
type Instance struct {
	etc.Problem
	TaskNames, MachineNames []string
}

// A Shape is the size of a matrix. Zero is unknown.
type Shape struct{ Tasks, Machines int }

func (s Shape) String() string { return fmt.Sprintf("%d tasks on %d machines", s.Tasks, s.Machines) }

func (s Shape) allows(other Shape) bool {
	return cmp.Or(s.Tasks, other.Tasks) == other.Tasks && cmp.Or(s.Machines, other.Machines) == other.Machines
}

// A layout is one way to understand a file.
type layout struct {
	Shape
	body         []row
	named        bool // the first column holds names
	machineNames []string
	condition    string // what must be true of the file for this reading, as a message says it
}

// ReadMatrix reads a file of times. What is known of its shape must agree with it, and resolves ambiguity.
func ReadMatrix(path string, known Shape) (Instance, error) {
	rows, err := readRows(path)
	if err != nil {
		return Instance{}, infile.Error(path, err)
	}
	chosen, err := choose(withoutTitles(rows), known)
	if err != nil {
		return Instance{}, infile.Error(path, err)
	}
	instance, err := chosen.read()
	return instance, infile.Error(path, err)
}

func choose(rows []row, known Shape) (layout, error) {
	layouts, err := tableLayouts(rows, known)
	if stated, body, headed := header(rows); headed {
		found, headedErr := tableLayouts(body, stated)
		at := slices.IndexFunc(found, func(l layout) bool { return l.Shape == stated })
		switch {
		case at >= 0:
			found[at].condition = "it starts with its size"
			layouts = append(layouts, found[at])
		case err != nil && len(rows[0].cells) > 1 && len(rows[0].cells) != len(body[0].cells):
			if headedErr == nil {
				headedErr = fmt.Errorf("%s follow", found[0].Shape)
			}
			err = fmt.Errorf("line %d announces %s, but %w", rows[0].line, stated, headedErr)
		}
	}
	if len(layouts) == 0 {
		return layout{}, err
	}
	if layouts[0].Shape == (Shape{BraunTasks * BraunMachines, 2}) && len(rows) == layouts[0].Tasks &&
		known == (Shape{}) {
		return layout{}, fmt.Errorf("it holds %s, or is one of Braun's files with decimal commas: "+
			"give --machines 2, or write points", layouts[0].Shape)
	}
	first := layouts[0]
	switch layouts = slices.DeleteFunc(layouts, func(l layout) bool { return !known.allows(l.Shape) }); len(layouts) {
	case 0:
		return layout{}, fmt.Errorf("it holds %s, which --tasks or --machines contradicts", first.Shape)
	case 1:
		return layouts[0], nil
	}
	return layout{}, fmt.Errorf("it holds %s, or %s if %s: say which with --tasks and --machines",
		layouts[0].Shape, layouts[1].Shape, layouts[1].condition)
}

// header takes off what may be the numbers of tasks and machines: on one line, where a 0 may follow, or on two.
func header(rows []row) (stated Shape, body []row, ok bool) {
	cells, body := rows[0].cells, rows[1:]
	if len(cells) == 1 && len(body) > 0 && len(body[0].cells) == 1 {
		cells, body = []string{cells[0], body[0].cells[0]}, body[1:]
	}
	if len(body) == 0 || len(cells) != 2 && (len(cells) != 3 || cells[2] != "0") {
		return Shape{}, nil, false
	}
	tasks, tasksErr := strconv.Atoi(cells[0])
	machines, machinesErr := strconv.Atoi(cells[1])
	return Shape{tasks, machines}, body, tasksErr == nil && machinesErr == nil && tasks > 0 && machines > 0
}

var (
	taskHeading = regexp.MustCompile(
		`(?i)^((task|job)s?[ _]?(id|name|no|number)?|id|name|index|(task|job)s?\s*[/\\].*|)$`)
	summaryName = regexp.MustCompile(`(?i)^((grand )?total|sum|mean|average):?$`)
)

// tableLayouts returns the ways to read rows that have no header of sizes: at least one, or an error.
func tableLayouts(rows []row, known Shape) ([]layout, error) {
	l, top := layout{body: rows}, rows[0].cells
	headed := !slices.ContainsFunc(top[min(1, len(top)-1):], isNumber) && isWord(top[0]) ||
		len(top) > 1 && taskHeading.MatchString(top[0])
	if headed {
		l.body, l.machineNames = rows[1:], top
	}
	if len(l.body) == 0 {
		return nil, errors.New("it holds no times")
	}
	first := l.body[0]
	width := len(first.cells)
	for _, r := range l.body {
		if len(r.cells) != width {
			return nil, fmt.Errorf("line %d has %d cells, and line %d has %d", r.line, len(r.cells), first.line, width)
		}
	}
	if width == 1 && len(l.machineNames) <= 1 {
		return columnLayout(l.body, known)
	}
	allNames := !slices.ContainsFunc(l.body, func(r row) bool { return isNumber(r.cells[0]) })
	l.named = allNames || headed && (len(top) == width-1 || taskHeading.MatchString(top[0]))
	if l.Shape = (Shape{len(l.body), width}); l.named {
		if l.Machines--; len(l.machineNames) == width {
			l.machineNames = top[1:]
		}
	}
	if headed && len(l.machineNames) != l.Machines || l.Machines == 0 {
		return nil, fmt.Errorf("line %d has %d names, and line %d has %d cells",
			rows[0].line, len(top), first.line, width)
	}
	return append([]layout{l}, l.alternatives()...), nil
}

// alternatives are other readings of a table that are too likely to be passed over.
func (l layout) alternatives() (alternatives []layout) {
	const longRun = 8 // shorter runs of 1, 2, 3, ... may well be times
	top := l.body[0].cells
	if !l.named && l.Machines > 1 && (l.Tasks >= longRun || l.Tasks > 2 && l.machineNames != nil) &&
		delimited.IsCounter(cellsIn(l.body, 0)) {
		alternatives = append(alternatives, layout{Shape{l.Tasks, l.Machines - 1}, l.body, true,
			l.machineNames[min(1, len(l.machineNames)):], "the first column numbers the tasks"})
	}
	if l.machineNames != nil || l.named {
		return alternatives
	}
	if l.Tasks > 1 && (l.Machines >= longRun || top[0] == "0") && delimited.IsCounter(top) {
		alternatives = append(alternatives, layout{
			Shape{l.Tasks - 1, l.Machines}, l.body[1:], false, top, "the first row numbers the machines",
		})
	}
	return alternatives
}

// columnLayout reads one time a line, task by task.
func columnLayout(rows []row, known Shape) ([]layout, error) {
	n, machines := len(rows), known.Machines
	for _, r := range rows {
		if isWord(r.cells[0]) {
			_, err := r.time(0)
			return nil, err
		}
	}
	switch {
	case machines > 0:
	case known.Tasks > 0 && n%known.Tasks == 0:
		machines = n / known.Tasks
	case n == BraunTasks*BraunMachines:
		machines = BraunMachines
	default:
		return nil, fmt.Errorf("it has %d times, one a line, and does not say for how many machines: "+
			"give --machines", n)
	}
	if n%machines != 0 {
		return nil, fmt.Errorf("%d times cannot be shared among %d machines", n, machines)
	}
	return []layout{{Shape: Shape{n / machines, machines}, body: rows}}, nil
}

func (l layout) read() (Instance, error) {
	if l.Tasks*l.Machines > MaxTimes {
		return Instance{}, errTooMany
	}
	instance, times := Instance{}, make([]float64, 0, l.Tasks*l.Machines)
	if len(l.machineNames) > 0 {
		instance.MachineNames = l.machineNames
	}
	for _, r := range l.body {
		for column, cell := range r.cells {
			if l.named && column == 0 {
				if summaryName.MatchString(cell) && r.line == l.body[len(l.body)-1].line {
					return Instance{}, r.errorAt(0, "%q may be a task or a summary: rename the row or remove it", cell)
				}
				instance.TaskNames = append(instance.TaskNames, cell)
				continue
			}
			t, err := r.time(column)
			if err != nil {
				return Instance{}, err
			}
			if times = append(times, t); len(times) < l.Machines {
				continue
			}
			if math.IsInf(slices.Min(times), 1) {
				return Instance{}, fmt.Errorf("line %d: no machine can run this task", r.line)
			}
			instance.Times, times = append(instance.Times, slices.Clip(times)), times[l.Machines:]
		}
	}
	return instance, nil
}

package mapping

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gridboost/gridboost/internal/sys/csvtext"
	"github.com/gridboost/gridboost/internal/sys/jsonout"
)

// WriteMatrix writes the numbers of tasks and machines, and then one time a line.
func (in *Instance) WriteMatrix(w io.Writer) error {
	if _, err := fmt.Fprintln(w, len(in.Times), len(in.Times[0])); err != nil {
		return err
	}
	return writeColumn(w, in.Times...)
}

// WriteDeadlines writes one deadline a line.
func (in *Instance) WriteDeadlines(w io.Writer) error { return writeColumn(w, in.Deadlines) }

func writeColumn(w io.Writer, lists ...[]float64) error {
	buffered := bufio.NewWriter(w)
	for _, list := range lists {
		for _, t := range list {
			fmt.Fprintln(buffered, formatExact(t))
		}
	}
	return buffered.Flush()
}

func formatExact(t float64) string {
	if math.IsInf(t, 1) {
		return "inf"
	}
	return strconv.FormatFloat(t, 'f', -1, 64)
}

func nameOf(names []string, i int) string {
	if names == nil {
		return strconv.Itoa(i)
	}
	return names[i]
}

// formatTime shows a time with the decimals that give the bound six digits.
func (c *Comparison) formatTime(t float64) string {
	decimals := 0
	if c.LowerBound > 0 {
		decimals = max(0, 5-int(math.Floor(math.Log10(c.LowerBound))))
	}
	return strconv.FormatFloat(t, 'f', decimals, 64)
}

// WriteTable writes a row for each heuristic.
func (c *Comparison) WriteTable(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s; lower bound %s\n\n", c.shape(), c.formatTime(c.LowerBound))
	table, width := tabwriter.NewWriter(&text, 0, 0, 0, ' ', tabwriter.AlignRight), len("heuristic")
	for _, r := range c.Results {
		width = max(width, len(r.Heuristic))
	}
	line := func(name, makespan, gap, utilisation, met, seconds, mark string) {
		if c.Deadlines != nil {
			utilisation += "\t  " + met
		}
		fmt.Fprintf(table, "%-*s\t  %s\t  %s\t  %s\t  %s\t%s\n", width, name, makespan, gap, utilisation, seconds, mark)
	}
	line("heuristic", "makespan", "over bound", "utilisation", "deadlines met", "seconds", "")
	footnote := ""
	for _, r := range c.Results {
		gap, mark := "-", ""
		if !math.IsNaN(c.gap(r)) {
			gap = fmt.Sprintf("%.2f%%", 100*c.gap(r))
		}
		if r.OutOfTime {
			mark, footnote = " *", "\n* ended by the budget, so another run may differ\n"
		}
		line(r.Heuristic, c.formatTime(r.Makespan), gap, fmt.Sprintf("%.1f%%", 100*r.Utilisation),
			fmt.Sprintf("%d of %d", r.DeadlinesMet, c.deadlineCount()), fmt.Sprintf("%.3f", r.Took.Seconds()), mark)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String()+footnote)
	return err
}

type instanceJSON struct {
	Tasks        int      `json:"tasks"`
	Machines     int      `json:"machines"`
	Deadlines    int      `json:"deadlines"`
	LowerBound   float64  `json:"lower_bound"`
	TaskNames    []string `json:"task_names,omitempty"`
	MachineNames []string `json:"machine_names,omitempty"`
}

type resultJSON struct {
	Heuristic    string  `json:"heuristic"`
	Makespan     float64 `json:"makespan"`
	Gap          float64 `json:"gap"`
	Utilisation  float64 `json:"utilisation"`
	DeadlinesMet int     `json:"deadlines_met"`
	Seconds      float64 `json:"wall_s"`
	OutOfTime    bool    `json:"out_of_time"`
	Assignment   []int   `json:"assignment"`
	Order        []int   `json:"order"`
}

// WriteJSON writes one object. A single result lies in it, and several in its list of results.
func (c *Comparison) WriteJSON(w io.Writer) error {
	shape := c.shape()
	instance := instanceJSON{shape.Tasks, shape.Machines, c.deadlineCount(), c.LowerBound, c.TaskNames, c.MachineNames}
	results := make([]resultJSON, len(c.Results))
	for i, r := range c.Results {
		results[i] = resultJSON{r.Heuristic, r.Makespan, c.gap(r), r.Utilisation, r.DeadlinesMet, r.Took.Seconds(),
			r.OutOfTime, r.Assignment, r.Order}
	}
	if len(results) == 1 {
		return jsonout.Write(w, struct {
			instanceJSON
			resultJSON
		}{instance, results[0]})
	}
	return jsonout.Write(w, struct {
		instanceJSON
		Results []resultJSON `json:"results"`
	}{instance, results})
}

// WriteSchedule writes the best schedule's tasks as CSV, by their start.
func (c *Comparison) WriteSchedule(w io.Writer) error {
	r, records := c.best(), [][]string{{"task", "machine", "start", "end"}}
	if c.Deadlines != nil {
		records[0] = append(records[0], "deadline", "late")
	}
	for _, task := range r.Order {
		name, machine := nameOf(c.TaskNames, task), nameOf(c.MachineNames, r.Assignment[task])
		record := []string{name, machine, formatExact(r.Start[task]), formatExact(r.End[task])}
		if c.Deadlines != nil {
			record = append(record, formatExact(c.Deadlines[task]), strconv.FormatBool(r.Late[task]))
		}
		records = append(records, record)
	}
	return csvtext.Write(w, records)
}

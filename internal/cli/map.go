package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/evaluate/selection"
	"github.com/gridboost/gridboost/internal/workload/mapping"
	"github.com/gridboost/gridboost/sched/etc"
)

// mapper is the map command.
type mapper struct {
	*process
	matrix, class, deadlines string
	shape                    mapping.Shape
	slack                    float64
	drawsDeadlines           bool
	heuristics               []string
	named                    map[string]bool // the words of --heuristic
	budget                   time.Duration
	seed                     uint64
	result                   resultFlags

	schedule, plot, plotFormat  string
	savedMatrix, savedDeadlines string
}

func (p *process) mapCommand() *cobra.Command {
	m := mapper{process: p, budget: etc.DefaultBudget}
	command := &cobra.Command{
		Use:   "map",
		Short: "Assign tasks to unlike machines, for a short makespan or to meet deadlines",
		Long: `Map takes each task's expected time on each machine, and compares the schedules of the chosen heuristics
with a lower bound. A seed gives one result, unless the budget ends a search.`,
		Example: `  gridboost map --etc times.csv --heuristic best --plot gantt.png
  gridboost map --etc times.csv --deadlines due.txt --heuristic pud,ada,deadline
  gridboost map --generate u_c_hihi --slack 0.7 --save-etc times.txt --save-deadlines due.txt`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(c *cobra.Command, _ []string) error { return m.run(c.Flags()) }),
	}
	flags := command.Flags()
	flags.StringVar(&m.matrix, "etc", "", "a `file` of times: a row for each task and a column for each machine, or one time a line")
	addChoice(flags, &m.class, "generate", "", "instead of --etc, draw the times from a `class`", etc.Classes()...)
	flags.IntVar(&m.shape.Tasks, "tasks", 0, "the number of tasks (default: the file's, or 512)")
	flags.IntVar(&m.shape.Machines, "machines", 0, "the number of machines (default: the file's, or 16)")
	flags.StringVar(&m.deadlines, "deadlines", "", "a `file` with a deadline for each task")
	flags.Float64Var(&m.slack, "slack", 0, "instead of --deadlines, draw them up to this share of Min-min's makespan after each task's shortest time")
	flags.StringSliceVar(&m.heuristics, "heuristic", []string{"all"}, "one or more `names`")
	listChoices(flags, "heuristic", append([]string{"all"}, etc.Heuristics()...)...)
	flags.Var((*durationFlag)(&m.budget), "budget", "the time for the whole command, which the searches share")
	addSeed(flags, &m.seed, "the searches and what is drawn")
	m.result.register(flags)
	flags.StringVar(&m.schedule, "save-schedule", "", "a CSV `file` for the best schedule found")
	addPlot(flags, &m.plot, "that schedule")
	flags.StringVar(&m.savedMatrix, "save-etc", "", "a `file` for the times; nothing is mapped unless other flags ask for it")
	flags.StringVar(&m.savedDeadlines, "save-deadlines", "", "a `file` for the deadlines, likewise")
	return command
}

func (m *mapper) run(flags *pflag.FlagSet) error {
	m.drawsDeadlines = flags.Changed("slack")
	if err := cmp.Or(m.checkFlags(flags), m.resolveHeuristics(), m.checkFiles()); err != nil {
		return badInput(err)
	}
	instance, err := m.instance()
	if err != nil {
		return badInput(err)
	}
	if err := cmp.Or(saveIfNamed(m.savedMatrix, instance.WriteMatrix), saveIfNamed(m.savedDeadlines, instance.WriteDeadlines)); err != nil {
		return err
	}
	if m.savedMatrix+m.savedDeadlines != "" && !slices.ContainsFunc([]string{"heuristic", "json", "out", "save-schedule", "plot"}, flags.Changed) {
		return nil
	}
	for _, name := range deadlineHeuristics {
		if instance.Deadlines == nil && slices.Contains(m.heuristics, name) {
			m.warn(name + " has no deadlines to go by: give --deadlines or --slack")
		}
	}
	m.spareSlowHeuristics(len(instance.Times))
	comparison, err := mapping.Compare(instance, m.heuristics, m.seed, m.began.Add(m.budget-m.reserve(instance)))
	if err != nil {
		return badInput(err)
	}
	return m.report(comparison)
}

// reserve is the part of the budget that is kept for starting the process and writing the results.
func (m *mapper) reserve(instance mapping.Instance) time.Duration {
	reserve := 100*time.Millisecond + time.Duration(len(instance.Times))*5*time.Microsecond
	if m.plot != "" {
		reserve += 300*time.Millisecond + time.Duration(len(instance.Times))*100*time.Microsecond
	}
	return min(reserve, m.budget/5)
}

func (m *mapper) checkFlags(flags *pflag.FlagSet) error {
	switch {
	case (m.matrix == "") == (m.class == ""):
		return errors.New("give either --etc FILE or --generate CLASS")
	case flags.Changed("tasks") && m.shape.Tasks < 1 || flags.Changed("machines") && m.shape.Machines < 1:
		return errors.New("--tasks and --machines must be at least 1")
	case m.deadlines != "" && m.drawsDeadlines:
		return errors.New("give either --deadlines or --slack")
	case m.savedDeadlines != "" && m.deadlines == "" && !m.drawsDeadlines:
		return errors.New("--save-deadlines needs --slack, such as 0.7, to draw them")
	case m.budget <= 0:
		return errors.New("--budget must be more than 0")
	}
	return nil
}

// resolveHeuristics spells out all, which leaves out those that need deadlines if there are none, and drops repeats.
func (m *mapper) resolveHeuristics() error {
	var resolved []string
	m.named = map[string]bool{}
	for _, given := range m.heuristics {
		names := []string{strings.ToLower(strings.TrimSpace(given))}
		if m.named[names[0]] = true; names[0] == "all" {
			names = slices.DeleteFunc(etc.Heuristics(), func(name string) bool {
				return m.deadlines == "" && !m.drawsDeadlines && slices.Contains(deadlineHeuristics, name)
			})
		} else if !slices.Contains(etc.Heuristics(), names[0]) {
			return fmt.Errorf("--heuristic %q is unknown: choose from all, %s", given, strings.Join(etc.Heuristics(), ", "))
		}
		resolved = append(resolved, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(resolved, name) })...)
	}
	if m.heuristics = resolved; len(resolved) == 0 {
		return errors.New("--heuristic needs a name")
	}
	return nil
}

var (
	deadlineHeuristics  = []string{"ada", "pud", "deadline"}
	quadraticHeuristics = []string{"maxmin", "duplex", "sufferage", "sufferage-passes", "ada", "deadline"}
)

// spareSlowHeuristics drops those that would take most of a large problem's budget, unless they were asked for by name.
func (m *mapper) spareSlowHeuristics(tasks int) {
	const many = 5000
	var dropped []string
	for _, name := range m.heuristics {
		switch {
		case tasks <= many || !slices.Contains(quadraticHeuristics, name):
		case m.named[name]:
			m.warn(name + " may overrun --budget: its time grows with the square of the tasks")
		default:
			dropped = append(dropped, name)
		}
	}
	if dropped != nil {
		m.warn(fmt.Sprintf("with over %d tasks, these are slow and run only by name: %s", many, strings.Join(dropped, ", ")))
		m.heuristics = slices.DeleteFunc(m.heuristics, func(name string) bool { return slices.Contains(dropped, name) })
	}
}

func (m *mapper) checkFiles() (err error) {
	if m.plot != "" {
		if m.plotFormat, err = selection.PlotFormat(m.plot); err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	return checkOutputs([]namedPath{{"--etc", m.matrix}, {"--deadlines", m.deadlines}},
		m.result.path(), namedPath{"--save-schedule", m.schedule}, namedPath{"--plot", m.plot},
		namedPath{"--save-etc", m.savedMatrix}, namedPath{"--save-deadlines", m.savedDeadlines})
}

func (m *mapper) instance() (instance mapping.Instance, err error) {
	tasks, machines := cmp.Or(m.shape.Tasks, mapping.BraunTasks), cmp.Or(m.shape.Machines, mapping.BraunMachines)
	switch {
	case m.matrix != "":
		instance, err = mapping.ReadMatrix(m.matrix, m.shape)
	case tasks > mapping.MaxTimes/machines:
		err = fmt.Errorf("%d tasks on %d machines are over %d times, which is the limit", tasks, machines, mapping.MaxTimes)
	default:
		instance.Times, err = etc.Generate(m.class, tasks, machines, m.seed)
	}
	switch {
	case err == nil && m.deadlines != "":
		err = instance.ReadDeadlines(m.deadlines)
	case err == nil && m.drawsDeadlines:
		instance.Deadlines, err = etc.GenerateDeadlines(instance.Problem, m.slack, m.seed)
	}
	return instance, err
}

func (m *mapper) report(c *mapping.Comparison) error {
	write := c.WriteTable
	if m.result.json {
		write = c.WriteJSON
	}
	return cmp.Or(m.write(m.result.out, write), saveIfNamed(m.schedule, c.WriteSchedule),
		saveIfNamed(m.plot, func(w io.Writer) error { return c.WriteGantt(w, m.plotFormat) }))
}

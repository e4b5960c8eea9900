package cli

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/workload/mapping"
	"github.com/gridboost/gridboost/sched/etc"
)

// mapper is the map command.
type mapper struct {
	*process
	mapping.Source
	heuristics []string
	budget     time.Duration
	result     resultFlags

	schedule, plot, savedMatrix, savedDeadlines string
}

func (p *process) mapCommand() *cobra.Command {
	m := mapper{process: p, budget: etc.DefaultBudget}
	command := &cobra.Command{
		Use:   "map",
		Short: "Assign tasks to heterogeneous machines, for a short makespan or to meet deadlines",
		Long: `Map takes each task's expected time on each machine, and compares the schedules of the chosen heuristics
with a lower bound. A seed gives one result, unless the budget ends a search.`,
		Example: `  gridboost map --etc times.csv --heuristic best --plot gantt.png
  gridboost map --etc times.csv --deadlines due.txt --heuristic pud,ada,deadline
  gridboost map --generate u_c_hihi --slack 0.7 --save-etc times.txt --save-deadlines due.txt`,
		Args: cobra.NoArgs,
		RunE: p.alone(func(c *cobra.Command, _ []string) error { return m.run(c.Flags()) }),
	}
	flags := command.Flags()
	flags.StringVar(&m.Matrix, "etc", "",
		"a `file` of times: a row for each task and a column for each machine, or one time a line")
	addChoice(flags, &m.Class, "generate", "", "instead of --etc, draw the times from a `class`", etc.Classes()...)
	flags.IntVar(&m.Shape.Tasks, "tasks", 0, "the number of tasks (default: the file's, or 512)")
	flags.IntVar(&m.Shape.Machines, "machines", 0, "the number of machines (default: the file's, or 16)")
	flags.StringVar(&m.Deadlines, "deadlines", "", "a `file` with a deadline for each task")
	flags.Float64Var(&m.Slack, "slack", 0,
		"instead of --deadlines, draw them up to this share of Min-min's makespan after each task's shortest time")
	flags.StringSliceVar(&m.heuristics, "heuristic", []string{"all"}, "one or more `names`")
	listChoices(flags, "heuristic", append([]string{"all"}, etc.Heuristics()...)...)
	flags.Var((*durationFlag)(&m.budget), "budget", "the time for the whole command, which the searches share")
	addSeed(flags, &m.Seed, "the searches and what is drawn")
	m.result.register(flags)
	flags.StringVar(&m.schedule, "save-schedule", "", "a CSV `file` for the best schedule found")
	addPlot(flags, &m.plot, "that schedule")
	flags.StringVar(&m.savedMatrix, "save-etc", "",
		"a `file` for the times; nothing is mapped unless other flags ask for it")
	flags.StringVar(&m.savedDeadlines, "save-deadlines", "", "a `file` for the deadlines, likewise")
	return command
}

func (m *mapper) run(flags *pflag.FlagSet) error {
	m.DrawDeadlines = flags.Changed("slack")
	list, badList := mapping.ParseHeuristics(m.heuristics, m.Deadlines != "" || m.DrawDeadlines)
	format, badPlot := plotFormat(m.plot)
	inputs := []namedPath{{"--etc", m.Matrix}, {"--deadlines", m.Deadlines}}
	outputs := []namedPath{
		m.result.path(), {"--save-schedule", m.schedule}, {"--plot", m.plot},
		{"--save-etc", m.savedMatrix}, {"--save-deadlines", m.savedDeadlines},
	}
	if err := cmp.Or(m.checkFlags(flags), badList, badPlot, checkOutputs(inputs, outputs...)); err != nil {
		return badInput(err)
	}
	instance, err := m.Instance()
	if err != nil {
		return badInput(err)
	}
	err = cmp.Or(saveIfNamed(m.savedMatrix, instance.WriteMatrix),
		saveIfNamed(m.savedDeadlines, instance.WriteDeadlines))
	asksToMap := slices.ContainsFunc([]string{"heuristic", "json", "out", "save-schedule", "plot"}, flags.Changed)
	if err != nil || m.savedMatrix+m.savedDeadlines != "" && !asksToMap {
		return err
	}
	heuristics, warnings := list.For(instance)
	m.warn(warnings...)
	c, err := mapping.Compare(instance, heuristics, m.Seed, m.began.Add(m.budget-m.reserve(instance)))
	if err != nil {
		return badInput(err)
	}
	write := c.WriteTable
	if m.result.json {
		write = c.WriteJSON
	}
	return cmp.Or(m.write(m.result.out, write), saveIfNamed(m.schedule, c.WriteSchedule),
		saveIfNamed(m.plot, func(w io.Writer) error { return c.WriteGantt(w, format) }))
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
	case (m.Matrix == "") == (m.Class == ""):
		return errors.New("give either --etc FILE or --generate CLASS")
	case checkAtLeast(flags, 1, "tasks", "machines") != nil:
		return errors.New("--tasks and --machines must be at least 1")
	case m.Deadlines != "" && m.DrawDeadlines:
		return errors.New("give either --deadlines or --slack")
	case m.savedDeadlines != "" && m.Deadlines == "" && !m.DrawDeadlines:
		return errors.New("--save-deadlines needs --slack, such as 0.7, to draw them")
	case m.budget <= 0:
		return errors.New("--budget must be more than 0")
	}
	return nil
}

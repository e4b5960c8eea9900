package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/presets"
	"github.com/gridboost/gridboost/sched/sim"
)

// simulation is the simulate command.
type simulation struct {
	*process
	sim.Scenario
	dealing                  dealingFlags
	workers, rounds          int
	predictionError          float64
	platform, workload, from string
	preset                   string
	result                   resultFlags
}

func (p *process) simulateCommand() *cobra.Command {
	s := &simulation{process: p}
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Predict a run on up to 100,000 workers, with the real scheduler in virtual time",
		Long: `Simulate runs the scheduler against a model of workers, network and job, and prints the time, speed-up and
efficiency. The model is the reference platform, or comes from JSON files or the record of a real run.`,
		Example: `  gridboost simulate --workers 256 --sched static
  gridboost simulate --from run.json --workers 64 --topology elect --json
  gridboost simulate --preset paper-chunks`,
		Args: cobra.NoArgs,
		RunE: p.alone(s.run),
	}
	flags := command.Flags()
	flags.IntVar(&s.workers, "workers", 0, "the number of workers, without the master (default: the platform's, or 64)")
	s.dealing.register(flags, "item")
	flags.BoolVar(&s.dealing.config.Sched.Processes, "processes", false, "deal as run exec does, where each span of items is a process")
	flags.IntVar(&s.rounds, "rounds", 0, "the number of rounds (default: the workload's)")
	flags.Float64Var(&s.predictionError, "prediction-error", 0, "how far the times that policies see are off; 2.5 is up to 250%")
	addSeed(flags, &s.Seed, "the noise")
	flags.StringVar(&s.platform, "platform", "", "a JSON `file` of workers and network (default: the reference platform)")
	flags.StringVar(&s.workload, "workload", "", "a JSON `file` of items and costs (default: the 2009 paper's job)")
	flags.StringVar(&s.from, "from", "", "take platform, workload and settings from this run.json `file`; other flags override them")
	addChoice(flags, &s.preset, "preset", "", "run a `set` of experiments", presets.Names()...)
	s.result.register(flags)
	return command
}

func (s *simulation) run(command *cobra.Command, _ []string) error {
	if err := checkOutputs([]namedPath{{"--platform", s.platform}, {"--workload", s.workload}, {"--from", s.from}}, s.result.path()); err != nil {
		return badInput(err)
	}
	if command.Flags().Changed("preset") {
		table, err := s.table(command.Flags())
		if err != nil {
			return badInput(err)
		}
		return s.writeResult(s.result, table, plainText(tableText(table)))
	}
	if err := s.resolve(command.Flags()); err != nil {
		return badInput(err)
	}
	result, err := sim.Run(s.Scenario)
	if err != nil {
		return badInput(err)
	}
	return s.writeResult(s.result, simulated{*result, result.Seconds}, plainText(resultText(result)))
}

func (s *simulation) table(flags *pflag.FlagSet) (table *presets.Table, err error) {
	allowed := []string{"preset", "json", "out"}
	if s.preset == presets.Scaling {
		allowed = append(allowed, "from", "platform", "workload")
	}
	flags.Visit(func(f *pflag.Flag) {
		if !slices.Contains(allowed, f.Name) {
			err = cmp.Or(err, fmt.Errorf("--%s does not go with --preset %s, which sets its own", f.Name, s.preset))
		}
	})
	switch {
	case err != nil:
		return nil, err
	case s.from == "" && s.workload == "" && s.platform != "":
		return nil, errors.New("--preset scaling takes --platform only with --workload or --from")
	case s.from == "" && s.workload == "":
		return presets.Run(s.preset)
	}
	if err := s.load(flags); err != nil {
		return nil, err
	}
	return presets.Limits(s.Platform, s.Workload)
}

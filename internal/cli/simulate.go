package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/internal/experiment/presets"
	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// simulation is the simulate command.
type simulation struct {
	*process
	sim.Scenario
	scheduling               schedFlags
	workers, rounds          int
	seed                     uint64
	predictionError          float64
	platform, workload, from string
	preset                   string
	allowOversubscribed      bool
	result                   resultFlags
}

func (p *process) simulateCommand() *cobra.Command {
	s := &simulation{process: p}
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Predict a run on up to 100,000 workers, with the real scheduler in virtual time",
		Long: `Simulate runs the scheduler against a model of workers, network and job, and prints the time,
speed-up and efficiency. The model is the reference platform, or comes from JSON files or the
record of a real run.`,
		Example: `  gridboost simulate --workers 256 --sched static
  gridboost simulate --from run.json --workers 64 --topology elect --json
  gridboost simulate --preset paper-chunks`,
		Args: cobra.NoArgs,
		RunE: p.alone(s.run),
	}
	flags := command.Flags()
	flags.IntVar(&s.workers, "workers", 0, "the number of workers, without the master (default: the platform's, or 64)")
	s.scheduling.register(flags, "item", farm.Master)
	flags.BoolVar(&s.scheduling.config.Sched.Processes, "processes", false,
		"schedule as run exec does, where each span of items is a process")
	flags.IntVar(&s.rounds, "rounds", 0, "the number of rounds (default: the workload's)")
	flags.Float64Var(&s.predictionError, "prediction-error", 0,
		"how far the times that policies see are off; 2.5 is up to 250%")
	addSeed(flags, &s.seed, "the noise")
	addPlatform(flags, &s.platform, "the reference platform")
	flags.StringVar(&s.workload, "workload", "", "a JSON `file` of items and costs (default: the 2009 paper's job)")
	flags.StringVar(&s.from, "from", "",
		"take platform, workload and settings from this run.json `file`; other flags override them")
	flags.BoolVar(&s.allowOversubscribed, "allow-oversubscribed", false,
		"take --from even if its run had more threads than processors")
	addChoice(flags, &s.preset, "preset", "", "run a `set` of experiments", presets.Names()...)
	s.result.register(flags)
	return command
}

func (s *simulation) run(command *cobra.Command, _ []string) error {
	inputs := []namedPath{{"--platform", s.platform}, {"--workload", s.workload}, {"--from", s.from}}
	if err := checkOutputs(inputs, s.result.path()); err != nil {
		return err
	}
	if command.Flags().Changed("preset") {
		table, err := s.table(command.Flags())
		if err != nil {
			return badInput(err)
		}
		return s.writeResult(s.result, table, verbatim(table.Markdown()))
	}
	if err := s.resolve(command.Flags()); err != nil {
		return badInput(err)
	}
	result, err := sim.Run(s.Scenario)
	if err != nil {
		return badInput(err)
	}
	return s.writeResult(s.result, simulated{*result, result.Seconds}, verbatim(resultText(result)))
}

func (s *simulation) table(flags *pflag.FlagSet) (table *presets.Table, err error) {
	allowed := []string{"preset", "json", "out", "alone", "flags-file", "log"}
	if s.preset == presets.Scaling {
		allowed = append(allowed, "from", "allow-oversubscribed", "platform", "workload")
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
	if err := s.load(); err != nil {
		return nil, err
	}
	return presets.Limits(s.Platform, s.Workload)
}

// resolve lets the flags override what the files say.
func (s *simulation) resolve(flags *pflag.FlagSet) error {
	if err := cmp.Or(checkRange(flags, "workers", 1, sim.MaxWorkers), s.scheduling.resolve(), s.load()); err != nil {
		return err
	}
	given, recorded := s.scheduling.config, s.Sched
	overrides := func(name string) bool { return s.from == "" || flags.Changed(name) }
	s.Sched, s.Retire, s.Seed = given.Sched, given.Retire, s.seed
	if !overrides("sched") {
		s.Sched.Policy = recorded.Policy
	}
	if !overrides("chunk") && s.Sched.Policy == recorded.Policy {
		s.Sched.Chunk = recorded.Chunk
	}
	if overrides("topology") {
		s.Topology = given.Topology
	}
	if overrides("master-works") {
		s.MasterWorks = given.MasterWorks
	}
	if s.workers > 0 {
		s.Platform = resized(s.Platform, s.workers)
	}
	if flags.Changed("rounds") {
		s.Workload.Rounds = s.rounds
	}
	if flags.Changed("prediction-error") {
		s.Workload.PredictionError = s.predictionError
	}
	if len(given.Slow) > 0 {
		s.Platform.Slow = given.Slow
	}
	return nil
}

// load starts from the reference, or from the record, and lets the platform and workload files override that.
func (s *simulation) load() (err error) {
	s.Platform, s.Workload = sim.ReferencePlatform(64), sim.ReferenceWorkload()
	if s.from != "" {
		run, err := record.Read(s.from)
		if err != nil {
			return err
		}
		if s.Scenario, err = run.Scenario(); err != nil {
			return fmt.Errorf("%s: %w", s.from, err)
		}
		if run.Oversubscribed() && !s.allowOversubscribed {
			return fmt.Errorf("%s: its run had more threads than processors on a host, so its times include waiting "+
				"for one: use a run with fewer ranks or threads, or give --allow-oversubscribed", s.from)
		}
	}
	if s.platform != "" {
		s.Platform, err = infile.Parse(s.platform, sim.DecodePlatform)
	}
	if err == nil && s.workload != "" {
		s.Workload, err = infile.Parse(s.workload, sim.DecodeWorkload)
	}
	return err
}

// simulated also gives the total time under the name that a real run's record has for it.
type simulated struct {
	sim.Result
	Wall float64 `json:"wall_s"`
}

func resultText(r *sim.Result) string {
	text := fmt.Sprintf("workers     %d (simulated)\nseconds     %s (alone: %s)\nspeed-up    %s\n",
		r.Workers, presets.Figure(r.Seconds), presets.Figure(r.Sequential), presets.Figure(r.Speedup))
	text += fmt.Sprintf("efficiency  %.3f\nimbalance   %.3f\nmoved items %d\n", r.Efficiency, r.Imbalance, r.Moved)
	if r.Worthwhile > 0 {
		text += fmt.Sprintf("worth using %d workers\n", r.Worthwhile)
	}
	if r.Extrapolated > 0 {
		text += fmt.Sprintf("The last %d rounds repeat the steady ones before them.\n", r.Extrapolated)
	}
	return text
}

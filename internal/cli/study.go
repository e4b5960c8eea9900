package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/experiment/study"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// studyRun is the study command.
type studyRun struct {
	*process
	sweep                study.Sweep
	launcher             study.Launcher
	out, platform        string
	weak, noWait, dryRun bool
}

func (p *process) studyCommand() *cobra.Command {
	s := &studyRun{process: p}
	command := &cobra.Command{
		Use:   "study --out DIR --ranks 1,2,3 [flags] -- TRAIN-FLAGS",
		Short: "Time one training job over ranks, policies, chunks and topologies",
		Long: `Study runs train for every combination of the settings, in shuffled order, and writes a report.
It launches through scripts in DIR, which you may edit. Run it again to fill in missing points
or to add new ones. Ranks have one thread each, unless the training flags give --threads.`,
		Example: `  gridboost study --out scaling --ranks 1,2,3,5 -- --data x.npy --labels y.npy --rounds 50
  gridboost study --out curve --ranks 1 --virtual-workers 4,16,64,256 -- --data x.npy --labels y.npy
  gridboost study --out chunks --ranks 65 --sched adaptive --chunk 64,256,1024 \
      --launcher sbatch --launcher-option=--partition=short -- --data x.npy --labels y.npy`,
		RunE: p.alone(s.run),
	}
	flags := command.Flags()
	flags.StringVar(&s.out, "out", "", "the study's `folder`")
	flags.IntSliceVar(&s.sweep.Ranks, "ranks", nil, "the numbers of ranks, master included")
	flags.IntSliceVar(&s.sweep.VirtualWorkers, "virtual-workers", nil,
		"the numbers of workers to simulate, each run as one process on this machine")
	addPlatform(flags, &s.platform, "InfiniBand")
	flags.StringSliceVar(&s.sweep.Policies, "sched", []string{"auto"}, "the `policies` to compare")
	listChoices(flags, "sched", sched.Policies()...)
	flags.IntSliceVar(&s.sweep.Chunks, "chunk", []int{0}, "the chunk sizes; 0 leaves it to the policy")
	flags.StringSliceVar(&s.sweep.Topologies, "topology", []string{"auto"}, "the `layouts` to compare")
	listChoices(flags, "topology", topologies...)
	flags.IntVar(&s.sweep.Repeats, "repeats", 3, "runs of each combination")
	addSeed(flags, &s.sweep.Seed, "the order of the runs")
	flags.BoolVar(&s.weak, "weak", false,
		"let the examples grow with the workers; train's --examples then counts for one worker")
	addChoice(flags, &s.launcher.Name, "launcher", "mpirun",
		"the `program` that starts each run", "mpirun", "sbatch", "oarsub")
	flags.StringArrayVar(&s.launcher.Options, "launcher-option", nil,
		"one `argument` for the launcher, such as --partition=short; repeatable")
	flags.BoolVar(&s.noWait, "no-wait", false, "submit the jobs and leave; run the command again to collect them")
	flags.BoolVar(&s.dryRun, "dry-run", false, "write the scripts for editing, print the commands, and start nothing")
	return command
}

func (s *studyRun) run(command *cobra.Command, arguments []string) error {
	if err := s.resolveFlags(command.ArgsLenAtDash(), arguments); err != nil {
		return badInput(err)
	}
	if !command.Flags().Changed("topology") {
		s.sweep.Topologies = []string{string(study.DefaultTopology(s.out))}
	}
	points, t := s.sweep.Points(), s.newTrainer()
	trainFlags, examples, err := t.checkTraining(arguments, points)
	if err != nil {
		return badInput(err)
	}
	lock, err := study.Lock(s.out)
	if err != nil {
		return badInput(err)
	}
	defer lock.Close()
	runner := &study.Runner{Launcher: s.launcher, Wait: !s.noWait, Progress: s.stderr}
	if runner.Study, err = study.Open(s.out, trainFlags, s.weak); err == nil && s.weak {
		largest := slices.MaxFunc(points, func(a, b study.Point) int { return a.Ranks - b.Ranks })
		err = runner.SizeWeakly(t.examples, examples, largest.Ranks)
	}
	if err == nil && len(s.sweep.VirtualWorkers) > 0 {
		err = runner.Simulate(s.platform)
	}
	if err == nil && len(s.sweep.Ranks) > 0 {
		err = s.launcher.Install(s.out)
	}
	if err != nil {
		return badInput(err)
	}
	if s.dryRun {
		runner.DryRun(s.stdout, points)
		return nil
	}
	if err := runner.Save(points); err != nil {
		return badInput(err)
	}
	if err := runner.Run(s.interruptible(command.Context(), 0), points); errors.As(err, new(farm.InputError)) {
		return badInput(err)
	} else if err != nil {
		return fmt.Errorf("%w; run the same command to go on", err)
	}
	return s.finish(runner, len(points))
}

func (s *studyRun) resolveFlags(dash int, arguments []string) (err error) {
	const mostRanks, mostPoints = 1 << 20, 100_000
	if err := s.resolvePlatform(); err != nil {
		return err
	}
	sweep := s.sweep
	sizes := len(sweep.Ranks) + len(sweep.VirtualWorkers)
	settings := sizes * len(sweep.Policies) * len(sweep.Chunks) * len(sweep.Topologies)
	s.launcher.Library = mpi.Library()
	switch {
	case dash != 0 || len(arguments) == 0:
		return errors.New("put the training flags, and nothing else, after --, " +
			"as in: study --out DIR --ranks 1,2,3 -- --data x.npy --labels y.npy")
	case s.out == "":
		return errors.New("give the study's folder as --out")
	case sizes == 0 || anyOutside(sweep.Ranks, mostRanks):
		return fmt.Errorf("--ranks needs numbers from 1 to %d, such as 1,2,3", mostRanks)
	case anyOutside(sweep.VirtualWorkers, sim.MaxVirtualWorkers):
		return fmt.Errorf("--virtual-workers needs numbers from 1 to %d, such as 4,16,64", sim.MaxVirtualWorkers)
	case settings == 0 || slices.Contains(sweep.Policies, "") || slices.Contains(sweep.Topologies, ""):
		return errors.New("--sched or --topology has an empty name")
	case sweep.Repeats < 1 || sweep.Repeats > mostPoints/settings:
		return fmt.Errorf("--repeats must be at least 1, and a study has at most %d runs", mostPoints)
	case s.noWait && s.launcher.Name == "mpirun":
		return errors.New("--no-wait needs --launcher sbatch or oarsub")
	case s.launch.Size > 1:
		return errors.New("study starts its own jobs: run it without mpirun or srun")
	case !study.HasMPI && anyOutside(sweep.Ranks, 1):
		return errors.New("this program was built without MPI, so --ranks can only be 1")
	}
	if s.launcher.Program, err = os.Executable(); err != nil {
		return err
	}
	if s.out, err = filepath.Abs(s.out); err != nil {
		return err
	}
	return s.launcher.Check()
}

// resolvePlatform checks the file, whose number of workers holds unless others are given.
func (s *studyRun) resolvePlatform() (err error) {
	if s.platform == "" {
		return nil
	}
	// With a number of workers, the file's own is not held to the limit.
	virtual := virtualFlags{file: s.platform, workers: min(1, len(s.sweep.VirtualWorkers))}
	if err := virtual.load(); err != nil {
		return err
	}
	if len(s.sweep.VirtualWorkers) == 0 {
		s.sweep.VirtualWorkers = []int{virtual.workers}
	}
	s.platform, err = filepath.Abs(s.platform)
	return err
}

func anyOutside(counts []int, most int) bool {
	return slices.ContainsFunc(counts, func(count int) bool { return count < 1 || count > most })
}

func (s *studyRun) finish(runner *study.Runner, points int) error {
	if len(runner.Queued) > 0 {
		fmt.Fprintf(s.stderr, "jobs in the queue: %d; run the same command to collect them\n", len(runner.Queued))
	} else if slices.ContainsFunc(runner.Points, runner.Done) {
		if err := s.writeReport([]string{s.out}, filepath.Join(s.out, study.ReportName), false); err != nil {
			return err
		}
	}
	if len(runner.Failed) > 0 {
		return fmt.Errorf("%d of %d points failed; run the same command to try them again", len(runner.Failed), points)
	}
	return nil
}

// checkTraining finds what train would refuse, before any job waits in a queue to be told so.
// It returns the flags in the form of study.Study.Train, and the number of examples in the data.
func (t *trainer) checkTraining(arguments []string, points []study.Point) (line []string, examples int, err error) {
	flags := t.command().Flags()
	if line, err = canonicalFlags(flags, arguments); err != nil {
		return nil, 0, fmt.Errorf("in the training flags: %w", err)
	}
	if err := t.resolveFlags(flags); err != nil {
		return nil, 0, err
	}
	for _, p := range points {
		config := t.training.Farm
		config.Sched.Policy, config.Sched.Chunk, config.Topology = p.Policy, p.Chunk, farm.Topology(p.Topology)
		if err = config.Check(p.Ranks); err == nil && p.Simulated {
			err = checkVirtual(config, "--virtual-workers")
		}
		if err != nil {
			return nil, 0, err
		}
	}
	examples, err = t.countExamples(flags)
	return line, examples, err
}

// canonicalFlags parses train's flags, and spells them in one way whatever their order and the current folder.
func canonicalFlags(flags *pflag.FlagSet, arguments []string) ([]string, error) {
	values := map[string][]string{"threads": {"1"}}
	err := flags.ParseAll(arguments, func(flag *pflag.Flag, value string) (err error) {
		switch flag.Name {
		case "sched", "chunk", "topology", "virtual-workers", "platform":
			return fmt.Errorf("--%s is one of the study's settings: put it before the --", flag.Name)
		case "out", "report", "picture", "status-file",
			"checkpoint", "checkpoint-every", "time-limit", "workers", "workers-file":
			return fmt.Errorf("--%s has no place in a study, "+
				"where each point is one whole run with files and ranks of its own", flag.Name)
		case "data", "labels", "pos", "neg":
			if value, err = filepath.Abs(value); err != nil {
				return err
			}
		}
		if err := flags.Set(flag.Name, value); err != nil {
			return err
		}
		if on, _ := strconv.ParseBool(value); flag.Value.Type() == "bool" {
			value = strconv.FormatBool(on)
		}
		if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable {
			values[flag.Name] = nil
		}
		values[flag.Name] = append(values[flag.Name], value)
		return nil
	})
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	var line []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			line = append(line, "--"+name+"="+value)
		}
	}
	return line, err
}

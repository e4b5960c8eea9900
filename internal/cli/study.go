package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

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
		Use:   "study --out DIR --ranks 1,2,3 [flags] -- [COMMAND] FLAGS",
		Short: "Time one job over ranks, threads, policies, chunks and topologies",
		Long: `Study runs a command for every combination of the settings, in shuffled order, and writes a report.
The command is train, cascade, select or a workload of run; flags alone mean train. It launches through
scripts in DIR, which you may edit. Run it again to fill in missing points or to add new ones.`,
		Example: `  gridboost study --out scaling --ranks 1,2,3,5 -- --data x.npy --labels y.npy --rounds 50
  gridboost study --out hybrid --ranks 2,4 --threads 1,8 --ranks-per-node 1,2 -- cascade --pos faces/ --neg others/
  gridboost study --out curve --ranks 1 --virtual-workers 4,16,64,256 -- --data x.npy --labels y.npy
  gridboost study --out chunks --ranks 65 --sched adaptive --chunk 64,256,1024 \
      --launcher sbatch --launcher-option=--partition=short -- --data x.npy --labels y.npy`,
		RunE: p.alone(s.run),
	}
	flags := command.Flags()
	flags.StringVar(&s.out, "out", "", "the study's `folder`")
	flags.IntSliceVar(&s.sweep.Ranks, "ranks", nil, "the numbers of ranks, master included")
	flags.IntSliceVar(&s.sweep.Threads, "threads", []int{1}, "the numbers of threads in each rank")
	flags.IntSliceVar(&s.sweep.RanksPerNode, "ranks-per-node", nil,
		"the numbers of ranks on each node (default: left to the launcher)")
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
		"the `program` that starts each run", "mpirun", "sbatch", "oarsub", "qsub")
	flags.StringArrayVar(&s.launcher.Options, "launcher-option", nil,
		"one `argument` for the launcher, such as --partition=short; repeatable")
	s.launcher.Walltime = time.Hour
	flags.Var((*durationFlag)(&s.launcher.Walltime), "walltime", "the time limit of each batch job")
	flags.BoolVar(&s.launcher.ShareNodes, "share-nodes", false, "let batch jobs ask for cores, and not for whole nodes")
	flags.BoolVar(&s.noWait, "no-wait", false, "submit the jobs and leave; run the command again to collect them")
	flags.BoolVar(&s.dryRun, "dry-run", false, "write the scripts for editing, print the commands, and start nothing")
	return command
}

func (s *studyRun) run(command *cobra.Command, arguments []string) error {
	flags := command.Flags()
	if err := s.resolveFlags(flags, arguments); err != nil {
		return badInput(err)
	}
	studied, err := s.parseStudied(arguments)
	if err == nil {
		err = s.checkAxes(flags, studied)
	}
	if err != nil {
		return badInput(err)
	}
	if !flags.Changed("sched") {
		s.sweep.Policies = []string{studied.defaultPolicy()}
	}
	if !flags.Changed("topology") {
		s.sweep.Topologies = []string{string(study.DefaultTopology(s.out))}
	}
	points := s.sweep.Points()
	examples, err := studied.check(points)
	if err != nil {
		return badInput(err)
	}
	lock, err := study.Lock(s.out)
	if err != nil {
		return badInput(err)
	}
	defer lock.Close()
	runner := &study.Runner{Launcher: s.launcher, Wait: !s.noWait, Progress: s.stderr}
	if runner.Study, err = study.Open(s.out, studied.Task, s.weak); err == nil && s.weak {
		largest := slices.MaxFunc(points, func(a, b study.Point) int { return a.Ranks - b.Ranks })
		err = runner.SizeWeakly(studied.trainer.examples, examples, largest.Ranks)
	}
	if err == nil && len(s.sweep.VirtualWorkers) > 0 {
		err = runner.Simulate(s.platform)
	}
	if err == nil && len(s.sweep.Ranks) > 0 {
		unused := func(name string) bool { return !flags.Changed(name) }
		forScripts := slices.DeleteFunc([]string{"ranks-per-node", "walltime", "share-nodes"}, unused)
		err = cmp.Or(s.launcher.Install(s.out), s.launcher.CheckReads(s.out, forScripts))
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

func (s *studyRun) resolveFlags(flags *pflag.FlagSet, arguments []string) (err error) {
	const mostRanks, mostPoints = 1 << 20, 100_000
	if err := s.resolvePlatform(); err != nil {
		return err
	}
	sweep := s.sweep
	sizes := len(sweep.Ranks) + len(sweep.VirtualWorkers)
	settings := sizes * len(sweep.Policies) * len(sweep.Chunks) * len(sweep.Topologies) *
		len(sweep.Threads) * max(1, len(sweep.RanksPerNode))
	forBatch := firstGiven(flags, []string{"walltime", "share-nodes"})
	if s.noWait {
		forBatch = "--no-wait"
	}
	s.launcher.Library = mpi.Library()
	switch {
	case flags.ArgsLenAtDash() != 0 || len(arguments) == 0:
		return errors.New("put the training flags, or a command and its flags, after --, " +
			"as in: study --out DIR --ranks 1,2,3 -- --data x.npy --labels y.npy")
	case s.out == "":
		return errors.New("give the study's folder as --out")
	case sizes == 0 || anyOutside(sweep.Ranks, mostRanks):
		return fmt.Errorf("--ranks needs numbers from 1 to %d, such as 1,2,3", mostRanks)
	case anyOutside(sweep.VirtualWorkers, sim.MaxVirtualWorkers):
		return fmt.Errorf("--virtual-workers needs numbers from 1 to %d, such as 4,16,64", sim.MaxVirtualWorkers)
	case anyOutside(sweep.Threads, maxThreads):
		return fmt.Errorf("--threads needs numbers from 1 to %d, such as 1,2,4", maxThreads)
	case anyOutside(sweep.RanksPerNode, mostRanks):
		return fmt.Errorf("--ranks-per-node needs numbers from 1 to %d, such as 1,2,4", mostRanks)
	case settings == 0 || slices.Contains(sweep.Policies, "") || slices.Contains(sweep.Topologies, ""):
		return errors.New("--sched or --topology has an empty name")
	case sweep.Repeats < 1 || sweep.Repeats > mostPoints/settings:
		return fmt.Errorf("--repeats must be at least 1, and a study has at most %d runs", mostPoints)
	case forBatch != "" && s.launcher.Name == "mpirun":
		return fmt.Errorf("%s needs --launcher sbatch, oarsub or qsub", forBatch)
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

// checkAxes refuses the settings that the command, or virtual workers, cannot have.
func (s *studyRun) checkAxes(flags *pflag.FlagSet, studied *studiedCommand) error {
	switch virtual := len(s.sweep.VirtualWorkers) > 0; {
	case flags.Changed("threads") && studied.flags.Changed("threads"):
		return errors.New("give --threads either before the -- or after it")
	case s.weak && studied.trainer == nil:
		return fmt.Errorf("--weak is for train: %s has no --examples to grow", studied.Name())
	case virtual && studied.flags.Lookup("virtual-workers") == nil:
		return fmt.Errorf("%s cannot run on virtual workers", studied.Name())
	case virtual && len(s.sweep.RanksPerNode) > 0:
		return errors.New("--ranks-per-node does not go with --virtual-workers: each virtual rank is a host of its own")
	case virtual:
		return checkVirtual(farm.Config{Threads: slices.Max(s.sweep.Threads)}, "--virtual-workers")
	}
	return nil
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

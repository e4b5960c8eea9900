package cli

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm/mpi"
)

func (p *process) commands() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "gridboost",
		Short: "Exact AdaBoost feature selection, on one machine or under MPI",
		Long: `Gridboost trains AdaBoost classifiers and Viola-Jones detectors, on one machine or under mpirun or srun.
Results go to standard output or --out; progress, warnings and errors go to standard error.
The exit status is 0 when done, 1 on failure, 2 for bad usage or input, and 75 after an early stop with a checkpoint.`,
		Example: `  gridboost train --data x.npy --labels y.npy --out model.json
  gridboost eval --model model.json --data test_x.npy --labels test_y.npy
  mpirun -np 9 gridboost cascade --pos faces/ --neg backgrounds/ --out detector`,
		Version:       fmt.Sprintf("%s (%s, %s)", version(), mpi.Library(), runtime.Version()),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	p.addGlobalFlags(root)
	addGroup(root, "Training", p.newTrainer().command(), p.predictCommand(), p.evalCommand(), p.selectCommand())
	addGroup(root, "Detectors", p.checkCommand(), p.cascadeCommand(),
		p.traincascadeCommand(), p.detectCommand(), p.exportCommand())
	addGroup(root, "Clusters and scaling", p.doctorCommand(), p.studyCommand(), p.reportCommand(), p.simulateCommand())
	addGroup(root, "Other workloads", p.runCommand(), p.mapCommand())
	root.AddCommand(p.superviseCommand())
	setUpHelp(root)
	eachCommand(root, func(command *cobra.Command) {
		if command.HasSubCommands() {
			command.RunE, command.DisableFlagsInUseLine = askForSubcommand, true
		}
	})
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// eachCommand visits a command and all below it.
func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, below := range command.Commands() {
		eachCommand(below, visit)
	}
}

// askForSubcommand replaces cobra's help and status 0, which a script would take for success.
func askForSubcommand(parent *cobra.Command, _ []string) error {
	var names []string
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			names = append(names, command.Name())
		}
	}
	return misuse(parent, fmt.Errorf("name a command: %s", strings.Join(names, ", ")))
}

// misuse is a mistake in the command line itself, which the help would put right.
func misuse(command *cobra.Command, err error) error {
	return badInput(fmt.Errorf("%s (see %s --help)",
		strings.Join(strings.Fields(err.Error()), " "), command.CommandPath()))
}

// alone wraps a command that has no work to spread: under a launcher only rank 0 runs it.
func (p *process) alone(run func(c *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		if p.launch.Rank != 0 { // Each rank says so, because its command may differ from rank 0's.
			newStatusLine(p.ownStderr).warn(fmt.Sprintf("rank %d does nothing, as only rank 0 runs %s: %s",
				p.launch.Rank, c.CommandPath(), aloneHint))
			return nil
		}
		return run(c, args)
	}
}

// spreads reports whether a command uses all ranks.
func spreads(command *cobra.Command) bool {
	return command.Flags().Lookup("survive") != nil || command.Name() == "doctor"
}

func (p *process) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run",
		Short: "Run another workload on the same runtime",
		Long: `Run solves other problems with the scheduling, checkpoints and fault tolerance of train.
Every workload takes the same runtime flags, and --report.`,
		Example: `  gridboost run qap nug12.dat
  mpirun -np 9 gridboost run kmeans --data x.npy --clusters 8 --json`,
		Args: cobra.NoArgs,
	}
	command.AddCommand(p.qapCommand(), p.lshapedCommand(),
		p.kmeansCommand(), p.pcaCommand(), p.execCommand(), p.sortCommand())
	return command
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/record"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/evaluate/selection"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/sched/farm"
)

// trainer is the train command.
type trainer struct {
	farmCommand
	training     boost.Training
	targetError  float64
	examples     int
	data         dataFlags
	table        tableFlags
	validation   validationFlags
	out, picture string
	// kindOfData looks at the file once, however many virtual ranks ask.
	kindOfData func() (isTable bool, err error)

	// These are filled in on rank 0 as the job runs.
	set, held *imageset.Set
	rows      *boost.Rows
	plan      *boost.MemoryPlan
	recorder  *record.Recorder
}

func (p *process) newTrainer() *trainer { return &trainer{farmCommand: farmCommand{process: p}} }

func (t *trainer) command() *cobra.Command {
	command := &cobra.Command{
		Use:   "train",
		Short: "Select Haar features or a table's columns by AdaBoost, and save the classifier",
		Long: `Train boosts threshold stumps on Haar features, or on the columns of a table. Each round finds the
best stump over all features and thresholds. The model depends on the data and the learning
settings alone, not on ranks, threads, policy, kernel or memory.`,
		Example: `  gridboost train --data x.npy --labels y.npy --out model.json
  gridboost train --data patients.csv --target diagnosis --positive malignant --out model.json
  gridboost train --data patients.csv --target diagnosis --depth 2 --learning-rate 0.3 --validation 0.2 --patience 50
  gridboost train --pos faces/ --neg others/ --window 24x24 --rounds 200 --out model.json
  gridboost train --data images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz --positive 6 --negative 0 --out model.json
  mpirun -np 3 gridboost train --data x.npy --labels y.npy --target-error 0.03 --out model.json --report run.json
  gridboost train --data x.npy --labels y.npy --virtual-workers 256 --out model.json --report run.json`,
		Args: cobra.NoArgs,
		RunE: t.run,
	}
	flags, s := command.Flags(), &t.training
	t.data.register(flags, true)
	flags.AddFlagSet(t.table.readingFlags())
	flags.AddFlagSet(t.table.learningFlags())
	flags.Bool("table", false, "read --data as a table, even if it could be images")
	flags.Var(windowOf(&t.data.Width, &t.data.Height), "window", "resize the images to this (default: their own size)")
	flags.IntVar(&t.examples, "examples", 0, "train on this many, taken evenly from each class (default: all)")
	addOut(flags, &t.out)
	addReport(flags, &t.report)
	addPicture(flags, &t.picture, "the first features, over the mean image")
	flags.IntVar(&s.Rounds, "rounds", 0,
		"stop after this many rounds (default 100, or 10000 with --target-error or --patience)")
	flags.Float64Var(&t.targetError, "target-error", 0, "stop once the training error is at most this, such as 0.03")
	t.validation.register(flags)
	flags.IntVar(&s.Patience, "patience", 0,
		"stop once the validation loss has not fallen for so many `rounds`, and keep the best round")
	flags.Float64Var(&s.LearningRate, "learning-rate", 1, "the `factor` on every vote, above 0 and at most 1")
	flags.IntVar(&s.Depth, "depth", 1, "the depth of the trees, up to 8; 1 is stumps")
	addFeatures(flags, &s.Features)
	addChoice(flags, &s.Normalize, "normalize", "variance",
		"the `correction` for an image's contrast", "variance", "none")
	addVariant(flags, &s.Variant, boost.Discrete)
	addNoReuse(flags, &s.NoReuse)
	addKernel(flags, &s.Kernel)
	addISA(flags, &s.ISA)
	t.farm.register(flags, "feature")
	t.farm.virtual.register(flags)
	return command
}

func (t *trainer) run(command *cobra.Command, _ []string) error {
	if err := t.resolveFlags(command.Flags()); err != nil {
		return badInput(err)
	}
	limitGarbage()
	t.kindOfData = sync.OnceValues(func() (bool, error) { return t.isTable(command.Flags()) })
	progress := &progress{statusLine: t.statusLine, settings: t.training.Settings}
	progress.simulated = t.farm.virtual.platform != nil
	t.training.OnRound = progress.round
	t.training.OnPlan = func(plan boost.MemoryPlan) {
		t.plan = &plan
		progress.plan(plan)
	}
	t.recorder = record.Watch(&t.training, t.began)
	return t.onFarm(command.Context(), &t.farm, func(ctx context.Context, c comm.Comm) error {
		result, err := t.train(ctx, c, progress)
		if c.Rank() != 0 {
			return err
		}
		switch progress.clear(); {
		case errors.Is(err, farm.ErrInterrupted) && result != nil:
			return t.afterStop(err, t.writeRecord(result, c))
		case errors.Is(err, farm.ErrInterrupted):
			return t.reportStop(err, c, "")
		case err != nil && t.plan == nil && (progress.data != "" || t.training.Check() != nil):
			return badInput(err) // The data does not suit the settings.
		case err != nil:
			return err
		}
		if err := t.save(result, c); err != nil {
			return err
		}
		progress.finish(result, t.began)
		return t.warnOfModel(result.Model)
	})
}

func (t *trainer) resolveFlags(flags *pflag.FlagSet) (err error) {
	if t.training.Features == channelFeatures {
		return errors.New("channel features need the photos around the objects: use cascade --features channels")
	}
	if err := t.validation.resolve(t.training.Patience, t.data); err != nil {
		return err
	}
	t.inputs = append(t.data.inputs(), t.validation.inputs()...)
	t.outputs = []namedPath{{"--out", t.out}, {"--report", t.report}, {"--picture", t.picture}}
	if t.training.Farm, err = t.configure(flags, t.out); err != nil {
		return err
	}
	if flags.Changed("target-error") {
		t.training.TargetError = &t.targetError
	}
	err = cmp.Or(checkAtLeast(flags, 1, "rounds", "depth", "patience"), checkNotZero(flags, "learning-rate"))
	if err != nil {
		return err
	}
	if flags.Changed("examples") && t.examples < imageset.FewestExamples {
		return errors.New("--examples must be at least 2, one of each class")
	}
	if t.training.Settings, err = t.training.WithDefaults(); err != nil {
		return err
	}
	return checkForAllRanks(t.training)
}

// checkForAllRanks leaves out the instruction set: each rank finds out whether it has that, and tells rank 0.
func checkForAllRanks(training boost.Training) error {
	training.ISA = ""
	return training.Check()
}

// warnOfModel gives the warnings that select would.
func (t *trainer) warnOfModel(model *boost.Model) error {
	if !slices.ContainsFunc(model.Stumps, func(s boost.Stump) bool { return !s.IsConstant() }) {
		t.warn("no feature does better than chance, so the model gives every example the same class")
	}
	if t.rows == nil {
		return nil
	}
	warnings, err := selection.ModelWarnings(model, t.rows)
	t.warn(warnings...)
	return err
}

func (t *trainer) writeRecord(result *boost.Result, c comm.Comm) error {
	if t.report == "" {
		return nil
	}
	run, err := t.recorder.Run(result, c)
	if err != nil {
		return err
	}
	return t.stamp(run).Write(t.report)
}

func (t *trainer) save(result *boost.Result, c comm.Comm) error {
	model, err := result.Model.Encode()
	if err == nil {
		err = t.write(t.out, verbatim(model))
	}
	if err == nil {
		t.saveLayout(result.Model, model)
		err = t.writeRecord(result, c)
	}
	if err != nil {
		return err
	}
	return saveIfNamed(t.picture, func(w io.Writer) error { return picture.Model(w, t.set, result.Model) })
}

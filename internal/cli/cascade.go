package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/evaluate/detect"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// cascadeTrainer is what the cascade and traincascade commands share.
type cascadeTrainer struct {
	farmCommand
	training  cascade.Training
	samples   sampleFlags
	folder    string
	oldLayout bool

	loaded bool          // is set once rank 0 has read the data
	plan   *cascade.Plan // is nil until the data has been found to suit the settings
}

func (p *process) cascadeCommand() *cobra.Command {
	t := &cascadeTrainer{farmCommand: farmCommand{process: p}}
	onChannels := &channelTrainer{cascadeTrainer: t}
	command := &cobra.Command{
		Use:   "cascade",
		Short: "Train a detector: on channel features, or one that OpenCV can load",
		Long: `Cascade trains a Viola-Jones detector, and writes it as cascade.xml after every stage. Each stage
learns from the positives that pass the stages before, and from windows of the backgrounds that do.
With --features channels it trains boosted trees on colour and gradients instead, which suit most
objects better, and writes detector.json after every pass.
Either file depends on the data and the learning settings alone.`,
		Example: `  gridboost cascade --features channels --pos annotations.json --out detector
  gridboost cascade --pos faces/ --neg backgrounds/ --mirror --out detector
  gridboost cascade --pos annotations.json --class sign --features lbp --out detector
  mpirun -np 9 gridboost cascade --pos info.dat --neg bg.txt --window 48x24 --out detector --checkpoint saved`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if t.training.Features == channelFeatures {
				return onChannels.run(c.Context(), c.Flags())
			}
			if flag := firstGiven(c.Flags(), channelOnlyFlags); flag != "" {
				return badInput(fmt.Errorf("%s goes with --features channels", flag))
			}
			return t.run(c.Context(), c.Flags())
		},
	}
	flags, s := command.Flags(), &t.training
	s.Settings, _ = s.WithDefaults() // the defaults are in range
	t.samples.register(flags)
	flags.StringVar(&t.folder, "out", "", "the `folder` for cascade.xml or detector.json; it is created")
	addFeatures(flags, &s.Features, channelFeatures)
	flags.IntVar(&s.Stages, "stages", s.Stages, "the most stages to train")
	flags.Float64Var(&s.HitRate, "hit-rate", s.HitRate, "the share of the positives that each stage must pass")
	flags.Float64Var(&s.FalseAlarm, "false-alarm", s.FalseAlarm, "the share of the negatives that each stage may pass")
	flags.Float64Var(&s.Target, "target-acceptance", 0,
		"stop once this share of the backgrounds' windows is accepted (default: false-alarm^stages)")
	flags.IntVar(&s.MaxTrees, "max-trees", s.MaxTrees, "the most weak classifiers in a stage")
	flags.IntVar(&s.Depth, "depth", s.Depth, "the depth of the trees; 1 is stumps")
	addVariant(flags, &s.Variant, s.Variant)
	flags.Float64Var(&s.Trim, "trim", 0,
		"leave the lightest examples, up to this share of the weight, out of each search")
	flags.IntVar(&s.Positives, "positives", 0, "the most positives for a stage (default: all that pass)")
	flags.IntVar(&s.Negatives, "negatives", 0,
		"the negatives for a stage (default: as many as the positives, at least 5000), "+
			"or for channels those that a pass adds (default: 5000)")
	onChannels.register(flags)
	t.registerExtras(flags)
	_ = command.MarkFlagRequired("pos") // the flags exist
	_ = command.MarkFlagRequired("out")
	return command
}

// registerExtras adds the flags that opencv_traincascade has no name for.
func (t *cascadeTrainer) registerExtras(flags *pflag.FlagSet) {
	s := &t.training
	flags.BoolVar(&s.Mirror, "mirror", false, "add mirror images, for an object that looks the same in a mirror")
	flags.IntVar(&s.Jitter, "jitter", 0, "add this many copies of each positive, a little shifted, scaled and turned")
	addSeed(flags, &s.Seed, "the jitter and the choice of negatives")
	addReport(flags, &t.report)
	addKernel(flags, &s.Kernel)
	addISA(flags, &s.ISA)
	t.farm.register(flags, "feature")
	t.farm.virtual.register(flags)
}

func (t *cascadeTrainer) path() string {
	if t.training.Features == channelFeatures {
		return filepath.Join(t.folder, detect.ChannelsName)
	}
	return filepath.Join(t.folder, detect.CascadeName)
}

func (t *cascadeTrainer) run(ctx context.Context, flags *pflag.FlagSet) error {
	if err := t.resolveFlags(flags); err != nil {
		return badInput(err)
	}
	limitGarbage()
	t.training.Decode = t.samples.DecodeBackground
	t.training.OnPlan, t.training.OnRound, t.training.OnStage = t.onPlan, t.onRound, t.onStage
	return t.onFarm(ctx, &t.farm, func(ctx context.Context, c comm.Comm) error {
		result, err := cascade.Train(ctx, c, t.training, t.load)
		if c.Rank() != 0 {
			return err
		}
		switch t.clear(); {
		case t.loaded && t.plan == nil && errors.As(err, new(farm.InputError)): // the data does not suit the settings
			return fmt.Errorf("%s: %w", t.sources(), err)
		case err != nil:
			return t.reportStop(err, c, "")
		case len(result.Cascade.Stages) == 0:
			return badInput(fmt.Errorf("%s: no stage could be trained: %s", t.sources(), whyNoStage(result)))
		}
		file, err := t.save(result.Cascade)
		if err == nil && t.report != "" {
			run := t.newRecord(result.Record, c, sha256.Sum256(file))
			run.SetCascade(t.training, *t.plan, result)
			err = run.Write(t.report)
		}
		if err == nil {
			t.showEnding(result)
		}
		return err
	})
}

func (t *cascadeTrainer) sources() string {
	if t.samples.Neg == "" {
		return t.samples.Pos
	}
	return t.samples.Pos + " against " + t.samples.Neg
}

// prepareFolder creates the output folder, and resolves the runtime's flags.
func (t *cascadeTrainer) prepareFolder(flags *pflag.FlagSet) (farm.Config, error) {
	if t.folder == "" {
		return farm.Config{}, errors.New("the output folder has no name")
	}
	if t.launch.Rank == 0 {
		if err := os.MkdirAll(t.folder, 0o777); err != nil {
			return farm.Config{}, fmt.Errorf("cannot create the output folder: %w", err)
		}
	}
	t.samples.Memory, t.samples.Threads = int64(t.farm.memory), t.farm.config.Threads
	t.inputs = []namedPath{{"the positives", t.samples.Pos}, {"the backgrounds", t.samples.Neg}}
	t.outputs = []namedPath{{"the cascade", t.path()}, {"--report", t.report}}
	return t.configure(flags, t.path())
}

func (t *cascadeTrainer) resolveFlags(flags *pflag.FlagSet) (err error) {
	if t.training.Farm, err = t.prepareFolder(flags); err != nil {
		return err
	}
	err = checkNotZero(flags, "stages", "hit-rate", "false-alarm", "max-trees", "depth", "positives", "negatives")
	if err != nil {
		return err
	}
	if t.training.Settings, err = t.training.WithDefaults(); err != nil {
		return err
	}
	return boost.Training{Kernel: t.training.Kernel}.Check()
}

func (t *cascadeTrainer) load() (*cascade.Data, error) {
	if err := t.checkFiles(); err != nil {
		return nil, err
	}
	samples, err := annotated.Open(t.samples.Source)
	if err := cmp.Or(t.checkFiles(), err); err != nil { // Reading may have shown that an output is an input.
		return nil, badInput(err)
	}
	data := samples.Data
	count := len(data.Backgrounds) + len(data.Files)
	if count == 0 {
		return nil, badInput(fmt.Errorf("%s has only crops: give pictures without the object as --neg", t.samples.Pos))
	}
	data.OnFiles = func(errs []error) error {
		warnings, err := samples.Finish(errs)
		if err != nil {
			return badInput(err)
		}
		for _, err := range errs {
			if err != nil {
				count--
			}
		}
		t.warn(warnings...)
		t.notice(fmt.Sprintf("%s of %dx%d, and %s", plural.Count(data.Positives.Len(), "positive"),
			data.Positives.Width, data.Positives.Height, plural.Count(count, "background")))
		releaseGarbage()
		t.loaded = true
		return nil
	}
	return &data, nil
}

func encodeCascade(c *cascade.Cascade, oldLayout bool) ([]byte, error) {
	if oldLayout {
		return c.EncodeOld()
	}
	return c.Encode()
}

func (t *cascadeTrainer) save(c *cascade.Cascade) ([]byte, error) {
	file, err := encodeCascade(c, t.oldLayout)
	if err != nil {
		return nil, err
	}
	return file, safefile.WriteBytes(t.path(), file)
}

func (t *cascadeTrainer) onPlan(plan cascade.Plan) {
	t.plan = &plan
	if plan.Faint > 0 {
		t.warn(fmt.Sprintf("left out %s too faint for a Haar detector", plural.Count(plan.Faint, "positive")))
	}
	t.notice(fmt.Sprintf("each stage takes up to %d positives, and %d of the backgrounds' %d windows",
		plan.Positives, plan.Negatives, plan.Windows))
	t.notice(describeMemory(plan.Memory))
}

// mayShow keeps lines of progress rare, above all in a log.
func (t *cascadeTrainer) mayShow() bool {
	since := time.Since(t.shown)
	return since >= 30*time.Second || t.terminal && since >= 100*time.Millisecond
}

func (t *cascadeTrainer) timeSoFar() string {
	text := fmt.Sprintf("%.1f s", time.Since(t.began).Seconds())
	if t.farm.virtual.platform != nil {
		text += " on this machine"
	}
	return text
}

// onRound shows the stage in training.
func (t *cascadeTrainer) onRound(s cascade.StageReport, _ float64) {
	switch {
	case !t.mayShow():
	case s.Negatives == 0:
		t.show(fmt.Sprintf("stage %d: mining negatives", s.Stage))
	case s.Trees > 0:
		t.show(fmt.Sprintf("stage %d so far: %s, false alarms %.3f",
			s.Stage, plural.Count(s.Trees, "tree"), s.FalseAlarm))
	}
}

// onStage saves the cascade so far, and gives its new stage a line.
func (t *cascadeTrainer) onStage(c *cascade.Cascade, s cascade.StageReport) error {
	if _, err := t.save(c); err != nil {
		return err
	}
	line := fmt.Sprintf("stage %d: %s; hits %.4f of %d, false alarms %.3f of %d; acceptance before it %.3g; %s",
		s.Stage, plural.Count(s.Trees, "tree"), s.HitRate, s.Positives, s.FalseAlarm, s.Negatives,
		s.Acceptance, t.timeSoFar())
	if s.FalseAlarm > t.training.FalseAlarm {
		line += "; it misses the false-alarm rate"
	}
	t.notice(line)
	return nil
}

func (t *cascadeTrainer) showEnding(result *cascade.Result) {
	reason := map[cascade.Ending]string{
		cascade.AllStages:  "all stages are trained",
		cascade.TargetMet:  "the target is met",
		cascade.Exhausted:  "the backgrounds are exhausted; more of them would allow more stages",
		cascade.NoProgress: "another stage would reject no negative at this hit rate",
	}[result.Ending]
	t.notice(fmt.Sprintf("stopped after %s in %s: %s. %s accepts about %.3g of the backgrounds' windows",
		plural.Count(len(result.Stages), "stage"), elapsed(result.Record, t.began), reason,
		t.path(), result.Acceptance))
}

func whyNoStage(result *cascade.Result) string {
	switch {
	case result.Ending != cascade.Exhausted:
		return "no feature tells the positives from the backgrounds at this hit rate"
	case !result.Cascade.Recipe.NeedsContrast():
		return "the backgrounds are exhausted, as they have no window outside the objects' boxes"
	}
	return "the backgrounds are exhausted, " +
		"as no window outside the objects has the contrast that a Haar detector needs (a standard deviation above 10)"
}

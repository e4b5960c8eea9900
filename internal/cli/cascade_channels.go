package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/channels"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// channelFeatures is the value of --features that only the cascade command takes.
const channelFeatures = "channels"

var (
	channelOnlyFlags = strings.Fields("cell context min-size max-size copies overlap trees gray")
	stageOnlyFlags   = strings.Fields(
		"stages hit-rate false-alarm target-acceptance max-trees depth variant trim positives jitter kernel")
)

// channelTrainer is the cascade command with --features channels.
type channelTrainer struct {
	*cascadeTrainer
	job              channels.Training
	context          int
	minSize, maxSize image.Point

	shrinkage float64        // is as in annotated.Samples, and zero while the files are not known to be good
	chosen    *channels.Plan // is nil until the data has been found to suit the settings
}

func (t *channelTrainer) register(flags *pflag.FlagSet) {
	const only, chosen = "for channels: ", " (default: from the boxes)"
	s := &t.job
	flags.IntVar(&s.Trees, "trees", 0, only+"the trees of the detector (default: 512)")
	flags.IntVar(&s.Cell, "cell", 0, only+"the side of a cell, 2 or 4 `pixels` of the window"+chosen)
	flags.IntVar(&t.context, "context", 0, only+"the `cells` around the window that the trees see too"+chosen)
	flags.Var(sizeOf(&t.minSize), "min-size", only+"the smallest box to look for"+chosen)
	flags.Var(sizeOf(&t.maxSize), "max-size", only+"the largest box to look for"+chosen)
	flags.IntVar(&s.Copies, "copies", 0, only+"the shifted and scaled positives that each box gives"+chosen)
	flags.Float64Var(&s.Overlap, "overlap", 0,
		only+"the `share` of the smaller of two boxes from which the weaker is suppressed"+chosen)
	flags.BoolVar(&t.samples.Gray, "gray", false, only+"learn from all photos in grey")
}

func (t *channelTrainer) resolveFlags(flags *pflag.FlagSet) (err error) {
	if flag := firstGiven(flags, stageOnlyFlags); flag != "" {
		return fmt.Errorf("%s is for Haar and LBP cascades, not for --features channels", flag)
	}
	s, shared := &t.job, t.training
	s.Window = image.Pt(t.samples.Width, t.samples.Height)
	s.Mirror, s.Negatives, s.Seed, s.ISA = shared.Mirror, shared.Negatives, shared.Seed, shared.ISA
	size := func(box image.Point) float64 { return math.Sqrt(float64(box.X * box.Y)) }
	s.MinSize, s.MaxSize = size(t.minSize), size(t.maxSize)
	if flags.Changed("context") {
		s.Context = &t.context
	}
	if flags.Changed("min-size") && s.MinSize == 0 || flags.Changed("max-size") && s.MaxSize == 0 {
		return errors.New("--min-size and --max-size must be more than 0")
	}
	if err := cmp.Or(checkNotZero(flags, "trees", "cell", "copies", "overlap", "negatives"), s.Check()); err != nil {
		return err
	}
	s.Farm, err = t.prepareFolder(flags)
	return err
}

func (t *channelTrainer) run(ctx context.Context, flags *pflag.FlagSet) error {
	if err := t.resolveFlags(flags); err != nil {
		return badInput(err)
	}
	limitGarbage()
	t.job.Decode, t.job.OnPlan, t.job.OnRound, t.job.OnPass = t.samples.DecodeWhole, t.onPlan, t.onRound, t.onPass
	return t.onFarm(ctx, &t.farm, func(ctx context.Context, c comm.Comm) error {
		result, err := channels.Train(ctx, c, t.job, t.load)
		if c.Rank() != 0 {
			return err
		}
		switch t.clear(); {
		case t.shrinkage > 0 && t.chosen == nil && errors.As(err, new(farm.InputError)):
			return fmt.Errorf("%s: %w", t.sources(), err)
		case err != nil:
			return t.reportStop(err, c, "")
		}
		file, err := t.save(result.Detector)
		if err == nil && t.report != "" {
			err = t.writeRecord(result, c, file)
		}
		if err == nil {
			t.showEnding(result)
		}
		return err
	})
}

func (t *channelTrainer) load() (*channels.Data, error) {
	if err := t.checkFiles(); err != nil {
		return nil, err
	}
	samples, err := annotated.OpenWhole(t.samples.Source)
	if err := cmp.Or(t.checkFiles(), err); err != nil { // Reading may have shown that an output is an input.
		return nil, badInput(err)
	}
	if !slices.ContainsFunc(samples.Whole, func(p channels.Photo) bool { return !p.IsCrop && !p.NoNegatives }) {
		return nil, badInput(
			fmt.Errorf("%s gives no negatives: give pictures without the object as --neg", t.samples.Pos))
	}
	t.shrinkage = samples.Shrinkage
	return &channels.Data{Photos: samples.Whole, OnFiles: func(errs []error) error {
		warnings, err := samples.Finish(errs)
		if err != nil {
			t.shrinkage = 0
			return badInput(err)
		}
		t.warn(warnings...)
		releaseGarbage()
		return nil
	}}, nil
}

// unshrunk widens a chosen range of sizes, as detect sees the photos without --max-side.
func (t *channelTrainer) unshrunk(g channels.Geometry) channels.Geometry {
	if t.job.MaxSize == 0 && t.shrinkage > 1 {
		g.MaxSize = math.Ceil(g.MaxSize * t.shrinkage)
	}
	return g
}

func (t *channelTrainer) save(d *channels.Detector) ([]byte, error) {
	saved := *d
	saved.Geometry = t.unshrunk(d.Geometry)
	file, err := saved.Encode()
	if err != nil {
		return nil, err
	}
	return file, safefile.WriteBytes(t.path(), file)
}

// writeRecord gives the passes as stages.
func (t *channelTrainer) writeRecord(result *channels.Result, c comm.Comm, file []byte) error {
	run, memory := t.newRecord(result.Record, c, sha256.Sum256(file)), t.chosen.Memory
	run.Threads, run.Examples, run.Features = memory.Threads, memory.Examples, memory.Features
	run.Stop, run.ISA, run.DataHash = string(cascade.AllStages), result.ISA, result.DataHash
	for _, p := range result.Passes {
		run.Stages = append(run.Stages,
			cascade.StageReport{Stage: p.Pass, Positives: p.Positives, Negatives: p.Negatives, Trees: p.Trees})
	}
	return run.Write(t.report)
}

func (t *channelTrainer) onPlan(plan channels.Plan) {
	t.chosen = &plan
	g := t.unshrunk(plan.Geometry)
	if plan.Small > 0 {
		t.warn(fmt.Sprintf("%d of %d boxes are too small to learn from, and are left out",
			plan.Small, plan.Small+plan.Boxes))
	}
	if plan.Misshapen > 0 {
		t.warn(fmt.Sprintf("%d of %d boxes differ so much from the window's shape that no detection can match them",
			plan.Misshapen, plan.Boxes))
	}
	t.notice(fmt.Sprintf("%d boxes in %s, with %d of them kept aside for validation until the last pass",
		plan.Boxes, plural.Count(plan.Photos, "picture"), plan.Aside))
	settings := fmt.Sprintf("using --window %dx%d --cell %d --context %d --copies %d --overlap %g",
		g.Window[0], g.Window[1], g.Cell, g.Context, plan.Copies, g.Overlap)
	sizes := fmt.Sprintf("from %.0f", g.MinSize)
	if g.MaxSize > 0 {
		sizes += fmt.Sprintf(" to %.0f", g.MaxSize)
	}
	t.notice(fmt.Sprintf("%s, for boxes %s pixels (the root of the area)", settings, sizes))
	t.notice(describeMemory(plan.Memory))
}

func (t *channelTrainer) onRound(p channels.PassReport, _ float64) {
	switch {
	case !t.mayShow():
	case p.Trees == 0:
		t.show(fmt.Sprintf("pass %d of %d: gathering examples", p.Pass, channels.Passes))
	default:
		t.show(fmt.Sprintf("pass %d of %d so far: %s", p.Pass, channels.Passes, plural.Count(p.Trees, "tree")))
	}
}

func (t *channelTrainer) onPass(d *channels.Detector, p channels.PassReport) error {
	if _, err := t.save(d); err != nil {
		return err
	}
	t.notice(fmt.Sprintf("pass %d of %d: %s on %d positives and %d negatives; %s",
		p.Pass, channels.Passes, plural.Count(p.Trees, "tree"), p.Positives, p.Negatives, t.timeSoFar()))
	return nil
}

func (t *channelTrainer) showEnding(result *channels.Result) {
	d := result.Detector
	t.notice(fmt.Sprintf("wrote %s with %s in %s",
		t.path(), plural.Count(len(d.Trees), "tree"), elapsed(result.Record, t.began)))
	if v := d.Validation; v != nil {
		t.notice(fmt.Sprintf("average precision %.3f on %s in %s kept aside; "+
			"the suggested --min-score %g has precision %.2f and recall %.2f there", v.AveragePrecision,
			plural.Count(v.Objects, "object"), plural.Count(v.Photos, "picture"), d.MinScore, v.Precision, v.Recall))
	} else {
		t.notice(fmt.Sprintf("no photos could be kept aside, so the suggested --min-score %g is untested: "+
			"run eval on other photos", d.MinScore))
	}
}

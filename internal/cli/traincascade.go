package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
)

// legacyFlags are those of opencv_traincascade that need translating.
type legacyFlags struct {
	*flag.FlagSet
	stageType, featureType, mode, boostType string
	trimRate, breakValue                    float64
	threads                                 int
}

func (p *process) traincascadeCommand() *cobra.Command {
	t := &cascadeTrainer{farmCommand: farmCommand{process: p}}
	legacy := t.registerLegacy()
	var usage strings.Builder
	legacy.VisitAll(func(f *flag.Flag) { fmt.Fprintf(&usage, "\n  -%-26s %-6s %s", f.Name, f.DefValue, f.Usage) })
	command := &cobra.Command{
		Use:   "traincascade -data DIR -vec FILE -bg FILE",
		Short: "Train a detector with opencv_traincascade's flags and defaults",
		Long: `Traincascade is the cascade command for scripts that were written for opencv_traincascade.
It keeps a checkpoint in the -data folder, so running it again goes on, or adds stages.

OpenCV's flags:` + usage.String(),
		Example: `  gridboost traincascade -data out -vec pos.vec -bg bg.txt -numPos 900 -numNeg 2000 -numStages 15 \
      -featureType LBP`,
		DisableFlagParsing: true,
		RunE: func(c *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-help") {
				return c.Help()
			}
			err := legacy.parse(args, c.Flags())
			if err == nil {
				err = p.applyGlobalFlags(c, legacy.beside(c.Flags()))
			}
			if err == nil {
				err = t.translate(legacy)
			}
			if err != nil {
				return badInput(err)
			}
			return t.run(c.Context(), c.Flags())
		},
	}
	t.registerExtras(command.Flags())
	command.Flags().Bool("help", false, "help for traincascade") // without -h, which is the height
	return command
}

func (t *cascadeTrainer) registerLegacy() *legacyFlags {
	l, s := &legacyFlags{FlagSet: flag.NewFlagSet("", flag.ContinueOnError)}, &t.training
	l.SetOutput(io.Discard)
	l.StringVar(&t.folder, "data", "", "the folder for cascade.xml")
	l.StringVar(&t.samples.Pos, "vec", "", "the positives")
	l.StringVar(&t.samples.Neg, "bg", "", "the list of backgrounds")
	l.IntVar(&s.Positives, "numPos", 2000, "the most positives for a stage; it may be all of them")
	l.IntVar(&s.Negatives, "numNeg", 1000, "the negatives for a stage")
	l.IntVar(&s.Stages, "numStages", 20, "the most stages")
	l.Int("precalcValBufSize", 1024, "has no effect; see --memory")
	l.Int("precalcIdxBufSize", 1024, "has no effect; see --memory")
	l.BoolVar(&t.oldLayout, "baseFormatSave", false, "write the old layout (Haar only)")
	l.IntVar(&l.threads, "numThreads", 0, "threads on each rank; 0 is all")
	l.Float64Var(&l.breakValue, "acceptanceRatioBreakValue", -1, "stop at this acceptance")
	l.StringVar(&l.stageType, "stageType", "BOOST", "BOOST")
	l.StringVar(&l.featureType, "featureType", "HAAR", "HAAR or LBP")
	l.IntVar(&t.samples.Width, "w", 24, "the window's width")
	l.IntVar(&t.samples.Height, "h", 24, "the window's height")
	l.StringVar(&l.boostType, "bt", "GAB", "GAB, RAB or DAB")
	l.Float64Var(&s.HitRate, "minHitRate", 0.995, "of each stage")
	l.Float64Var(&s.FalseAlarm, "maxFalseAlarmRate", 0.5, "of each stage")
	l.Float64Var(&l.trimRate, "weightTrimRate", 0.95, "the share of the weight that a search sees")
	l.IntVar(&s.Depth, "maxDepth", 1, "of the trees")
	l.IntVar(&s.MaxTrees, "maxWeakCount", 100, "the most trees in a stage")
	l.StringVar(&l.mode, "mode", "BASIC", "BASIC, CORE or ALL")
	return l
}

// parse takes a mixture of OpenCV's flags, with one dash, and ours, with two.
func (l *legacyFlags) parse(args []string, own *pflag.FlagSet) error {
	var theirs, ours []string
	for len(args) > 0 {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		list := &theirs
		switch {
		case strings.HasPrefix(args[0], "--") && own.Lookup(name) != nil:
			list, hasValue = &ours, hasValue || own.Lookup(name).NoOptDefVal != ""
		case !strings.HasPrefix(args[0], "-") || l.Lookup(name) == nil:
			return l.unknown(args[0], name)
		}
		words := min(2, len(args))
		if hasValue || name == "baseFormatSave" {
			words = 1
		}
		*list, args = append(*list, args[:words]...), args[words:]
	}
	return errors.Join(l.Parse(theirs), own.Parse(ours))
}

// beside returns our flags and OpenCV's as one set, which knows those that the command line has.
func (l *legacyFlags) beside(own *pflag.FlagSet) *pflag.FlagSet {
	both := newFlagSet()
	both.AddFlagSet(own)
	both.AddGoFlagSet(l.FlagSet)
	l.Visit(func(f *flag.Flag) { both.Lookup(f.Name).Changed = true })
	return both
}

func (l *legacyFlags) unknown(word, name string) error {
	hint := "see gridboost traincascade --help"
	l.VisitAll(func(f *flag.Flag) {
		if len(name) > 3 && strings.HasPrefix(strings.ToLower(f.Name), strings.ToLower(name)) {
			hint = "did you mean -" + f.Name + "?"
		}
	})
	return fmt.Errorf("unknown flag %q (%s)", word, hint)
}

func choose[T ~string](flagName, given string, choices map[string]T, refusals map[string]string) (T, error) {
	if reason, refused := refusals[strings.ToUpper(given)]; refused {
		return "", fmt.Errorf("-%s %s cannot be honoured: %s", flagName, given, reason)
	}
	chosen, known := choices[strings.ToUpper(given)]
	if !known {
		return "", fmt.Errorf("-%s %q is unknown: choose %s",
			flagName, given, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	return chosen, nil
}

func (t *cascadeTrainer) translate(l *legacyFlags) error {
	s := &t.training
	var errs [4]error
	_, errs[0] = choose("stageType", l.stageType, map[string]string{"BOOST": ""}, nil)
	mode, err := choose("mode", l.mode, map[string]string{"BASIC": "basic", "CORE": "core", "ALL": "all"}, nil)
	s.Features, errs[1] = choose("featureType", l.featureType, map[string]string{"HAAR": mode, "LBP": boost.LBP},
		map[string]string{"HOG": "OpenCV's own detector no longer loads HOG cascades; choose HAAR or LBP"})
	s.Variant, errs[2] = choose("bt", l.boostType,
		map[string]boost.Variant{"GAB": boost.Gentle, "RAB": boost.Real, "DAB": boost.Discrete},
		map[string]string{"LB": "gridboost has no LogitBoost; GAB is the nearest"})
	errs[3] = haar.CheckWindow(t.samples.Width, t.samples.Height, haar.None)
	if err := cmp.Or(append(errs[:], err, t.checkLegacy(l))...); err != nil {
		return err
	}
	s.Trim = 1 - l.trimRate
	s.Target = max(s.DefaultTarget()/float64(s.Depth), l.breakValue)
	if l.threads > 0 {
		t.farm.config.Threads = l.threads
	}
	if t.farm.config.Checkpoints.Path == "" {
		t.farm.config.Checkpoints.Path = filepath.Join(t.folder, "gridboost.checkpoint")
	}
	l.Visit(func(f *flag.Flag) {
		if strings.HasPrefix(f.Name, "precalc") {
			t.warn("-" + f.Name + " has no effect: gridboost plans its own memory, within --memory if that is given")
		}
	})
	return nil
}

func (t *cascadeTrainer) checkLegacy(l *legacyFlags) error {
	for _, name := range []string{"data", "vec", "bg"} {
		if l.Lookup(name).Value.String() == "" {
			return fmt.Errorf("-%s is required (see gridboost traincascade --help)", name)
		}
	}
	for _, name := range strings.Fields("numPos numNeg numStages minHitRate maxFalseAlarmRate maxDepth maxWeakCount") {
		if value := l.Lookup(name).Value.String(); value == "0" || value[0] == '-' {
			return fmt.Errorf("-%s must be more than 0", name)
		}
	}
	if _, err := t.training.WithDefaults(); err != nil {
		return err
	}
	switch _, err := os.Stat(filepath.Join(t.folder, "params.xml")); {
	case !(l.trimRate > 0 && l.trimRate <= 1):
		return fmt.Errorf("-weightTrimRate %v is out of range: it is a share, such as 0.95", l.trimRate)
	case t.oldLayout && t.training.Features == boost.LBP:
		return errors.New("-baseFormatSave cannot be honoured: the old layout has no LBP features")
	case err == nil && t.launch.Rank == 0:
		return fmt.Errorf("%s holds a run of opencv_traincascade (params.xml), "+
			"which gridboost cannot continue: name another -data folder", t.folder)
	}
	return nil
}

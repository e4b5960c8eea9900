package cascade

import (
	"cmp"
	"image"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

const (
	// reserveStages is the most negatives to hold, in stages' worth. Each stage rejects about half,
	// so one dig serves several.
	reserveStages = 8
	// With less than this part of the negatives that a stage should have, it would learn them by heart.
	leastNegativesPart = 20
)

// job is the training of a cascade as a farm.Job. Each round is a dig, or a search of the booster.
type job struct {
	Settings
	isa     string
	pool    search.ImagePool
	options kernel.Options
	place   farm.Place
	held    int64 // bytes beside the learner's
	cascade *Cascade
	numbers map[int]int // of the cascade's features, by candidate
	ending  Ending
	reports []StageReport
	counts  map[string]int64

	positives [][]uint8 // those that pass all stages
	quarry    *quarry
	reserve   [][]uint8 // negatives that pass all stages, the least used first
	whole     bool      // the reserve is all that the quarry has left
	// acceptance estimates the share of the quarry that passes, and doubt is its resolution.
	acceptance, doubt float64
	digs              uint64

	dig     *dig
	miners  []*miner
	booster *boost.Booster
	family  search.Family // on the examples of that stage
	report  StageReport   // of the stage that the booster is training
}

func newJob(t Training, data *Data, place farm.Place) (j *job, err error) {
	window := image.Pt(data.Positives.Width, data.Positives.Height)
	j = &job{Settings: t.Settings, isa: t.ISA, place: place, numbers: map[int]int{}, counts: map[string]int64{}, acceptance: 1}
	if j.pool, j.options, err = t.newPool(data); err != nil {
		return nil, err
	}
	j.cascade = &Cascade{Width: window.X, Height: window.Y, UsesLBP: j.Features == boost.LBP, Recipe: j.Recipe}
	j.positives = slices.Collect(slices.Chunk(data.Positives.Pixels, window.X*window.Y))
	j.Settings = j.withCounts(len(j.positives))
	j.held = j.heldBytes(data)
	backgrounds := data.Backgrounds
	if j.Mirror {
		backgrounds = withMirrors(backgrounds)
	}
	j.quarry = newQuarry(backgrounds, window, j.Seed)
	return j, j.proceed()
}

// proceed ends the job, or begins a dig or a stage.
func (j *job) proceed() error {
	j.dig, j.booster, j.family = nil, nil, nil
	stages := len(j.cascade.Stages)
	switch {
	case stages >= j.Stages:
		j.ending = AllStages
	case stages > 0 && j.acceptance+j.doubt <= cmp.Or(j.Target, j.DefaultTarget()) && (j.whole || len(j.reserve) >= j.Negatives || j.dugSince()):
		j.ending = TargetMet
	case len(j.positives) == 0:
		j.ending = NoProgress
	case len(j.reserve) < j.Negatives && !j.whole:
		return j.beginDig()
	case len(j.reserve) == 0 || stages > 0 && len(j.reserve) < j.Negatives/leastNegativesPart:
		j.ending = Exhausted
	default:
		return j.beginStage()
	}
	return nil
}

// dugSince reports whether the acceptance was measured with the latest stage.
func (j *job) dugSince() bool { return j.miners != nil }

func (j *job) beginDig() error {
	j.digs++
	// Aiming lower than the reserve's size leaves room for luck.
	j.dig = planDig(j.quarry, scramble(j.Seed)+j.digs, reserveStages*j.Negatives*3/4, j.Negatives, j.acceptance+j.doubt)
	j.reserve, j.miners = nil, make([]*miner, max(j.place.Threads, 1))
	for i := range j.miners {
		sweeper, err := newSweeper(j.cascade, j.isa)
		if err != nil {
			return err
		}
		j.miners[i] = &miner{sweeper, shrinker{plain: j.isa == "go"}}
	}
	return nil
}

func (j *job) endDig(result []byte) error {
	h, err := j.dig.decode(result)
	if err != nil {
		return err
	}
	j.reserve = j.dig.windows(j.miners, h.spots, reserveStages*j.Negatives)
	j.whole = j.dig.tiles == len(j.quarry.tiles) && uint64(len(j.reserve)) == h.accepted
	j.acceptance, j.doubt = float64(h.accepted)/float64(h.swept), 1/float64(h.swept)
	return j.proceed()
}

func (j *job) beginStage() (err error) {
	positives, negatives := j.positives[:min(len(j.positives), j.Positives)], j.reserve[:min(len(j.reserve), j.Negatives)]
	j.report = StageReport{Stage: len(j.cascade.Stages) + 1, Positives: len(positives), Negatives: len(negatives), Acceptance: j.acceptance}
	images := haar.Images{Width: j.cascade.Width, Height: j.cascade.Height, Pixels: slices.Concat(slices.Concat(positives, negatives)...)}
	j.family = j.pool.Bind(images, j.options.ISA)
	searcher := j.family.NewSearcher(j.stageOptions(images.Len()))
	labels := slices.Concat(slices.Repeat([]bool{true}, len(positives)), make([]bool, len(negatives)))
	j.miners = nil
	j.booster, err = boost.NewBooster(learner{searcher}, labels, j.boosterSettings())
	return err
}

// stageOptions turns the auto kernel into the fine one, if there is room, once a long stage shows
// that the features have become weak.
func (j *job) stageOptions(examples int) kernel.Options {
	const longStage = 12
	demand, options := j.pool.Demand(examples).Plus(j.held), j.options
	if options.Method == kernel.Auto && len(j.reports) > 0 && j.reports[len(j.reports)-1].Trees >= longStage {
		options.Method = kernel.Fine
		if plan, err := demand.Plan(options, []farm.Place{j.place}); err != nil || plan.Fitting() < 1 {
			options.Method = kernel.Auto
		}
	}
	return demand.OptionsAt(options, j.place)
}

func (j *job) endSearch(result []byte) error {
	if err := j.booster.Apply(result); err != nil {
		return err
	}
	votes := j.booster.Votes()
	if len(votes) == j.report.Trees && j.booster.Stop() == "" {
		return nil // the tree is still growing
	}
	j.report.Trees = len(votes)
	threshold := j.report.rate(j.booster.Scores(), j.HitRate)
	if j.report.FalseAlarm > j.FalseAlarm && j.booster.Stop() == "" {
		return nil
	}
	j.counts["survivors"] += j.booster.Counts()["survivors"]
	j.booster.Release(sched.Spans{{To: j.pool.Len()}})
	if j.report.FalseAlarm == 1 {
		j.booster, j.ending = nil, NoProgress
		return nil
	}
	j.cascade.addStage(votes, threshold, j.family, j.numbers)
	j.reports = append(j.reports, j.report)
	j.applyStage()
	return j.proceed()
}

// applyStage drops the examples that the latest stage rejects.
func (j *job) applyStage() {
	before, used := float64(len(j.reserve)), j.report.Negatives
	j.positives = j.passing(j.positives)
	j.reserve = j.passing(slices.Concat(j.reserve[used:], j.reserve[:used]))
	j.acceptance, j.doubt = j.acceptance*float64(len(j.reserve))/before, j.acceptance/before
}

func (j *job) passing(windows [][]uint8) [][]uint8 {
	judges := make([]*judge, max(j.place.Threads, 1))
	for i := range judges {
		judges[i] = newJudge(j.cascade)
	}
	inParallel(len(judges), len(windows), func(thread, i int) {
		if !judges[thread].accepts(windows[i], len(j.cascade.Stages)-1) {
			windows[i] = nil
		}
	})
	return slices.DeleteFunc(windows, func(window []uint8) bool { return window == nil })
}

// Plan implements farm.Job.
func (j *job) Plan() farm.Plan {
	switch {
	case j.ending != "":
		return farm.Plan{Done: true}
	case j.dig != nil:
		return farm.Plan{Items: j.dig.tiles}
	}
	plan := j.booster.Plan()
	plan.RoundsLeft = 1 // stages grow, so this one will likely have as many trees as the last
	if len(j.reports) > 0 {
		plan.RoundsLeft = max(1, j.report.Trees/4, j.reports[len(j.reports)-1].Trees-j.report.Trees)
	}
	return plan
}

// Work implements farm.Job.
func (j *job) Work(items sched.Spans) ([]byte, error) {
	if j.dig == nil {
		return j.booster.Work(items)
	}
	h := j.dig.work(j.miners, items)
	j.counts["windows"] += int64(h.swept)
	return h.encode(), nil
}

// Merge implements farm.Job.
func (j *job) Merge(a, b []byte) ([]byte, error) {
	if j.dig == nil {
		return j.booster.Merge(a, b)
	}
	h, err := j.dig.decode(a, b)
	return h.encode(), err
}

// Apply implements farm.Job.
func (j *job) Apply(result []byte) error {
	if j.dig != nil {
		return j.endDig(result)
	}
	return j.endSearch(result)
}

// Release implements farm.Job.
func (j *job) Release(items sched.Spans) {
	if j.booster != nil {
		j.booster.Release(items)
	}
}

// Counts implements farm.Counter.
func (j *job) Counts() map[string]int64 { return j.counts }

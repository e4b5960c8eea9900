package cascade

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

const (
	// reserveStages is the most negatives to hold, in stages' worth. Each stage rejects about half,
	// so one mining pass serves several.
	reserveStages = 8
	// A stage with less than 1/minNegativesDivisor of its negatives would overfit them, so training ends.
	minNegativesDivisor = 20
)

// dataset is what a job derives from the data alone. It is read-only, so the ranks of one process may share it.
type dataset struct {
	*Data
	pool    search.ImagePool
	options kernel.Options
	space   *windowSpace
	crops   [][]uint8 // all positives
}

func (t Training) openData(parts [][]byte) (d dataset, err error) {
	if d.Data, err = unpack(parts); err != nil {
		return d, err
	}
	if d.pool, d.options, err = t.newPool(d.Data); err != nil {
		return d, err
	}
	window, backgrounds := d.window(), d.Backgrounds
	if t.Mirror {
		backgrounds = withMirrors(backgrounds)
	}
	d.space = newWindowSpace(backgrounds, window, t.Seed)
	d.crops = slices.Collect(slices.Chunk(d.Positives.Pixels, window.X*window.Y))
	return d, nil
}

// job is the training of a cascade as a farm.Job. Each round is a mining pass or a search of the booster.
//
// Until ending is set, exactly one of pass and booster is set, and it gets the round. The positives
// and the reserve pass all stages so far. The state follows from the data and the rounds' results
// alone, so it is the same on every rank. The lists of windows and a stage's family are built through
// farm.Shared, and are never changed in place.
type job struct {
	Settings
	pool    search.ImagePool
	space   *windowSpace
	options kernel.Options
	place   farm.Place
	held    int64 // bytes beside the searcher's
	// exchange, if set, is for the searcher of every stage.
	exchange farm.Exchange

	cascade *Cascade
	numbers map[int]int // of the cascade's features, by candidate
	ending  Ending
	reports []StageReport
	counts  map[string]int64

	positives [][]uint8
	reserve   [][]uint8 // negatives, the least used first
	// reserveIsAll says that the backgrounds have no negatives beyond the reserve.
	reserveIsAll bool
	// acceptance estimates the share of the backgrounds' windows that pass, in steps of resolution.
	acceptance, resolution float64

	passes uint64
	pass   *miningPass
	miners []*miner // nil unless there was a pass after the latest stage

	// These belong to the stage in training.
	booster  *boost.Booster
	family   search.Family
	searcher search.Searcher
	report   StageReport
}

func newJob(t Training, d dataset, place farm.Place) (*job, error) {
	j := &job{
		Settings: t.withCounts(len(d.crops)), pool: d.pool, space: d.space, options: d.options, place: place,
		numbers: map[int]int{}, counts: map[string]int64{}, positives: d.crops, acceptance: 1,
	}
	j.cascade, j.held = newCascade(d.window(), t.Recipe), j.heldBytes(d.Data)
	return j, j.proceed()
}

// proceed ends the job, or begins a mining pass or a stage.
func (j *job) proceed() error {
	j.pass, j.booster, j.family, j.searcher = nil, nil, nil, nil
	stages := len(j.cascade.Stages)
	measured := j.reserveIsAll || len(j.reserve) >= j.Negatives || j.miners != nil
	switch {
	case stages >= j.Stages:
		j.ending = AllStages
	case stages > 0 && j.acceptance+j.resolution <= cmp.Or(j.Target, j.DefaultTarget()) && measured:
		j.ending = TargetMet
	case len(j.positives) == 0:
		j.ending = NoProgress
	case len(j.reserve) < j.Negatives && !j.reserveIsAll:
		return j.beginPass()
	case len(j.reserve) == 0 || stages > 0 && len(j.reserve) < j.Negatives/minNegativesDivisor:
		j.ending = Exhausted
	default:
		return j.beginStage()
	}
	return nil
}

func (j *job) beginPass() error {
	j.passes++
	wanted := reserveStages * j.Negatives * 3 / 4 // A pass may find more than it aims for.
	j.pass = planPass(j.space, mix64(j.Seed)+j.passes, wanted, j.Negatives, j.acceptance+j.resolution)
	j.reserve, j.miners = nil, make([]*miner, max(j.place.Threads, 1))
	for i := range j.miners {
		sweeper, err := newSweeper(j.cascade, j.options.ISA.String())
		if err != nil {
			return err
		}
		j.miners[i] = &miner{sweeper, newResizer(sweeper.isa)}
	}
	return nil
}

func (j *job) endPass(result []byte) error {
	r, err := j.pass.decode(result)
	if err != nil {
		return err
	}
	j.reserve = farm.Shared(j.place, "mined windows", int(j.passes), func() [][]uint8 {
		return j.pass.windows(j.miners, r.ids, reserveStages*j.Negatives)
	})
	j.reserveIsAll = j.pass.tiles == len(j.space.tiles) && uint64(len(j.reserve)) == r.accepted
	j.acceptance, j.resolution = float64(r.accepted)/float64(r.swept), 1/float64(r.swept)
	return j.proceed()
}

func (j *job) beginStage() (err error) {
	positives := j.positives[:min(len(j.positives), j.Positives)]
	negatives := j.reserve[:min(len(j.reserve), j.Negatives)]
	j.report = StageReport{
		Stage:     len(j.cascade.Stages) + 1,
		Positives: len(positives), Negatives: len(negatives), Acceptance: j.acceptance,
	}
	j.family, err = search.Shared(j.place, "stage", j.report.Stage, func() (search.Family, error) {
		pixels := slices.Concat(slices.Concat(positives, negatives)...)
		images := haar.Images{Width: j.cascade.Width, Height: j.cascade.Height, Pixels: pixels}
		return j.pool.Bind(images, j.options.ISA, search.SharedAlloc(j.place, "integral images", j.report.Stage))
	})
	if err != nil {
		return err
	}
	labels := slices.Concat(slices.Repeat([]bool{true}, len(positives)), make([]bool, len(negatives)))
	if j.searcher = j.family.NewSearcher(j.stageOptions(len(labels))); j.exchange != nil {
		j.searcher.ShareBounds(j.exchange)
	}
	j.miners = nil
	j.booster, err = boost.NewBooster(learner{j.searcher}, labels, j.boosterSettings())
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
		return nil // The tree is still growing.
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
	j.addStage(votes, threshold)
	j.reports = append(j.reports, j.report)
	j.applyStage()
	return j.proceed()
}

// applyStage drops the examples that the latest stage rejects.
func (j *job) applyStage() {
	before, used := float64(len(j.reserve)), j.report.Negatives
	left := farm.Shared(j.place, "passing windows", len(j.cascade.Stages), func() [2][][]uint8 {
		return [2][][]uint8{j.passing(j.positives), j.passing(j.reserve[used:], j.reserve[:used])}
	})
	j.positives, j.reserve = left[0], left[1]
	j.acceptance, j.resolution = j.acceptance*float64(len(j.reserve))/before, j.acceptance/before
}

func (j *job) passing(lists ...[][]uint8) [][]uint8 {
	windows := slices.Concat(lists...)
	evaluators := make([]*evaluator, max(j.place.Threads, 1))
	for i := range evaluators {
		evaluators[i] = newEvaluator(j.cascade)
	}
	parallel.For(len(evaluators), len(windows), func(thread, i int) {
		if !evaluators[thread].accepts(windows[i], len(j.cascade.Stages)-1) {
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
	case j.pass != nil:
		return farm.Plan{Items: j.pass.tiles}
	}
	plan := j.booster.Plan()
	plan.RoundsLeft = 1 // Stages grow, so this one will likely have as many trees as the last.
	if len(j.reports) > 0 {
		plan.RoundsLeft = max(1, j.report.Trees/4, j.reports[len(j.reports)-1].Trees-j.report.Trees)
	}
	return plan
}

// Work implements farm.Job.
func (j *job) Work(items sched.Spans) ([]byte, error) {
	if j.pass == nil {
		return j.booster.Work(items)
	}
	r := j.pass.work(j.miners, items)
	j.counts["windows"] += int64(r.swept)
	return r.encode(), nil
}

// Prepare implements farm.Preparer. The items of a mining pass are not kept.
func (j *job) Prepare(items sched.Spans) error {
	if j.booster != nil {
		j.booster.PrepareItems(items)
	}
	return nil
}

// ShareBounds implements farm.BoundSharer.
func (j *job) ShareBounds(exchange farm.Exchange) bool {
	if j.exchange = exchange; j.searcher != nil {
		j.searcher.ShareBounds(exchange)
	}
	return true
}

// Merge implements farm.Job.
func (j *job) Merge(a, b []byte) ([]byte, error) {
	if j.pass == nil {
		return j.booster.Merge(a, b)
	}
	r, err := j.pass.decode(a, b)
	return r.encode(), err
}

// Apply implements farm.Job.
func (j *job) Apply(result []byte) error {
	if j.pass != nil {
		return j.endPass(result)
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

package cascade

import (
	"cmp"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/learner"
	"github.com/gridboost/gridboost/boost/internal/search"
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

// job is the training of a cascade as a farm.Job. Each round is a mining pass or a search of the booster.
//
// Until ending is set, exactly one of pass and booster is set, and it gets the round. The positives
// and the reserve pass all stages so far. The state follows from the data and the rounds' results
// alone, so it is the same on every rank. The lists of windows and a stage's family are built through
// farm.Shared, and their pixels lie in memory that the ranks of a host share.
type job struct {
	Settings
	memory
	space  *windowSpace
	planes simd.Planes // as the latest stage has left them
	place  farm.Place
	store  *backgrounds.Store
	inbox  *inbox // stays empty except on rank 0
	// exchange, if set, is for the searcher of every stage.
	exchange farm.Exchange

	cascade *Cascade
	numbers map[int]int // of the cascade's features, by candidate
	ending  Ending
	reports []StageReport
	counts  map[string]int64

	positives windows
	reserve   windows // negatives, the least used first
	// reserveIsAll says that the backgrounds have no negatives beyond the reserve.
	reserveIsAll bool
	// acceptance estimates the share of the backgrounds' windows that pass, in steps of resolution.
	acceptance, resolution float64

	passes uint64
	pass   *miningPass
	mined  bool // since the latest stage

	// These belong to the stage in training.
	booster  *boost.Booster
	family   search.Family
	searcher search.Searcher
	report   StageReport
}

func newJob(t Training, d dataset, place farm.Place, s *server) (*job, error) {
	j := &job{
		Settings: t.withCounts(d.positives.Len()), memory: d.memory, space: d.space, place: place, inbox: &s.inbox,
		cascade: newCascade(d.space.window, t.Recipe),
		numbers: map[int]int{}, counts: map[string]int64{}, positives: allOf(d.positives), acceptance: 1,
	}
	j.store = &backgrounds.Store{
		Catalog: d.catalog, Decode: t.Decode, Threads: place.Threads, Room: d.roomAt(place), Set: s.set,
		Fetch: func(request []byte) ([]byte, error) { return j.fetch(requestBackgrounds, request) },
	}
	return j, j.proceed()
}

// proceed ends the job, or begins a mining pass or a stage.
func (j *job) proceed() error {
	j.pass, j.booster, j.family, j.searcher = nil, nil, nil, nil
	stages := len(j.cascade.Stages)
	measured := j.reserveIsAll || j.reserve.len() >= j.Negatives || j.mined
	switch {
	case stages >= j.Stages:
		j.ending = AllStages
	case stages > 0 && j.acceptance+j.resolution <= cmp.Or(j.Target, j.DefaultTarget()) && measured:
		j.ending = TargetMet
	case j.positives.len() == 0:
		j.ending = NoProgress
	case j.reserve.len() < j.Negatives && !j.reserveIsAll:
		return j.beginPass()
	case j.reserve.len() == 0 || stages > 0 && j.reserve.len() < j.Negatives/minNegativesDivisor:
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
	j.reserve, j.mined = windows{}, true
	return j.pass.equip(j.store, j.cascade, j.options.ISA.String())
}

func (j *job) endPass(result []byte) error {
	r, err := decodeResult(result)
	if err = cmp.Or(err, j.pass.check(r)); err != nil {
		return err
	}
	images := haar.Images{Width: j.cascade.Width, Height: j.cascade.Height}
	size := min(r.len(), reserveStages*j.Negatives) * images.Width * images.Height
	images.Pixels, err = j.place.RelayedBytes("reserve", int(j.passes), size, func(pixels []byte) error {
		return j.pass.fillReserve(pixels, r, j.inbox.empty())
	})
	if err != nil {
		return err
	}
	j.reserve = farm.Shared(j.place, "mined windows", int(j.passes), func() windows { return allOf(images) })
	j.reserveIsAll = j.pass.tiles == j.space.tiles && uint64(j.reserve.len()) == r.accepted
	j.acceptance, j.resolution = float64(r.accepted)/float64(r.swept), 1/float64(r.swept)
	return j.proceed()
}

func (j *job) beginStage() (err error) {
	positives, negatives := j.positives.upTo(j.Positives), j.reserve.upTo(j.Negatives)
	j.report = StageReport{
		Stage:     len(j.cascade.Stages) + 1,
		Positives: positives.len(), Negatives: negatives.len(), Acceptance: j.acceptance,
	}
	if j.family, err = j.bind(j.report.Stage, positives, negatives); err != nil {
		return err
	}
	labels := slices.Concat(slices.Repeat([]bool{true}, positives.len()), make([]bool, negatives.len()))
	if j.searcher = j.family.NewSearcher(j.stageOptions(len(labels))); j.exchange != nil {
		j.searcher.ShareBounds(j.exchange)
	}
	j.mined = false
	j.booster, err = boost.NewBooster(learner.Of{Searcher: j.searcher}, labels, j.boosterSettings())
	return err
}

// stageOptions lets a stage start with as many bins as the one before has needed, as features only become weaker.
func (j *job) stageOptions(examples int) kernel.Options {
	options := j.demand(examples, j.place).Plus(j.store.Room).OptionsAt(j.options, j.place)
	options.Planes = &j.planes
	return options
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
	return j.applyStage()
}

// applyStage drops the examples that the latest stage rejects, and proceeds.
func (j *job) applyStage() error {
	before := float64(j.reserve.len())
	left, err := j.passing()
	if err != nil {
		return err
	}
	j.positives, j.reserve = left[0], left[1]
	j.acceptance, j.resolution = j.acceptance*float64(j.reserve.len())/before, j.acceptance/before
	return j.proceed()
}

// Plan implements farm.Job.
func (j *job) Plan() farm.Plan {
	switch {
	case j.ending != "":
		return farm.Plan{Done: true}
	case j.pass != nil:
		// A chunk of less than a background would mostly go on decoding it.
		grain := j.space.tiles / max(len(j.sizes), 2*j.place.Workers)
		return farm.Plan{Items: j.space.tiles, Affine: true, Grain: grain}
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
	result, err := j.pass.work(items, j.deliver)
	if err != nil {
		return nil, err
	}
	r, err := decodeResult(result)
	j.counts["windows"] += int64(r.swept)
	return result, err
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
	first, errFirst := decodeResult(a)
	second, errSecond := decodeResult(b)
	return encodeResults(first, second), cmp.Or(errFirst, errSecond)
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

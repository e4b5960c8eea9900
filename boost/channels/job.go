package channels

import (
	"errors"
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/bytepool"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/boost/internal/learner"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

const (
	// Each pass adds examples and trains afresh, with a sixteenth, a quarter and then twice all of the trees.
	passes = 4
	// A tree is offered one of so many features, and its votes are shrunk by learningRate. Both keep it from fitting
	// the few objects too closely.
	featureShare = 8
	learningRate = 0.25
	floor        = -2.0
)

// phase is what the rounds of a pass do, in this order. The first pass does not mine.
type phase int

const (
	mining phase = iota
	extracting
	boosting
	finished
)

// job is the training as a farm.Job. Its state follows from the data and the rounds' results alone, so it is the same
// on every rank, but only rank 0 validates. The items are photos, except while it is boosting.
type job struct {
	dataset
	place    farm.Place
	options  kernel.Options
	store    *backgrounds.Store
	server   *server
	scanners []scanner
	exchange farm.Exchange

	pass  int
	phase phase
	// samples are the pass's new examples, sorted by photo.
	samples []sample
	bank    bytepool.Bank
	labels  []bool
	// positiveCount is the number of labels that are true.
	positiveCount int

	booster  *boost.Booster
	searcher *bytepool.Searcher
	// detector is that of the latest pass that has ended.
	detector   *Detector
	reports    []PassReport
	validation *Validation
	minScore   float64
}

func newJob(t Training, d dataset, place farm.Place, s *server) (*job, error) {
	options, err := search.OptionsNamed(string(boost.Gentle), "", t.ISA)
	options.Threads = place.Threads
	j := &job{
		dataset: d, place: place, options: options, server: s, phase: extracting, samples: d.first,
		scanners: newScanners(lanes.For(options.ISA), d.Geometry.Cell, place.Threads),
		bank:     bytepool.Bank{Features: d.Geometry.Features(), Share: featureShare},
	}
	j.store = &backgrounds.Store{
		Catalog: d.catalog, Decode: t.decodePacked, Threads: place.Threads, Room: d.roomAt(place), Set: s.set,
		Fetch: func(request []byte) ([]byte, error) { return place.Fetch(append(request, requestPhotos)) },
	}
	return j, err
}

// eachPhoto has the threads work on the wanted photos among the items, and passes on their results a batch at a time.
func (j *job) eachPhoto(
	items sched.Spans, wanted func(number int) bool,
	work func(s *scanner, number int, packed *image.Gray) []byte, take func(results [][]byte) error,
) error {
	var numbers []int
	for _, span := range items {
		for number := span.From; number < span.To; number++ {
			if wanted(number) {
				numbers = append(numbers, number)
			}
		}
	}
	return j.store.Each(numbers, true, func(first int, batch []backgrounds.Background) error {
		results := make([][]byte, len(batch))
		parallel.For(len(j.scanners), len(batch), func(thread, i int) {
			results[i] = work(&j.scanners[thread], numbers[first+i], batch[i].Picture)
		})
		return take(results)
	})
}

// Plan implements farm.Job.
func (j *job) Plan() farm.Plan {
	if j.phase != boosting {
		return farm.Plan{Done: j.phase == finished, Items: len(j.photos), Affine: true}
	}
	plan := j.booster.Plan()
	plan.Grain, plan.Overhead = 1, 8 // A feature takes about as long as a pass over the examples.
	return plan
}

// Work implements farm.Job.
func (j *job) Work(items sched.Spans) ([]byte, error) {
	switch j.phase {
	case mining:
		return j.mine(items)
	case extracting:
		return nil, j.deliver(items)
	}
	return j.booster.Work(items)
}

// Merge implements farm.Job.
func (j *job) Merge(a, b []byte) ([]byte, error) {
	if j.phase == boosting {
		return j.booster.Merge(a, b)
	}
	return slices.Concat(a, b), nil
}

// Release implements farm.Job. Nothing is prepared.
func (*job) Release(sched.Spans) {}

// ShareBounds implements farm.BoundSharer. The search needs no bounds, but its short rounds gain from running inline.
func (j *job) ShareBounds(exchange farm.Exchange) bool {
	if j.exchange = exchange; j.searcher != nil {
		j.searcher.ShareBounds(exchange)
	}
	return true
}

// Apply implements farm.Job.
func (j *job) Apply(result []byte) (err error) {
	switch j.phase {
	case mining:
		j.samples, err = j.endMining(result)
		j.samples, j.phase = sortedByPhoto(j.samples), extracting
		return err
	case extracting:
		if err := j.endExtraction(); err != nil {
			return err
		}
		return j.beginBoosting()
	}
	if err = j.booster.Apply(result); j.booster.Stop() == "" || err != nil {
		j.offer()
		return err
	}
	return j.endPass()
}

func (j *job) beginBoosting() (err error) {
	if !slices.Contains(j.labels, false) {
		err = errors.New("the photos have no window beside the objects: give pictures without them")
		return farm.InputError{Err: err}
	}
	trees := max(1, j.Trees/[passes]int{16, 4, 1, 1}[j.pass])
	settings := boost.Settings{Variant: boost.Gentle, Rounds: trees, Depth: 2, LearningRate: learningRate}
	j.searcher = j.bank.NewSearcher(j.options).(*bytepool.Searcher)
	j.searcher.ShareBounds(j.exchange)
	if j.booster, err = boost.NewBooster(learner.Of{Searcher: j.searcher}, j.labels, settings); err == nil {
		j.phase = boosting
		j.offer()
	}
	return err
}

func (j *job) offer() {
	j.searcher.Offer(j.random(streamTrees, j.pass*maxTrees+len(j.booster.Votes())).Uint64())
}

func (j *job) endPass() error {
	votes := j.booster.Votes()
	if len(votes) == 0 {
		return farm.InputError{Err: errors.New("no feature tells the objects from the rest of the photos")}
	}
	j.detector = &Detector{Geometry: j.Geometry, Floor: floor, MinScore: j.minScore, Validation: j.validation}
	for _, vote := range votes {
		j.detector.Trees = append(j.detector.Trees, j.treeOf(vote))
	}
	j.reports = append(j.reports, j.report())
	if j.pass, j.phase = j.pass+1, mining; j.pass == passes {
		j.phase = finished
	}
	return nil
}

// treeOf gives a side that is not split again the same leaf twice.
func (j *job) treeOf(vote boost.Vote) (t Tree) {
	set := func(node int, split boost.Split) {
		stump := j.bank.Stump(search.Split(split))
		t.Features[node], t.Thresholds[node] = stump.Index, uint8(stump.Threshold)
	}
	set(0, vote.Split)
	for side, leaf := range [...]float64{vote.Below, vote.Above} {
		leaves := [...]float64{leaf, leaf}
		if next := vote.Next[side]; next > 0 {
			child := vote.Deeper[next-1]
			set(1+side, child.Split)
			leaves = [...]float64{child.Below, child.Above}
		}
		for i, leaf := range leaves {
			t.Leaves[2*side+i] = int16(math.Round(leaf * scoreUnit))
		}
	}
	return t
}

// report describes the pass under way.
func (j *job) report() PassReport {
	r := PassReport{Pass: j.pass + 1, Positives: j.positiveCount, Negatives: len(j.labels) - j.positiveCount}
	if j.phase == boosting {
		r.Trees = len(j.booster.Votes())
	}
	return r
}

package boost

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// dataset is the examples as a job needs them, whatever their kind. It is read-only.
type dataset struct {
	head    Head
	labels  []int     // index head.Classes
	weights []float64 // nil if they are equal
	family  search.Family
	demand  search.Demand
	// siblings, if set, lists the candidates that leave the pool together with one.
	siblings func(candidate int) []int32
}

// job trains a Model, and is one rank's own state. With more than two classes each has a Booster
// against the rest, and they take turns on one searcher.
type job struct {
	*Booster // has the turn
	data     *dataset
	boosters []*Booster // by class; nil for a class that needs none
	class    int        // has the turn
	searches int
	votes    []Vote // of all classes, in order
	classes  []int  // of the votes
	// votesMutex lets the votes be read after an interruption, which an Apply may outlast.
	votesMutex sync.Mutex
	// log has the results as they are stored. It is apart from the live ones, which it would keep from being freed.
	log slab.Slab[byte]
}

func newJob(data *dataset, settings Settings, options kernel.Options, place farm.Place) (*job, error) {
	classes := len(data.head.Classes)
	j := &job{data: data, boosters: make([]*Booster, classes), class: -1}
	searcher := data.family.NewSearcher(data.demand.OptionsAt(options, place))
	used := map[int32]bool{}
	for class := range classes {
		if classes == 2 && class == 0 || classes > 2 && !slices.Contains(data.labels, class) {
			continue
		}
		positive := make([]bool, len(data.labels))
		for i, label := range data.labels {
			positive[i] = label == class
		}
		b, err := NewBooster(builtIn{searcher}, positive, settings)
		if err != nil {
			return nil, err
		}
		b.setInitialWeights(data.weights)
		b.fetcher, _ = searcher.(search.Fetcher)
		if place.Rank != 0 && settings.TargetError == nil {
			b.examples.Scores = nil // Only rank 0 reports the training error.
		}
		b.used, b.siblings, j.boosters[class] = used, data.siblings, b
	}
	j.nextTurn()
	return j, nil
}

// nextTurn goes on to the next class that has not stopped, if there is one.
func (j *job) nextTurn() {
	for step := range len(j.boosters) {
		class := (j.class + 1 + step) % len(j.boosters)
		if b := j.boosters[class]; b != nil && b.stop == "" {
			j.searches++
			j.Booster, j.class, b.round.Number = b, class, j.searches
			return
		}
	}
}

// activeClasses counts the classes that still take turns.
func (j *job) activeClasses() (classes int) {
	for _, b := range j.boosters {
		classes += bit(b != nil && b.stop == "")
	}
	return classes
}

// Prepare implements farm.Preparer.
func (j *job) Prepare(items sched.Spans) error {
	j.PrepareItems(items)
	return j.fetchError()
}

// Work implements farm.Job.
func (j *job) Work(items sched.Spans) ([]byte, error) {
	result, err := j.Booster.Work(items)
	return result, cmp.Or(err, j.fetchError())
}

func (j *job) fetchError() error {
	if j.fetcher == nil {
		return nil
	}
	return j.fetcher.Err()
}

// Compact implements farm.Compactor.
func (j *job) Compact(result []byte) ([]byte, error) {
	if j.fetcher == nil {
		return result, nil
	}
	split, err := decodeSplit(result)
	if err == nil {
		split, err = j.stored(split)
	}
	return search.Split(split).Encode(&j.log), err
}

// ShareBounds implements farm.BoundSharer.
func (j *job) ShareBounds(exchange farm.Exchange) bool {
	j.searcher.ShareBounds(exchange)
	return true
}

// Apply implements farm.Job.
func (j *job) Apply(result []byte) error {
	before := len(j.Booster.votes)
	err := j.Booster.Apply(result)
	j.votesMutex.Lock()
	defer j.votesMutex.Unlock()
	for _, vote := range j.Booster.votes[before:] {
		j.votes, j.classes = append(j.votes, vote), append(j.classes, j.class)
	}
	j.nextTurn()
	return err
}

func (j *job) votesUpTo(rounds int) []Vote {
	j.votesMutex.Lock()
	defer j.votesMutex.Unlock()
	return j.votes[:min(rounds, len(j.votes))]
}

func (j *job) stump(round int) Stump {
	vote := j.votes[round]
	s := j.data.family.Stump(search.Split(vote.Split))
	stump := Stump{
		Feature:   Feature{Rects: s.Rects, Tilted: s.Tilted, LBP: s.LBP, Column: s.Column},
		Threshold: s.Threshold, Codes: s.Codes, Categories: s.Categories, Missing: Side(s.Missing),
		Below: vote.Below, Above: vote.Above, Error: vote.Error,
	}
	if len(j.boosters) > 2 {
		stump.Class = &j.data.head.Classes[j.classes[round]]
	}
	return stump
}

func (j *job) model() *Model {
	m := &Model{Head: j.data.head, Stumps: make([]Stump, len(j.votes))}
	for round := range m.Stumps {
		m.Stumps[round] = j.stump(round)
	}
	return m
}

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

	validation *validation // nil but on rank 0
	fetch      func(request []byte) ([]byte, error)
	askAt      int  // the search from which rank 0 may have run out of patience
	stopped    bool // by that
}

func newJob(data *dataset, settings Settings, options kernel.Options, place farm.Place) (*job, error) {
	classes := len(data.head.Classes)
	j := &job{data: data, boosters: make([]*Booster, classes), class: -1, fetch: place.Fetch}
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

// nextTurn goes on to the next class that has not stopped, if there is one, once the present class has finished
// its tree. It reports whether all classes have had their turn in the round.
func (j *job) nextTurn() (endsRound bool) {
	last, growing := j.class, j.Booster != nil && len(j.tree.nodes) > 0
	for step := range len(j.boosters) {
		class := (last + bit(!growing) + step) % len(j.boosters)
		if b := j.boosters[class]; b != nil && b.stop == "" {
			j.searches++
			j.Booster, j.class, b.round.Number = b, class, j.searches
			return !growing && class <= last
		}
	}
	return true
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
	if err = cmp.Or(err, j.fetchError()); err != nil {
		return nil, err
	}
	return j.stopIfAsked(items, result)
}

// Plan implements farm.Job.
func (j *job) Plan() farm.Plan {
	plan := j.Booster.Plan()
	plan.Done = plan.Done || j.stopped
	return plan
}

// Merge implements farm.Job.
func (j *job) Merge(x, y []byte) ([]byte, error) {
	switch {
	case isStop(x):
		return x, nil
	case isStop(y):
		return y, nil
	}
	return j.Booster.Merge(x, y)
}

// Stop is that of the last class, unless patience has run out.
func (j *job) Stop() Stop {
	if j.outOfPatience() {
		return StopPatience
	}
	return j.stop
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
	if j.stopped = isStop(result); j.stopped {
		return nil
	}
	b, class, before := j.Booster, j.class, len(j.Booster.votes)
	err := b.Apply(result)
	endsRound := j.nextTurn()
	if err != nil || j.outOfPatience() {
		return err
	}
	j.votesMutex.Lock()
	defer j.votesMutex.Unlock()
	first := len(j.votes)
	for _, vote := range b.votes[before:] {
		j.votes, j.classes = append(j.votes, vote), append(j.classes, class)
	}
	if j.validation == nil {
		return nil
	}
	return j.validate(first, endsRound)
}

func (j *job) votesUpTo(rounds int) []Vote {
	j.votesMutex.Lock()
	defer j.votesMutex.Unlock()
	return j.votes[:min(rounds, len(j.votes))]
}

func (j *job) stump(round int) Stump {
	vote := j.votes[round]
	stump := j.subtree(vote.Node, vote.Deeper)
	if stump.Error = vote.Error; len(j.boosters) > 2 {
		stump.Class = &j.data.head.Classes[j.classes[round]]
	}
	return stump
}

func (j *job) subtree(node Node, deeper []Node) Stump {
	s := j.data.family.Stump(search.Split(node.Split))
	stump := Stump{
		Feature:   Feature{Rects: s.Rects, Tilted: s.Tilted, LBP: s.LBP, Column: s.Column},
		Threshold: s.Threshold, Codes: s.Codes, Categories: s.Categories, Missing: Side(s.Missing),
		Below: node.Below, Above: node.Above,
	}
	if next := node.Next[0]; next > 0 {
		stump.Below, stump.IfBelow = 0, new(j.subtree(deeper[next-1], deeper))
	}
	if next := node.Next[1]; next > 0 {
		stump.Above, stump.IfAbove = 0, new(j.subtree(deeper[next-1], deeper))
	}
	return stump
}

func (j *job) model() *Model {
	kept := validatedRound{stumps: len(j.votes)}
	if j.validation != nil && kept.stumps > 0 {
		kept = j.validation.kept(j.settings.Patience)
	}
	m := &Model{Head: j.data.head, Stumps: make([]Stump, kept.stumps)}
	for round := range m.Stumps {
		m.Stumps[round] = j.stump(round)
	}
	m.ProbabilityScale = kept.scale
	m.Head = m.head()
	return m
}

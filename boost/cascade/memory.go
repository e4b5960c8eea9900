package cascade

import (
	"image"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// memory divides a rank's memory among examples, features and backgrounds.
type memory struct {
	pool     search.ImagePool
	options  kernel.Options
	sizes    []image.Point // of the backgrounds
	examples int           // the most in a stage
	// A host holds shared bytes once, each rank holds private bytes, and rank 0 holds master bytes as well.
	shared, private, master int64
}

// Memory says how training on the data would fit into the places. Its Fixed leaves out the backgrounds of
// Data.Files, which are kept only as far as there is room.
func (t Training) Memory(data *Data, places []farm.Place) (boost.MemoryPlan, error) {
	all, err := data.list()
	if err != nil {
		return boost.MemoryPlan{}, err
	}
	m, err := t.newMemory(data, sizesOf(all))
	if err != nil {
		return boost.MemoryPlan{}, err
	}
	plan, err := m.plan(places)
	return boost.MemoryPlan(plan), err
}

// newMemory is for data whose positives are as given, and backgrounds of these sizes.
func (t Training) newMemory(data *Data, sizes []image.Point) (m memory, err error) {
	window := data.window()
	if err := haar.CheckWindow(window.X, window.Y, haar.None); err != nil {
		return m, err
	}
	if m.pool, m.options, err = t.newPool(window); err != nil {
		return m, err
	}
	m.sizes = sizes
	tiles := countLevels(sizes, window, t.Mirror).tiles
	m.count(t.Settings, window, data.Positives.Len()*t.copies(), tiles, len(data.Backgrounds))
	return m, nil
}

// count sets the bytes for so many positives and tiles. Rank 0 holds the pictures of the first few backgrounds.
func (m *memory) count(s Settings, window image.Point, positives, tiles, pictures int) {
	const (
		listedBytes     = 9   // of a window in the lists of those that pass
		backgroundBytes = 32  // of a background in a windowSpace
		recordBytes     = 160 // of one in the catalog
		shuffleBytes    = 4   // of a tile while it is given its number
		sourceBytes     = 640 // of one in rank 0's lists
	)
	s = s.withCounts(positives)
	area, reserve := int64(window.X*window.Y), int64(reserveStages*s.Negatives)
	windows, count := int64(positives)+reserve, int64(len(m.sizes))
	m.examples = s.Positives + s.Negatives
	m.shared = windows*area + (numberBytes+shuffleBytes)*int64(tiles) + recordBytes*count
	m.private = listedBytes*windows + backgroundBytes*count
	m.master = reserve*(idBytes+area) + sourceBytes*count + backgrounds.KeptBytes(m.sizes[:pictures])
}

// demand is what a rank needs for a stage, if it keeps no backgrounds.
func (m memory) demand(examples int, place farm.Place) search.Demand {
	d := m.pool.Demand(examples).PlusShared(m.shared).Plus(m.private + backgrounds.LoadingBytes(m.sizes, place.Threads))
	if place.Rank == 0 {
		d = d.Plus(m.master)
	}
	return d
}

// plan is that of the worker with the least room. It fails unless every place has enough.
func (m memory) plan(places []farm.Place) (search.Plan, error) {
	if len(places) == 0 {
		return search.Plan{}, nil
	}
	plan, err := m.demand(m.examples, places[0]).Plan(m.options, places[:1])
	if err != nil || len(places) == 1 {
		return plan, err
	}
	worker := places[1]
	for _, place := range places[1:] {
		worker.Threads = max(worker.Threads, place.Threads)
	}
	return m.demand(m.examples, worker).Plan(m.options, places)
}

// room is the memory in which a worker with this plan keeps backgrounds. Features come first, as they are
// needed in every round, but they leave a quarter of what is free.
func (m memory) room(plan search.Plan) int64 {
	free := plan.ForFeatures()
	free = max(free-plan.Prepared, free/4) * 8 / 9 // The plan adds an eighth for garbage.
	return min(free, backgrounds.RoomBytes(m.sizes, plan.Workers))
}

// roomAt is zero for a rank that does not work, or has too little memory.
func (m memory) roomAt(place farm.Place) int64 {
	plan, err := m.demand(m.examples, place).Plan(m.options, []farm.Place{place})
	if err != nil {
		return 0
	}
	return m.room(plan)
}

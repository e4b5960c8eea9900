package channels

import (
	"cmp"
	"encoding/json"
	"errors"
	"image"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/internal/aggregate"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// dataset is what a job derives from the data alone. It is read-only, so the ranks of one process may share it.
type dataset struct {
	recipe
	photos  []photo
	catalog backgrounds.Catalog
	sizes   []image.Point // of the packed photos
	// backgrounds counts the photos that give negatives, and positiveTotal the positives of all passes.
	backgrounds, positiveTotal int
	// first has the examples of the first pass.
	first []sample
}

func newDataset(r recipe, photos []photo) dataset {
	r.setAside(photos)
	d := dataset{recipe: r, photos: photos, first: r.positives(photos, false)}
	d.positiveTotal = len(d.first) + len(r.positives(photos, true))
	d.first = sortedByPhoto(append(d.first, r.randomNegatives(photos)...))
	for _, p := range photos {
		if d.sizes = append(d.sizes, aggregate.PackedSize(p.Size)); p.HasNegatives {
			d.backgrounds++
		}
	}
	return d
}

// openDataset takes the recipe, the photos and their catalog.
func openDataset(parts [][]byte) (d dataset, err error) {
	if err = cmp.Or(json.Unmarshal(parts[0], &d.recipe), json.Unmarshal(parts[1], &d.photos)); err == nil {
		d = newDataset(d.recipe, d.photos)
		d.catalog = parts[2]
	}
	return d, err
}

// demand is what a rank needs in the last pass, if it keeps no photos.
func (d dataset) demand(place farm.Place) search.Demand {
	const (
		photoBytes   = 400 // in the lists of a rank
		exampleBytes = 64  // in the searcher, and as a sample
		scannerBytes = 8 << 20
	)
	examples, features := d.positiveTotal+passes*d.Negatives, int64(d.Geometry.Features())
	private := int64(photoBytes*len(d.photos)+exampleBytes*examples+scannerBytes*place.Threads) +
		backgrounds.LoadingBytes(d.sizes, place.Threads)
	return search.Demand{
		Examples: examples, Features: int(features), Data: private, Shared: int64(examples) * features,
		Master:  int64(d.positiveTotal+d.Negatives) * features,
		Measure: func(int, int, int, kernel.Options) kernel.Footprint { return kernel.Footprint{} },
	}
}

// roomAt is the memory in which a rank keeps photos. It is zero for one that does not work.
func (d dataset) roomAt(place farm.Place) int64 {
	plan, err := d.demand(place).Plan(kernel.Options{}, []farm.Place{place})
	if err != nil {
		return 0
	}
	return min(plan.ForFeatures()*8/9, backgrounds.RoomBytes(d.sizes, plan.Workers)) // An eighth is for garbage.
}

func (t Training) decodePacked(file []byte) (*image.Gray, error) {
	if t.Decode == nil {
		return nil, errors.New("no function to decode it is given")
	}
	picture, err := t.Decode(file)
	if err != nil {
		return nil, err
	}
	return aggregate.Pack(picture), nil
}

// server is what only rank 0 has.
type server struct {
	recipe recipe
	set    *backgrounds.Set
	inbox  inbox
}

// A request ends with its kind.
const requestPhotos, requestDelivery = 0, 1

func (s *server) serve(request []byte) ([]byte, error) {
	body := request[:len(request)-1]
	if request[len(body)] == requestPhotos {
		return s.set.Serve(body)
	}
	s.inbox.add(body)
	return nil, nil
}

// list returns the photos with those in memory first, as package backgrounds wants them, and where each came from.
func (d *Data) list() (photos []photo, pictures []backgrounds.Background, origins []int) {
	for _, inMemory := range []bool{true, false} {
		for i, p := range d.Photos {
			if (p.Picture != nil) != inMemory {
				continue
			}
			b := backgrounds.Background{Path: p.Path}
			if inMemory {
				b, p.Size = backgrounds.Background{Picture: aggregate.Pack(p.Picture)}, p.Picture.Bounds().Size()
			}
			if b.Size = aggregate.PackedSize(p.Size); p.IsCrop {
				p.Objects = []image.Rectangle{{Max: p.Size}}
			}
			known := photo{p.Size, p.Objects, p.Ignored, p.IsCrop, !p.IsCrop && !p.NoNegatives, false}
			photos, pictures, origins = append(photos, known), append(pictures, b), append(origins, i)
		}
	}
	return photos, pictures, origins
}

// plan chooses the recipe, and fails unless every place has room.
func (t Training) plan(photos []photo, places []farm.Place) (dataset, Plan, error) {
	r, misshapen, err := t.choose(photos)
	if err != nil {
		return dataset{}, Plan{}, farm.InputError{Err: err}
	}
	d := newDataset(r, slices.Clone(photos))
	plan := Plan{Geometry: r.Geometry, Photos: len(photos), Copies: r.Copies, Misshapen: misshapen}
	for _, p := range d.photos {
		usable := len(slices.DeleteFunc(slices.Clone(p.Objects), func(r image.Rectangle) bool { return !isUsable(r) }))
		if plan.Boxes, plan.Small = plan.Boxes+usable, plan.Small+len(p.Objects)-usable; p.isAside {
			plan.Aside++
		}
	}
	busiest := slices.MaxFunc(places, func(a, b farm.Place) int { return a.Threads - b.Threads })
	memory, err := d.demand(busiest).Plan(kernel.Options{}, places)
	if plan.Memory = boost.MemoryPlan(memory); err != nil {
		err = farm.InputError{Err: err}
	}
	return d, plan, err
}

// load refuses what it can before it has the files decoded, and plans again if some cannot be.
func (s *server) load(t Training, data *Data, places []farm.Place) ([][]byte, error) {
	photos, pictures, origins := data.list()
	d, plan, err := t.plan(photos, places)
	if err != nil {
		return nil, err
	}
	var header []byte
	s.set, err = backgrounds.Read(pictures, backgrounds.Reading{
		Places: places, Room: d.roomAt(places[0]),
		Header: func([]backgrounds.Background) (_ []byte, err error) {
			header, err = json.Marshal(photos)
			return header, err
		},
		Check: func(errs []error) error {
			byOrigin, all := make([]error, len(errs)), photos
			photos = nil
			for i, err := range errs {
				if byOrigin[origins[i]] = err; err == nil {
					photos = append(photos, all[i])
				}
			}
			if data.OnFiles != nil {
				return data.OnFiles(byOrigin)
			}
			if err := cmp.Or(byOrigin...); err != nil {
				return farm.InputError{Err: err}
			}
			return nil
		},
	})
	if err == nil && len(photos) < len(pictures) {
		d, plan, err = t.plan(photos, places)
	}
	if err != nil {
		return nil, err
	}
	if s.recipe = d.recipe; t.OnPlan != nil {
		t.OnPlan(plan)
	}
	settings, err := json.Marshal(d.recipe)
	return [][]byte{settings, header, s.set.Catalog()}, err
}

package cascade

import (
	"encoding/json"
	"image"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/sched/farm"
)

// outline is the first part of a job's data. The others are the positives and the catalog of backgrounds.
type outline struct {
	Window image.Point
	// Pictures counts the backgrounds that have no file.
	Pictures int
}

// dataset is what a job derives from the data alone. It is read-only, so the ranks of one process may share it.
type dataset struct {
	memory
	positives haar.Images
	catalog   backgrounds.Catalog
	space     *windowSpace
}

func (t Training) openData(parts [][]byte, place farm.Place) (d dataset, err error) {
	var o outline
	if err := json.Unmarshal(parts[0], &o); err != nil {
		return d, err
	}
	if d.pool, d.options, err = t.newPool(o.Window); err != nil {
		return d, err
	}
	d.positives, d.catalog = haar.Images{Width: o.Window.X, Height: o.Window.Y, Pixels: parts[1]}, parts[2]
	d.sizes = d.catalog.Sizes()
	ws := newWindowSpace(d.sizes, o.Window, t.Mirror)
	d.space = ws
	d.count(t.Settings, o.Window, d.positives.Len(), ws.tiles, o.Pictures)
	ws.numbers, err = place.SharedBytes("tile numbers", 0, numberBytes*ws.tiles, func(numbers []byte) error {
		ws.shuffle(numbers, t.Seed)
		return nil
	})
	return d, err
}

// The first byte of a request to rank 0 says what it is.
const (
	requestBackgrounds byte = iota
	deliverWindows
)

// server is what only rank 0 has.
type server struct {
	set   *backgrounds.Set
	inbox inbox
}

// load returns the job's data.
func (s *server) load(t Training, data *Data, places []farm.Place) (parts [][]byte, err error) {
	if s.set, err = t.readBackgrounds(data, places); err != nil {
		return nil, err
	}
	positives, err := t.prepare(data, sizesOf(s.set.All), places)
	if err != nil {
		return nil, farm.InputError{Err: err}
	}
	// A pass aims for less than a reserve, and seldom finds two.
	area := data.Positives.Width * data.Positives.Height
	s.inbox.limit = 2 * reserveStages * t.withCounts(len(positives)/area).Negatives * (idBytes + area)
	first, err := json.Marshal(outline{data.window(), len(data.Backgrounds)})
	return [][]byte{first, positives, s.set.Catalog()}, err
}

// serve is the farm.App's Serve.
func (s *server) serve(request []byte) ([]byte, error) {
	if request[0] == requestBackgrounds {
		return s.set.Serve(request[1:])
	}
	s.inbox.add(request[1:])
	return nil, nil
}

func (j *job) fetch(kind byte, content []byte) ([]byte, error) {
	return j.place.Fetch(slices.Concat([]byte{kind}, content))
}

// deliver sends mined windows to rank 0's inbox.
func (j *job) deliver(windows []byte) error {
	each := idBytes + j.cascade.Width*j.cascade.Height
	for part := range slices.Chunk(windows, max(1, deliveryBytes/each)*each) {
		if _, err := j.fetch(deliverWindows, part); err != nil {
			return err
		}
	}
	return nil
}

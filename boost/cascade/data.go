package cascade

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched/farm"
)

// Data is what a cascade learns from.
type Data struct {
	_ struct{} // literals must name their fields

	// Positives are crops of the object, at the window's size.
	Positives haar.Images
	// Backgrounds may have any size. Those smaller than the window are of no use. Rank 0 holds them all,
	// and sends each to the workers that mine it.
	Backgrounds []Background
	// Files are further backgrounds, which follow those. They need not fit in memory, but need Training.Decode.
	Files []BackgroundFile
	// OnFiles, if set, is called once all Files have been decoded, with the error of each. Those whose error
	// is not nil are left out, unless it returns an error, which ends the job. Without it, any error does.
	OnFiles func(errs []error) error
}

func (d *Data) window() image.Point { return image.Pt(d.Positives.Width, d.Positives.Height) }

// Background is a picture from which negatives are drawn.
type Background struct {
	Picture *image.Gray
	// Objects are the places, from the picture's top left, that no negative may touch.
	Objects []image.Rectangle
}

// BackgroundFile is a Background that is decoded where it is mined. It must not change during training.
type BackgroundFile struct {
	_ struct{} // literals must name their fields

	// Path is where rank 0 finds it. A worker reads it there too if it finds the same bytes, and else asks rank 0.
	Path string
	// Size is that of the picture that Training.Decode gives.
	Size    image.Point
	Objects []image.Rectangle
}

// list returns the backgrounds of both kinds.
func (d *Data) list() ([]backgrounds.Background, error) {
	all := make([]backgrounds.Background, 0, len(d.Backgrounds)+len(d.Files))
	for i, b := range d.Backgrounds {
		if b.Picture == nil {
			return nil, fmt.Errorf("background %d has no picture", i+1)
		}
		all = append(all, backgrounds.Background{Picture: b.Picture, Size: b.Picture.Rect.Size(), Objects: b.Objects})
	}
	for _, f := range d.Files {
		all = append(all, backgrounds.Background{Path: f.Path, Size: f.Size, Objects: f.Objects})
	}
	return all, nil
}

func sizesOf(all []backgrounds.Background) (sizes []image.Point) {
	for _, b := range all {
		sizes = append(sizes, b.Size)
	}
	return sizes
}

// header is the data without its pixels. Its JSON, in which a point has X and Y and a rectangle Min
// and Max, is hashed into a checkpoint's identity, so the names and the order must not change.
type header struct {
	Window  image.Point         `json:"Window"`
	Sizes   []image.Point       `json:"Sizes"`
	Objects [][]image.Rectangle `json:"Objects"`
}

// readBackgrounds has the files decoded, and keeps as many pictures as rank 0 has room for.
func (t Training) readBackgrounds(d *Data, places []farm.Place) (*backgrounds.Set, error) {
	all, err := d.list()
	if err != nil {
		return nil, farm.InputError{Err: err}
	}
	reading := backgrounds.Reading{
		Places: places,
		Header: func(all []backgrounds.Background) ([]byte, error) {
			h := header{Window: d.window(), Sizes: sizesOf(all)}
			for _, b := range all {
				h.Objects = append(h.Objects, b.Objects)
			}
			return json.Marshal(h)
		},
		Check: func(errs []error) error {
			if d.OnFiles != nil {
				return d.OnFiles(errs[len(d.Backgrounds):])
			}
			if err := cmp.Or(errs...); err != nil {
				return farm.InputError{Err: err}
			}
			return nil
		},
	}
	// Only a lack of memory is reported now, and other faults once it is known which backgrounds are left.
	if m, err := t.newMemory(d, sizesOf(all)); err == nil {
		if _, err := m.plan(places); errors.As(err, new(*search.TooLargeError)) {
			return nil, farm.InputError{Err: err}
		}
		reading.Room = m.roomAt(places[0])
	}
	return backgrounds.Read(all, reading)
}

// mirrored flips each row.
func mirrored(pixels []uint8, width int) []uint8 {
	flipped := slices.Clone(pixels)
	for row := range slices.Chunk(flipped, width) {
		flip(row)
	}
	return flipped
}

package cascade

import (
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// windows are some of the images that the ranks of a host share. They are never changed in place.
type windows struct {
	images  haar.Images
	indexes []int32
}

func allOf(images haar.Images) windows {
	w := windows{images, make([]int32, images.Len())}
	for i := range w.indexes {
		w.indexes[i] = int32(i)
	}
	return w
}

func (w windows) len() int { return len(w.indexes) }

func (w windows) at(i int) []uint8 { return w.images.At(int(w.indexes[i])) }

func (w windows) upTo(most int) windows { return windows{w.images, w.indexes[:min(w.len(), most)]} }

// where returns the windows whose mark is 1, and not 0.
func (w windows) where(marks []byte) windows {
	kept, n := make([]int32, w.len()), 0
	for i, index := range w.indexes {
		kept[n] = index
		n += int(marks[i])
	}
	return windows{w.images, kept[:n]}
}

// bind gives the features of a stage on its examples, whose pixels and integral images a host holds once.
func (j *job) bind(stage int, positives, negatives windows) (search.Family, error) {
	return search.Shared(j.place, "stage", stage, func() (_ search.Family, err error) {
		images := haar.Images{Width: j.cascade.Width, Height: j.cascade.Height}
		size := (positives.len() + negatives.len()) * images.Width * images.Height
		images.Pixels, err = j.place.SharedBytes("stage pixels", stage, size, func(pixels []byte) error {
			for _, w := range [...]windows{positives, negatives} {
				for i := range w.len() {
					pixels = pixels[copy(pixels, w.at(i)):]
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		return j.pool.Bind(images, j.options.ISA, search.SharedAlloc(j.place, "stage features", stage))
	})
}

// passing returns the positives and the reserve without the windows that the latest stage rejects.
// The negatives that it was trained on go last.
func (j *job) passing() ([2]windows, error) {
	stages, used := len(j.cascade.Stages), j.report.Negatives
	return search.Shared(j.place, "passing windows", stages, func() (left [2]windows, _ error) {
		positives := j.positives
		reserve := windows{j.reserve.images, slices.Concat(j.reserve.indexes[used:], j.reserve.indexes[:used])}
		marks, err := j.place.SharedBytes("passing marks", stages, positives.len()+reserve.len(), func(m []byte) error {
			s, err := newSweeper(j.cascade, j.options.ISA.String())
			if err != nil {
				return err
			}
			markPassing(m, positives, *s, j.place.Threads)
			markPassing(m[positives.len():], reserve, *s, j.place.Threads)
			return nil
		})
		if err != nil {
			return left, err
		}
		return [2]windows{positives.where(marks), reserve.where(marks[positives.len():])}, nil
	})
}

package channels

import (
	"cmp"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/portable"
)

// photo is a Photo as all ranks know it. Its JSON is hashed into a checkpoint's identity.
type photo struct {
	Size         image.Point       `json:"size"`
	Objects      []image.Rectangle `json:"objects,omitempty"`
	Ignored      []image.Rectangle `json:"ignored,omitempty"`
	IsCrop       bool              `json:"crop,omitempty"`
	HasNegatives bool              `json:"negatives,omitempty"`
	// isAside says that it is kept for validation until the last pass.
	isAside bool
}

// isNegative is true of a box that overlaps an object a little, which teaches the detector to place its boxes.
func (p *photo) isNegative(b box) bool {
	const mostIoU = 0.3
	finds := func(r image.Rectangle) bool { return b.common(boxOf(r)) > 0 && b.iou(boxOf(r)) >= mostIoU }
	return !slices.ContainsFunc(p.Objects, finds) && !b.isIgnored(p.Ignored, mostIoU)
}

// sample is an example, as a window of a photo.
type sample struct {
	photo int
	placement
	positive, mirrored bool
}

// Each use of random numbers has a stream of its own.
const (
	streamAside = iota
	streamBoxes
	streamCopies
	streamNegatives
	streamTrees
)

// random uses only the generator's own output, which every version of Go keeps.
type random struct{ *rand.PCG }

func (r recipe) random(stream, number int) random {
	return random{rand.NewPCG(r.Seed, uint64(stream)<<48|uint64(number))}
}

// uniform is from 0 up to 1.
func (r random) uniform() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

func (r random) below(n int) int { return int(r.Uint64() % uint64(n)) }

// setAside marks a sixth of the photos with objects, and of the others, if there are that many.
func (r recipe) setAside(photos []photo) {
	const share = 6
	var kinds [2][]int
	for i, p := range photos {
		kind := min(len(p.Objects), 1)
		kinds[kind] = append(kinds[kind], i)
	}
	if len(kinds[1]) < share {
		return
	}
	for kind, numbers := range kinds {
		for random, left := r.random(streamAside, kind), len(numbers)/share; left > 0; left-- {
			i := random.below(len(numbers))
			photos[numbers[i]].isAside = true
			numbers[i], numbers = numbers[len(numbers)-1], numbers[:len(numbers)-1]
		}
	}
}

// positives copies the boxes of the photos that are aside, or of the others. A copy is off by up to half the
// distance to the next window and to the next size, as the best window is in detection.
func (r recipe) positives(photos []photo, aside bool) (samples []sample) {
	boxes, g := 0, r.Geometry
	for _, p := range photos {
		boxes += len(p.Objects)
	}
	for number, p := range photos {
		if p.isAside != aside {
			continue
		}
		choice, random := r.random(streamBoxes, number), r.random(streamCopies, number)
		for _, object := range p.Objects {
			if !isUsable(object) || choice.below(boxes*r.Copies) >= maxPositives {
				continue
			}
			for i, b := 0, boxOf(object); i < r.Copies; i++ {
				step := math.Sqrt(b.area()) / g.size() * portable.Exp((random.uniform()-0.5)*math.Ln2/perOctave)
				shifted := func(centre float64) float32 {
					return float32(float64(centre) + float64((random.uniform()-0.5)*float64(g.Cell)*step))
				}
				at := placement{shifted((b.left + b.right) / 2), shifted((b.top + b.bottom) / 2), float32(step)}
				samples = append(samples, sample{number, at, true, r.Mirror && i%2 == 1})
			}
		}
	}
	return samples
}

// randomNegatives are those of the first pass.
func (r recipe) randomNegatives(photos []photo) (samples []sample) {
	const tries = 20
	var numbers []int
	g, random, steps := r.Geometry, r.random(streamNegatives, 0), map[image.Point][]float64{}
	for number, p := range photos {
		if _, known := steps[p.Size]; !known {
			steps[p.Size] = g.steps(p.Size, defaultScale)
		}
		if p.HasNegatives && !p.isAside && len(steps[p.Size]) > 0 {
			numbers = append(numbers, number)
		}
	}
	for i := 0; len(numbers) > 0 && i < tries*r.Negatives && len(samples) < r.Negatives; i++ {
		number := numbers[random.below(len(numbers))]
		p := &photos[number]
		step := steps[p.Size][random.below(len(steps[p.Size]))]
		centre := func(length, window int) float32 {
			side := float64(float64(window) * step)
			return float32(float64(side/2) + float64(random.uniform()*(float64(length)-side)))
		}
		at := placement{centre(p.Size.X, g.Window[0]), centre(p.Size.Y, g.Window[1]), float32(step)}
		if p.isNegative(g.boxAt(at)) {
			samples = append(samples, sample{photo: number, placement: at})
		}
	}
	return samples
}

func sortedByPhoto(samples []sample) []sample {
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.photo, b.photo) })
	return samples
}

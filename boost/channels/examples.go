package channels

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/gridboost/gridboost/boost/internal/aggregate"
	"github.com/gridboost/gridboost/sched"
)

// The features of a pass's new examples are computed where their photos are held. Workers deliver them to rank 0,
// which relays them to each host as one block. The round's result is empty, as the examples follow from earlier ones.

// A delivery has the pass and a photo as little-endian uint32, and then that photo's examples, feature by feature.
const deliveryHead = 8

// inbox holds the deliveries on rank 0. One that comes twice or late does no harm. It is safe for concurrent use.
type inbox struct {
	mutex   sync.Mutex
	byPhoto [passes]map[int][]uint8
	taken   int // passes
}

func (in *inbox) add(delivery []byte) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if pass := int(binary.LittleEndian.Uint32(delivery)); pass >= in.taken {
		if in.byPhoto[pass] == nil {
			in.byPhoto[pass] = map[int][]uint8{}
		}
		in.byPhoto[pass][int(binary.LittleEndian.Uint32(delivery[4:]))] = delivery[deliveryHead:]
	}
}

func (in *inbox) take(pass int) (byPhoto map[int][]uint8) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	byPhoto, in.byPhoto[pass], in.taken = in.byPhoto[pass], nil, pass+1
	return byPhoto
}

// samplesOf returns the new examples of a photo, and the place of the first.
func (j *job) samplesOf(photo int) (samples []sample, first int) {
	from := func(photo int) int {
		i, _ := slices.BinarySearchFunc(j.samples, photo, func(s sample, photo int) int { return s.photo - photo })
		return i
	}
	first = from(photo)
	return j.samples[first:from(photo+1)], first
}

// extract passes the deliveries of those photos that have new examples and are wanted.
func (j *job) extract(items sched.Spans, wanted func(photo int) bool, deliver func(delivery []byte) error) error {
	g := j.Geometry
	hasSamples := func(photo int) bool {
		samples, _ := j.samplesOf(photo)
		return len(samples) > 0 && wanted(photo)
	}
	return j.eachPhoto(items, hasSamples, func(s *scanner, photo int, packed *image.Gray) []byte {
		samples, _ := j.samplesOf(photo)
		widest := slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.Step, b.Step) })
		planes := aggregate.NewPhoto(s.isa, packed, j.photos[photo].Size, float64(widest.Step)*float64(g.Cell))
		delivery := make([]byte, deliveryHead+len(samples)*g.Features())
		binary.LittleEndian.PutUint32(delivery, uint32(j.pass))
		binary.LittleEndian.PutUint32(delivery[4:], uint32(photo))
		for i, sample := range samples {
			region := g.regionAt(float64(sample.X), float64(sample.Y), float64(sample.Step))
			region.Mirrored = sample.mirrored
			s.grid.Compute(planes, region)
			s.grid.Features(delivery[deliveryHead+i:], len(samples), g.cells())
		}
		return delivery
	}, func(deliveries [][]byte) (err error) {
		for i := 0; i < len(deliveries) && err == nil; i++ {
			err = deliver(deliveries[i])
		}
		return err
	})
}

func (j *job) deliver(items sched.Spans) error {
	return j.extract(items, func(int) bool { return true }, func(delivery []byte) error {
		_, err := j.place.Fetch(append(delivery, requestDelivery))
		return err
	})
}

// endExtraction adds the block of the new examples to the bank.
func (j *job) endExtraction() error {
	features := j.Geometry.Features()
	// Each block has a name of its own, so it stays, and only rank 0 ever fills one.
	block, err := j.place.RelayedBytes(fmt.Sprint("examples ", j.pass), 0, len(j.samples)*features, j.fillBlock)
	j.bank.Blocks = append(j.bank.Blocks, block)
	for _, s := range j.samples {
		if j.labels = append(j.labels, s.positive); s.positive {
			j.positiveCount++
		}
	}
	return err
}

// fillBlock computes what was not delivered, as when a log is replayed.
func (j *job) fillBlock(block []uint8) error {
	byPhoto, features := j.server.inbox.take(j.pass), j.Geometry.Features()
	place := func(photo int, values []uint8) {
		samples, first := j.samplesOf(photo)
		for feature := range features {
			copy(block[feature*len(j.samples)+first:], values[feature*len(samples):][:len(samples)])
		}
	}
	for photo := range j.photos {
		if byPhoto[photo] != nil {
			place(photo, byPhoto[photo])
		}
	}
	isLacking := func(photo int) bool { return byPhoto[photo] == nil }
	return j.extract(sched.Spans{{To: len(j.photos)}}, isLacking, func(d []byte) error {
		place(int(binary.LittleEndian.Uint32(d[4:])), d[deliveryHead:])
		return nil
	})
}

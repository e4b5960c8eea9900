package cascade

import (
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gridboost/gridboost/sched"
)

// dig is one round of mining: it sweeps a run of tiles, and keeps a random share of the windows
// that the cascade accepts. Chance is a hash of the window, so no schedule changes the outcome.
type dig struct {
	quarry       *quarry
	first, tiles int
	seed         uint64
	cutoff       uint64 // the highest lot that is kept
}

// planDig aims for so many windows, if that share of them is accepted. It takes no fewer than
// leastTiles, as the windows of one tile are much alike.
func planDig(q *quarry, seed uint64, wanted, leastTiles int, acceptance float64) *dig {
	perTile := float64(q.positions) / float64(len(q.tiles))
	tiles := min(float64(len(q.tiles)), max(float64(leastTiles), math.Ceil(float64(wanted)/acceptance/perTile)))
	d := &dig{quarry: q, first: int(scramble(seed) % uint64(len(q.tiles))), tiles: int(tiles), seed: scramble(^seed), cutoff: math.MaxUint64}
	if share := float64(wanted) / (tiles * perTile * acceptance); share < 0.5 {
		d.cutoff = uint64(math.Ldexp(share, 64))
	}
	return d
}

func (d *dig) lot(s spot) uint64 { return scramble(uint64(s) + d.seed) }

// haul is a dig's result. Merging adds the counts and joins the spots.
type haul struct {
	swept, accepted uint64
	spots           []spot
}

const haulHead = 16

func (h *haul) add(other haul) {
	h.swept, h.accepted, h.spots = h.swept+other.swept, h.accepted+other.accepted, append(h.spots, other.spots...)
}

func (h haul) encode() []byte {
	b := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, h.swept), h.accepted)
	for _, s := range h.spots {
		b = binary.LittleEndian.AppendUint64(b, uint64(s))
	}
	return b
}

func (d *dig) decode(results ...[]byte) (h haul, err error) {
	damaged := errors.New("a round's negatives are damaged")
	for _, b := range results {
		if len(b) < haulHead || len(b)%8 != 0 {
			return h, damaged
		}
		h.add(haul{swept: binary.LittleEndian.Uint64(b), accepted: binary.LittleEndian.Uint64(b[8:])})
		for word := range slices.Chunk(b[haulHead:], 8) {
			s := spot(binary.LittleEndian.Uint64(word))
			if s/(tileWidth*tileHeight) >= spot(len(d.quarry.tiles)) {
				return h, damaged
			}
			h.spots = append(h.spots, s)
		}
	}
	return h, nil
}

// miner is the working memory of one thread.
type miner struct {
	*sweeper
	shrinker shrinker
}

func (d *dig) work(miners []*miner, items sched.Spans) (all haul) {
	var tiles []int
	for _, span := range items {
		for item := span.From; item < span.To; item++ {
			tiles = append(tiles, (d.first+item)%len(d.quarry.tiles))
		}
	}
	hauls := make([]haul, len(miners))
	inParallel(len(miners), len(tiles), func(thread, i int) { hauls[thread].add(d.sweep(miners[thread], tiles[i])) })
	for _, h := range hauls {
		all.add(h)
	}
	return all
}

func (d *dig) sweep(m *miner, number int) (h haul) {
	q := d.quarry
	t := q.tiles[number]
	extent, zones := q.extent(t), q.forbidden(t)
	h.swept = uint64((extent.Dx() - q.window.X + 1) * (extent.Dy() - q.window.Y + 1))
	m.sweep(m.shrinker.part(q.levels[t.level].Picture, q.levels[t.level].size, extent), func(x, y int) {
		if len(zones) > 0 && slices.ContainsFunc(zones, image.Pt(x, y).In) {
			return
		}
		h.accepted++
		if s := (spot(number)*tileHeight+spot(y))*tileWidth + spot(x); d.lot(s) <= d.cutoff {
			h.spots = append(h.spots, s)
		}
	})
	return h
}

// windows returns the pixels of the spots with the lowest lots, up to a number.
func (d *dig) windows(miners []*miner, spots []spot, most int) [][]uint8 {
	slices.SortFunc(spots, func(a, b spot) int { return cmp.Compare(d.lot(a), d.lot(b)) })
	windows := make([][]uint8, min(len(spots), most))
	inParallel(len(miners), len(windows), func(thread, i int) {
		windows[i] = slices.Clone(d.quarry.pixels(spots[i], &miners[thread].shrinker))
	})
	return windows
}

// inParallel calls do for 0 to n-1, in any order.
func inParallel(threads, n int, do func(thread, i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for thread := range min(threads, n) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(thread, i)
			}
		})
	}
	group.Wait()
}

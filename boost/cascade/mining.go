package cascade

import (
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
)

// miningPass is one round of negative mining: it sweeps a run of tiles, and keeps a random share of
// the windows that the cascade accepts. A hash of the window decides, so no schedule changes the outcome.
type miningPass struct {
	space        *windowSpace
	first, tiles int
	seed         uint64
	cutoff       uint64 // the highest hash that is kept
}

// planPass aims for so many windows, if that share of them is accepted. It takes no fewer than
// minTiles, as the windows of one tile are much alike.
func planPass(ws *windowSpace, seed uint64, wanted, minTiles int, acceptance float64) *miningPass {
	perTile := float64(ws.positions) / float64(len(ws.tiles))
	tiles := min(float64(len(ws.tiles)), max(float64(minTiles), math.Ceil(float64(wanted)/acceptance/perTile)))
	p := &miningPass{space: ws, tiles: int(tiles), seed: mix64(^seed), cutoff: math.MaxUint64}
	p.first = int(mix64(seed) % uint64(len(ws.tiles)))
	if share := float64(wanted) / (tiles * perTile * acceptance); share < 0.5 {
		p.cutoff = uint64(math.Ldexp(share, 64))
	}
	return p
}

func (p *miningPass) hash(id windowID) uint64 { return mix64(uint64(id) + p.seed) }

// passResult is what mining has found. It is stored in checkpoints as little-endian uint64: the two
// counts, then the windows.
type passResult struct {
	swept, accepted uint64
	ids             []windowID
}

func (r *passResult) add(other passResult) {
	r.swept, r.accepted, r.ids = r.swept+other.swept, r.accepted+other.accepted, append(r.ids, other.ids...)
}

func (r passResult) encode() []byte {
	b := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, r.swept), r.accepted)
	for _, id := range r.ids {
		b = binary.LittleEndian.AppendUint64(b, uint64(id))
	}
	return b
}

func (p *miningPass) decode(results ...[]byte) (r passResult, err error) {
	const countsBytes = 16
	damaged := errors.New("a round's negatives are damaged")
	for _, b := range results {
		if len(b) < countsBytes || len(b)%8 != 0 {
			return r, damaged
		}
		r.add(passResult{swept: binary.LittleEndian.Uint64(b), accepted: binary.LittleEndian.Uint64(b[8:])})
		for word := range slices.Chunk(b[countsBytes:], 8) {
			id := windowID(binary.LittleEndian.Uint64(word))
			if id.tile() >= len(p.space.tiles) {
				return r, damaged
			}
			r.ids = append(r.ids, id)
		}
	}
	return r, nil
}

// miner is the working memory of one thread.
type miner struct {
	*sweeper
	resizer resizer
}

func (p *miningPass) work(miners []*miner, items sched.Spans) (all passResult) {
	var tiles []int
	for _, span := range items {
		for item := span.From; item < span.To; item++ {
			tiles = append(tiles, (p.first+item)%len(p.space.tiles))
		}
	}
	results := make([]passResult, len(miners))
	parallel.For(len(miners), len(tiles), func(thread, i int) {
		results[thread].add(p.sweep(miners[thread], tiles[i]))
	})
	for _, r := range results {
		all.add(r)
	}
	return all
}

func (p *miningPass) sweep(m *miner, number int) (r passResult) {
	ws := p.space
	t := ws.tiles[number]
	extent, zones := ws.extent(t), ws.forbidden(t)
	r.swept = uint64((extent.Dx() - ws.window.X + 1) * (extent.Dy() - ws.window.Y + 1))
	m.sweep(m.resizer.part(ws.levels[t.level].Picture, ws.levels[t.level].size, extent), func(x, y int) {
		if len(zones) > 0 && slices.ContainsFunc(zones, image.Pt(x, y).In) {
			return
		}
		r.accepted++
		if id := (windowID(number)*tileHeight+windowID(y))*tileWidth + windowID(x); p.hash(id) <= p.cutoff {
			r.ids = append(r.ids, id)
		}
	})
	return r
}

// windows returns the pixels of the windows with the lowest hashes, up to a number.
func (p *miningPass) windows(miners []*miner, ids []windowID, most int) [][]uint8 {
	slices.SortFunc(ids, func(a, b windowID) int { return cmp.Compare(p.hash(a), p.hash(b)) })
	windows := make([][]uint8, min(len(ids), most))
	parallel.For(len(miners), len(windows), func(thread, i int) {
		windows[i] = slices.Clone(p.space.pixels(ids[i], &miners[thread].resizer))
	})
	return windows
}

package cascade

import (
	"encoding/binary"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/sched"
)

// miningPass is one round of negative mining: it sweeps a run of tiles, and keeps a random share of
// the windows that the cascade accepts. A hash of the window decides, so no schedule changes the outcome.
// The round's items are all tiles, in or outside the run, so that a worker meets the same backgrounds each time.
type miningPass struct {
	space        *windowSpace
	first, tiles int
	seed         uint64
	cutoff       uint64 // the highest hash that is kept

	store  *backgrounds.Store
	miners []*miner
}

// planPass aims for so many windows, if that share of them is accepted. It takes no fewer than
// minTiles, as the windows of one tile are much alike.
func planPass(ws *windowSpace, seed uint64, wanted, minTiles int, acceptance float64) *miningPass {
	perTile := float64(ws.positions) / float64(ws.tiles)
	tiles := min(float64(ws.tiles), max(float64(minTiles), math.Ceil(float64(wanted)/acceptance/perTile)))
	p := &miningPass{space: ws, tiles: int(tiles), seed: mix64(^seed), cutoff: math.MaxUint64}
	p.first = int(mix64(seed) % uint64(ws.tiles))
	if share := float64(wanted) / (tiles * perTile * acceptance); share < 0.5 {
		p.cutoff = uint64(math.Ldexp(share, 64))
	}
	return p
}

func (p *miningPass) hash(id windowID) uint64 { return mix64(uint64(id) + p.seed) }

// inRun allows for a run that wraps round.
func (p *miningPass) inRun(number int) bool {
	return number >= p.first && number < p.first+p.tiles || number < p.first+p.tiles-p.space.tiles
}

// passResult is what mining has found. It is stored in checkpoints as little-endian uint64: the two
// counts, then the windows.
type passResult struct {
	swept, accepted uint64
	ids             []byte
}

func (r *passResult) len() int { return len(r.ids) / idBytes }

func (r *passResult) id(i int) windowID {
	return windowID(binary.LittleEndian.Uint64(r.ids[idBytes*i:]))
}

func encodeResults(results ...passResult) []byte {
	var swept, accepted uint64
	parts := [][]byte{nil}
	for _, r := range results {
		swept, accepted, parts = swept+r.swept, accepted+r.accepted, append(parts, r.ids)
	}
	parts[0] = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, swept), accepted)
	return slices.Concat(parts...)
}

var errDamagedPass = errors.New("a round's negatives are damaged")

// decodeResult keeps the bytes.
func decodeResult(b []byte) (passResult, error) {
	const countsBytes = 16
	if len(b) < countsBytes || len(b)%idBytes != 0 {
		return passResult{}, errDamagedPass
	}
	return passResult{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:]), b[countsBytes:]}, nil
}

// miner is the working memory of one thread.
type miner struct {
	*sweeper
	resizer resizer
	found   passResult
	windows []byte // each id and its pixels, until they go to rank 0
}

// equip gives the pass its backgrounds, and a miner for each of the store's threads.
func (p *miningPass) equip(store *backgrounds.Store, c *Cascade, isa string) error {
	p.store, p.miners = store, make([]*miner, max(store.Threads, 1))
	for i := range p.miners {
		sweeper, err := newSweeper(c, isa)
		if err != nil {
			return err
		}
		p.miners[i] = &miner{sweeper: sweeper, resizer: newResizer(sweeper.isa)}
	}
	return nil
}

// tileWalk is work on the tiles among some items whose numbers are wanted.
type tileWalk struct {
	items  sched.Spans
	wanted func(number int) bool
	// keep says that this rank is likely to need the same backgrounds again.
	keep bool
	// visit runs on all threads, and afterBatch on the caller's.
	visit      func(m *miner, t tile, b *backgrounds.Background)
	afterBatch func() error
}

// walk loads only the backgrounds that have a wanted tile.
func (p *miningPass) walk(w tileWalk) error {
	ws := p.space
	var needed []int
	var spans sched.Spans // the items in each of those
	for _, span := range w.items {
		for item := span.From; item < span.To; item++ {
			if w.wanted(ws.number(item)) {
				background := ws.backgroundOf(item)
				end := min(span.To, ws.firstItem[background+1])
				needed, spans = append(needed, background), append(spans, sched.Span{From: item, To: end})
				item = end - 1
			}
		}
	}
	var tiles []tile
	var owners []*backgrounds.Background
	return p.store.Each(needed, w.keep, func(first int, batch []backgrounds.Background) error {
		tiles, owners = tiles[:0], owners[:0]
		for i := range batch {
			span := spans[first+i]
			ws.eachTile(needed[first+i], func(t tile) {
				if t.item >= span.From && t.item < span.To && w.wanted(ws.number(t.item)) {
					tiles, owners = append(tiles, t), append(owners, &batch[i])
				}
			})
		}
		parallel.For(len(p.miners), len(tiles), func(thread, i int) { w.visit(p.miners[thread], tiles[i], owners[i]) })
		clear(owners)
		return w.afterBatch()
	})
}

// work sweeps the items that are in the run, and gives deliver the ids and pixels of the windows that it keeps.
func (p *miningPass) work(items sched.Spans, deliver func(windows []byte) error) ([]byte, error) {
	flush := func(least int) error {
		for _, m := range p.miners {
			if len(m.windows) < least {
				continue
			}
			if err := deliver(m.windows); err != nil {
				return err
			}
			m.windows = m.windows[:0]
		}
		return nil
	}
	err := p.walk(tileWalk{
		items: items, wanted: p.inRun, keep: true,
		visit: p.sweep, afterBatch: func() error { return flush(deliveryBytes / 2) },
	})
	if err == nil {
		err = flush(1)
	}
	results := make([]passResult, len(p.miners))
	for i, m := range p.miners {
		results[i], m.found = m.found, passResult{}
	}
	return encodeResults(results...), err
}

func (p *miningPass) sweep(m *miner, t tile, b *backgrounds.Background) {
	ws := p.space
	extent, zones, number := ws.extent(t), ws.forbidden(t, b), windowID(ws.number(t.item))
	m.found.swept += uint64((extent.Dx() - ws.window.X + 1) * (extent.Dy() - ws.window.Y + 1))
	picture := m.resizer.partOf(b.Picture, t.mirrored, t.size, extent)
	m.sweep(picture, func(x, y int) {
		if len(zones) > 0 && slices.ContainsFunc(zones, image.Pt(x, y).In) {
			return
		}
		m.found.accepted++
		if id := (number*tileHeight+windowID(y))*tileWidth + windowID(x); p.hash(id) <= p.cutoff {
			m.found.ids = binary.LittleEndian.AppendUint64(m.found.ids, uint64(id))
			m.windows = binary.LittleEndian.AppendUint64(m.windows, uint64(id))
			for row := range ws.window.Y {
				m.windows = append(m.windows, picture.Pix[(y+row)*picture.Stride+x:][:ws.window.X]...)
			}
		}
	})
}

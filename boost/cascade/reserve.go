package cascade

import (
	"encoding/binary"
	"image"
	"slices"
	"sync"

	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/sched"
)

// deliveryBytes is the most that a worker sends to rank 0's inbox at a time.
const deliveryBytes = 1 << 20

// inbox holds the windows that workers have mined, on rank 0, until the pass ends. An id always stands for the
// same pixels, so windows that come twice or late do no harm. It is safe for concurrent use.
type inbox struct {
	mutex      sync.Mutex
	deliveries [][]byte // Each has windows, as an id and its pixels.
	bytes      int
	// limit bounds the bytes. What is lacking in the end is taken from the backgrounds.
	limit int
}

func (in *inbox) add(windows []byte) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.bytes+len(windows) <= in.limit {
		in.deliveries, in.bytes = append(in.deliveries, slices.Clone(windows)), in.bytes+len(windows)
	}
}

func (in *inbox) empty() (deliveries [][]byte) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	deliveries, in.deliveries, in.bytes = in.deliveries, nil, 0
	return deliveries
}

// fillReserve writes the pixels of the windows with the lowest hashes, as many as fit. Those that were not
// delivered, as when a log is replayed, are taken from the backgrounds.
func (p *miningPass) fillReserve(reserve []uint8, r passResult, deliveries [][]byte) error {
	ws := p.space
	area := ws.window.X * ws.window.Y
	delivered := make(map[windowID][]uint8, r.len())
	for _, delivery := range deliveries {
		for window := range slices.Chunk(delivery, idBytes+area) {
			delivered[windowID(binary.LittleEndian.Uint64(window))] = window[idBytes:]
		}
	}
	type slot struct {
		position image.Point
		pixels   []uint8
	}
	lacking := map[int][]slot{} // by tile
	hashes := make([]keyed, r.len())
	for i := range hashes {
		hashes[i] = keyed{key: p.hash(r.id(i)), index: uint32(i)}
	}
	sortKeyed(len(hashes), p.cutoff, 1, func(take func([]keyed)) { take(hashes) }, func(sorted []keyed) {
		for i, e := range sorted[:len(reserve)/area] {
			if id, pixels := r.id(int(e.index)), reserve[i*area:][:area]; copy(pixels, delivered[id]) == 0 {
				lacking[id.tile()] = append(lacking[id.tile()], slot{id.position(), pixels})
			}
		}
	})
	if len(lacking) == 0 {
		return nil
	}
	return p.walk(tileWalk{
		items:  sched.Spans{{To: ws.tiles}},
		wanted: func(number int) bool { return lacking[number] != nil },
		visit: func(m *miner, t tile, b *backgrounds.Background) {
			for _, s := range lacking[ws.number(t.item)] {
				window := image.Rectangle{Max: ws.window}.Add(t.corner).Add(s.position)
				copy(s.pixels, m.resizer.partOf(b.Picture, t.mirrored, t.size, window).Pix)
			}
		},
		afterBatch: func() error { return nil },
	})
}

// check finds windows that the pass cannot have kept.
func (p *miningPass) check(r passResult) error {
	for i := range r.len() {
		if id := r.id(i); id.tile() >= p.space.tiles || p.hash(id) > p.cutoff {
			return errDamagedPass
		}
	}
	return nil
}

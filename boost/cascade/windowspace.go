package cascade

import (
	"cmp"
	"image"
	"iter"
	"math"
	"slices"
)

const (
	// levelStep is the ratio between a background's sizes, the same as in detection by default.
	levelStep = 1.1
	// A tile has up to this many positions. Fewer would waste more on its margins.
	tileWidth, tileHeight = 256, 64
)

// level is a background at one size.
type level struct {
	*Background
	size image.Point
}

// tile is a block of window positions in a level.
type tile struct {
	level int32
	x, y  int32
}

// windowID numbers a window by its tile, then its row and column in the tile. Checkpoints store it.
type windowID uint64

func (id windowID) tile() int { return int(id / (tileWidth * tileHeight)) }

// windowSpace is every window of every background at every size, each of them once. It is read-only.
type windowSpace struct {
	window    image.Point
	levels    []level
	tiles     []tile // shuffled, so that any run of them is a fair sample
	positions int64
}

// levelsOf yields each background at each of its sizes that holds the window.
func levelsOf(backgrounds []Background, window image.Point) iter.Seq[level] {
	return func(yield func(level) bool) {
		for i := range backgrounds {
			full, last := backgrounds[i].Picture.Rect.Size(), image.Point{}
			for scale := 1.0; ; scale *= levelStep {
				size := image.Pt(int(math.Round(float64(full.X)/scale)), int(math.Round(float64(full.Y)/scale)))
				if size.X < window.X || size.Y < window.Y {
					break
				}
				if size != last && !yield(level{&backgrounds[i], size}) {
					return
				}
				last = size
			}
		}
	}
}

// countWindows is the number of positions in a windowSpace.
func countWindows(backgrounds []Background, window image.Point) (count int64) {
	for l := range levelsOf(backgrounds, window) {
		count += int64(l.size.X-window.X+1) * int64(l.size.Y-window.Y+1)
	}
	return count
}

func newWindowSpace(backgrounds []Background, window image.Point, seed uint64) *windowSpace {
	ws := &windowSpace{window: window, positions: countWindows(backgrounds, window)}
	for l := range levelsOf(backgrounds, window) {
		for y := 0; y <= l.size.Y-window.Y; y += tileHeight {
			for x := 0; x <= l.size.X-window.X; x += tileWidth {
				ws.tiles = append(ws.tiles, tile{int32(len(ws.levels)), int32(x), int32(y)})
			}
		}
		ws.levels = append(ws.levels, l)
	}
	order := func(t tile) uint64 {
		return mix64(mix64(seed+uint64(t.level)) + uint64(t.y)<<32 + uint64(t.x))
	}
	slices.SortStableFunc(ws.tiles, func(a, b tile) int { return cmp.Compare(order(a), order(b)) })
	return ws
}

// mix64 is a bijection that looks random: SplitMix64's last step.
func mix64(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// extent is the part of its level that a tile's windows cover.
func (ws *windowSpace) extent(t tile) image.Rectangle {
	corner := image.Pt(int(t.x), int(t.y))
	whole := image.Rectangle{corner, corner.Add(ws.window).Add(image.Pt(tileWidth-1, tileHeight-1))}
	return whole.Intersect(image.Rectangle{Max: ws.levels[t.level].size})
}

// forbidden lists the positions in a tile whose window would touch an object.
func (ws *windowSpace) forbidden(t tile) (zones []image.Rectangle) {
	l := ws.levels[t.level]
	full := l.Picture.Rect.Size()
	for _, r := range l.Objects {
		zone := image.Rect(r.Min.X*l.size.X/full.X-ws.window.X+1, r.Min.Y*l.size.Y/full.Y-ws.window.Y+1,
			(r.Max.X*l.size.X+full.X-1)/full.X, (r.Max.Y*l.size.Y+full.Y-1)/full.Y).Sub(image.Pt(int(t.x), int(t.y)))
		if zone.Overlaps(image.Rect(0, 0, tileWidth, tileHeight)) {
			zones = append(zones, zone)
		}
	}
	return zones
}

// pixels returns a window, which is valid until the resizer is used again.
func (ws *windowSpace) pixels(id windowID, r *resizer) []uint8 {
	t, place := ws.tiles[id.tile()], int(id%(tileWidth*tileHeight))
	l, corner := ws.levels[t.level], image.Pt(int(t.x)+place%tileWidth, int(t.y)+place/tileWidth)
	return r.part(l.Picture, l.size, image.Rectangle{corner, corner.Add(ws.window)}).Pix
}

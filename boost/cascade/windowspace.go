package cascade

import (
	"encoding/binary"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/backgrounds"
)

const (
	// levelStep is the ratio between a background's sizes, the same as in detection by default.
	levelStep = 1.1
	// A tile has up to this many positions. Fewer would waste more on its margins.
	tileWidth, tileHeight = 256, 64
	// A tile's number takes numberBytes. The limit is that of some ten million photos.
	numberBytes, maxTiles = 4, math.MaxInt32
)

// tile is a block of window positions in a level, which is a background at one size.
//
// Tiles are counted in two ways. Items go by background, level, row and column, with the tile of a mirror image
// right after that of its original, so a range of items needs few backgrounds. Numbers are shuffled, so that
// any run of them is a fair sample.
type tile struct {
	item, level int
	mirrored    bool
	size        image.Point // of the level
	corner      image.Point
}

// windowID numbers a window by its tile's number, then its row and column in the tile. Checkpoints store it.
type windowID uint64

const idBytes = 8

func (id windowID) tile() int { return int(id / (tileWidth * tileHeight)) }

// position is that in the tile.
func (id windowID) position() image.Point {
	return image.Pt(int(id%tileWidth), int(id/tileWidth%tileHeight))
}

// levelCounts sum up some backgrounds. The levels leave out mirror images, whose own follow those of all originals.
type levelCounts struct {
	levels, tiles int
	positions     int64
}

// windowSpace is every window of every background at every size, each of them once. It is read-only.
type windowSpace struct {
	levelCounts
	window image.Point
	mirror bool
	sizes  []image.Point
	// firstItem and firstLevel are those of each background. The items have one more, which is their end.
	firstItem, firstLevel []int
	numbers               []byte // of each item
}

// levelsOf yields the sizes of a background that hold the window.
func levelsOf(full, window image.Point) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for scale, last := 1.0, (image.Point{}); ; scale *= levelStep {
			size := image.Pt(int(math.Round(float64(full.X)/scale)), int(math.Round(float64(full.Y)/scale)))
			if size.X < window.X || size.Y < window.Y || size != last && !yield(size) {
				return
			}
			last = size
		}
	}
}

func (c *levelCounts) add(full, window image.Point, mirror bool) {
	copies := 1
	if mirror {
		copies = 2
	}
	for size := range levelsOf(full, window) {
		last := size.Sub(window)
		c.levels++
		c.tiles += copies * (last.X/tileWidth + 1) * (last.Y/tileHeight + 1)
		c.positions += int64(copies) * int64(last.X+1) * int64(last.Y+1)
	}
}

func countLevels(sizes []image.Point, window image.Point, mirror bool) (c levelCounts) {
	for _, size := range sizes {
		c.add(size, window, mirror)
	}
	return c
}

// newWindowSpace leaves the numbers to shuffle.
func newWindowSpace(sizes []image.Point, window image.Point, mirror bool) *windowSpace {
	ws := &windowSpace{window: window, mirror: mirror, sizes: sizes}
	ws.firstItem, ws.firstLevel = make([]int, len(sizes)+1), make([]int, len(sizes))
	for i, size := range sizes {
		ws.firstLevel[i] = ws.levels
		ws.add(size, window, mirror)
		ws.firstItem[i+1] = ws.tiles
	}
	return ws
}

func (ws *windowSpace) number(item int) int {
	return int(binary.LittleEndian.Uint32(ws.numbers[numberBytes*item:]))
}

func (ws *windowSpace) backgroundOf(item int) int {
	next, _ := slices.BinarySearch(ws.firstItem, item+1)
	return next - 1
}

// eachTile visits the tiles of a background in the order of their items.
func (ws *windowSpace) eachTile(background int, visit func(tile)) {
	item, level := ws.firstItem[background], ws.firstLevel[background]
	for size := range levelsOf(ws.sizes[background], ws.window) {
		for y := 0; y <= size.Y-ws.window.Y; y += tileHeight {
			for x := 0; x <= size.X-ws.window.X; x += tileWidth {
				visit(tile{item, level, false, size, image.Pt(x, y)})
				if item++; ws.mirror {
					visit(tile{item, ws.levels + level, true, size, image.Pt(x, y)})
					item++
				}
			}
		}
		level++
	}
}

// extent is the part of its level that a tile's windows cover.
func (ws *windowSpace) extent(t tile) image.Rectangle {
	whole := image.Rectangle{t.corner, t.corner.Add(ws.window).Add(image.Pt(tileWidth-1, tileHeight-1))}
	return whole.Intersect(image.Rectangle{Max: t.size})
}

// forbidden lists the positions in a tile whose window would touch an object.
func (ws *windowSpace) forbidden(t tile, b *backgrounds.Background) (zones []image.Rectangle) {
	full := b.Size
	for _, r := range b.Objects {
		if t.mirrored {
			r = image.Rect(full.X-r.Max.X, r.Min.Y, full.X-r.Min.X, r.Max.Y)
		}
		zone := image.Rect(r.Min.X*t.size.X/full.X-ws.window.X+1, r.Min.Y*t.size.Y/full.Y-ws.window.Y+1,
			(r.Max.X*t.size.X+full.X-1)/full.X, (r.Max.Y*t.size.Y+full.Y-1)/full.Y).Sub(t.corner)
		if zone.Overlaps(image.Rect(0, 0, tileWidth, tileHeight)) {
			zones = append(zones, zone)
		}
	}
	return zones
}

package cascade

import (
	"image"
	"math/bits"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/lanes"
)

// batchBlocks is about how many blocks go through the stages together. Their sums stay in the cache.
const batchBlocks = 256

// sweeper runs a cascade over a picture, many windows at a time, and accepts the same ones as
// evaluator. It serves one goroutine.
type sweeper struct {
	cascade *Cascade
	isa     lanes.ISA
	step    int // between windows, in both directions
	// skipping skips the window after one that fails the first stage, as OpenCV's detector does.
	skipping bool

	tables         *lanes.Tables
	stages         []lanes.Stage
	blocks, before []lanes.Block
}

// newSweeper takes the instruction set by name, as boost.Training does. The cascade may have no
// stages. Stages that are added to it later play no part.
func newSweeper(c *Cascade, isa string) (*sweeper, error) {
	loops, err := lanes.Named(isa)
	if err != nil {
		return nil, err
	}
	return &sweeper{cascade: new(*c), isa: loops, step: 1}, c.validate()
}

// sweep calls visit with the top left of each window that the cascade accepts, row by row.
func (s *sweeper) sweep(picture *image.Gray, visit func(x, y int)) {
	s.scan(picture, func(b *lanes.Block) {
		x, y := s.tables.Position(b, 0)
		for rest := b.Alive; rest != 0; rest &= rest - 1 {
			visit(x+s.step*bits.TrailingZeros32(rest), y)
		}
	})
}

// scan visits the blocks that hold accepted windows.
func (s *sweeper) scan(picture *image.Gray, visit func(*lanes.Block)) {
	size := picture.Rect.Size()
	lastX, lastY := size.X-s.cascade.Width, size.Y-s.cascade.Height
	if lastX < 0 || lastY < 0 {
		return
	}
	s.growTables(size)
	s.tables.Load(picture)
	for y, perRow := 0, lastX/s.step+1; y <= lastY; {
		for s.blocks = s.blocks[:0]; y <= lastY && len(s.blocks) < batchBlocks; y += s.step {
			start := s.tables.Place(lanes.Upright, 0, y)
			for first := 0; first < perRow; first += lanes.Width {
				alive := uint32(1)<<min(perRow-first, lanes.Width) - 1
				s.blocks = append(s.blocks, lanes.Block{At: start + int32(first), Alive: alive})
			}
		}
		accepted := s.survivors(s.blocks)
		for i := range accepted {
			visit(&accepted[i])
		}
	}
}

func (s *sweeper) growTables(size image.Point) {
	var room image.Point
	if s.tables != nil {
		room = s.tables.MaxSize()
	}
	if size.X > room.X || size.Y > room.Y {
		room = image.Pt(max(size.X, room.X), max(size.Y, room.Y))
		s.tables = lanes.NewTables(s.isa, room, s.cascade.family().lastTable(), s.step)
		s.stages = s.cascade.layOut(s.tables)
	}
}

func (s *sweeper) survivors(blocks []lanes.Block) []lanes.Block {
	if s.cascade.family().traits().norm == haar.Variance {
		blocks = s.tables.Contrast(blocks, s.cascade.Width, s.cascade.Height)
	}
	for i := 0; i < len(s.stages) && len(blocks) > 0; i++ {
		if i == 0 && s.skipping {
			s.before = append(s.before[:0], blocks...)
			blocks = skipAfterFailures(s.before, s.tables.Run(&s.stages[0], blocks))
		} else {
			blocks = s.tables.Run(&s.stages[i], blocks)
		}
	}
	return blocks
}

// skipAfterFailures takes the blocks before and after a stage, and drops each window that follows
// one that was tried and failed.
func skipAfterFailures(before, after []lanes.Block) []lanes.Block {
	kept, next := after[:0], int32(-1)
	var skipped uint32
	for i := range before {
		b := &before[i]
		var passed uint32
		if len(after) > 0 && after[0].At == b.At {
			passed, after = after[0].Alive, after[1:]
		}
		if skipped >>= lanes.Width; b.At != next { // A new row begins, or faint windows left a gap.
			skipped = 0
		}
		skipped |= uint32(skippedAfter[b.Alive&^passed&^skipped])
		if next, b.Alive = b.At+lanes.Width, passed&^skipped; b.Alive != 0 {
			kept = append(kept, *b)
		}
	}
	return kept
}

// skippedAfter maps the mask of a block's failing windows to the mask of those that are skipped.
// A skipped window is not tried, so it does not skip the next.
var skippedAfter = func() (skipped [1 << lanes.Width]uint16) {
	for failing := range skipped {
		for lane := range lanes.Width {
			skipped[failing] |= uint16(failing) &^ skipped[failing] & (1 << lane) << 1
		}
	}
	return skipped
}()

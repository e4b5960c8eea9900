package cascade

import (
	"image"

	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// stripPixels is about the size of a strip of windows. Its sums stay in the cache.
const stripPixels = 1 << 13

// markPassing sets a 1 for each window that passes the last stage of the model's cascade, as evaluator would.
// It lays the windows side by side in strips, so that the sweeper's vector loops can do the work.
func markPassing(marks []byte, w windows, model sweeper, threads int) {
	last := *model.cascade
	last.Stages = last.Stages[len(last.Stages)-1:]
	model.cascade = &last
	width, height := last.Width, last.Height
	across := max(1, stripPixels/(width*height))
	sweepers, strips := make([]sweeper, max(threads, 1)), make([]*image.Gray, max(threads, 1))
	parallel.For(threads, (w.len()+across-1)/across, func(thread, number int) {
		s := &sweepers[thread]
		if strips[thread] == nil {
			*s, strips[thread] = model, image.NewGray(image.Rect(0, 0, across*width, height))
			s.growTables(strips[thread].Rect.Size())
		}
		strip, first := strips[thread], number*across
		s.blocks = s.blocks[:0]
		for i := range min(across, w.len()-first) {
			pixels := w.at(first + i)
			for y := range height {
				copy(strip.Pix[y*strip.Stride+i*width:], pixels[y*width:][:width])
			}
			s.blocks = append(s.blocks, lanes.Block{At: s.tables.Place(lanes.Upright, i*width, 0), Alive: 1})
		}
		s.tables.Load(strip)
		for _, b := range s.survivors(s.blocks) {
			x, _ := s.tables.Position(&b, 0)
			marks[first+x/width] = 1
		}
	})
}

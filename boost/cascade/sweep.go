package cascade

import "image"

// sweeper runs a cascade over every position of a picture. It serves one goroutine.
type sweeper struct{ judge *judge }

// newSweeper takes the instruction set by name, as boost.Training does. The cascade may have no stages.
func newSweeper(c *Cascade, _ string) (*sweeper, error) { return &sweeper{newJudge(c)}, nil }

// sweep calls visit with the top left of each window that the cascade accepts.
func (s *sweeper) sweep(picture *image.Gray, visit func(x, y int)) {
	w, h := s.judge.Width, s.judge.Height
	window := make([]uint8, w*h)
	for y := range picture.Rect.Dy() - h + 1 {
		for x := range picture.Rect.Dx() - w + 1 {
			for row := range h {
				copy(window[row*w:][:w], picture.Pix[(y+row)*picture.Stride+x:])
			}
			if s.judge.accepts(window, 0) {
				visit(x, y)
			}
		}
	}
}

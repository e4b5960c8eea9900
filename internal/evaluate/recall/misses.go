package recall

import (
	"fmt"
	"image"
	"io"
	"path/filepath"

	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

const missTileSide = 128

// miss is an object that no box found.
type miss struct {
	path   string
	object image.Rectangle
}

// DrawMisses writes a PNG sheet that shows each miss in its surroundings.
func (e *Evaluation) DrawMisses(w io.Writer) error {
	var tiles []picture.Tile
	var photo *image.Gray
	var loaded string
	for _, i := range picture.Spread(len(e.misses)) {
		m := e.misses[i]
		if m.path != loaded {
			var err error
			if photo, err = gray.Load(m.path); err != nil {
				return err
			}
			loaded = m.path
		}
		tiles = append(tiles, m.tile(photo))
	}
	flag, value := e.Curve.Best(e.FalsePerImage).setting()
	title := fmt.Sprintf("%s missed with --%s %s", plural.Count(len(e.misses), "object"), flag, value)
	if len(tiles) < len(e.misses) {
		title = fmt.Sprintf("%d of %s", len(tiles), title)
	}
	return picture.Sheet(w, title, tiles, image.Pt(missTileSide, missTileSide))
}

// tile copies the pixels, at no more than the sheet's size, so that the photo can be freed.
func (m miss) tile(photo *image.Gray) picture.Tile {
	around := m.object.Inset(-max(m.object.Dx(), m.object.Dy()) / 3).Intersect(photo.Rect)
	longer := max(around.Dx(), around.Dy(), missTileSide)
	shrink := func(p image.Point) image.Point { return p.Sub(around.Min).Mul(missTileSide).Div(longer) }
	size := shrink(around.Max)
	return picture.Tile{
		Picture: gray.Resize(photo.SubImage(around).(*image.Gray), image.Pt(max(size.X, 1), max(size.Y, 1))),
		Frame:   image.Rectangle{shrink(m.object.Min), shrink(m.object.Max)},
		Caption: filepath.Base(m.path),
	}
}

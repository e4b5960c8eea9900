package report

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// box is a rectangle in the data's units.
type box struct{ left, right, bottom, top float64 }

// boxes are drawn as one path, which keeps files small and shows no seams.
type boxes struct {
	color color.Color
	all   []box
}

func (b *boxes) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var path vg.Path
	for _, box := range b.all {
		low, high := vg.Point{X: x(box.left), Y: y(box.bottom)}, vg.Point{X: x(box.right), Y: y(box.top)}
		path = append(path, vg.Rectangle{Min: low, Max: high}.Path()...)
	}
	if len(path) > 0 {
		c.SetColor(b.color)
		c.Fill(path)
	}
}

func (b *boxes) DataRange() (left, right, bottom, top float64) {
	for _, box := range b.all {
		right, top = max(right, box.right), max(top, box.top)
	}
	return 0, right, 0, top
}

func (b *boxes) Thumbnail(c *draw.Canvas) {
	c.SetColor(b.color)
	c.Fill(c.Path())
}

// sample is one setting's measurement at its place on the x axis.
type sample struct {
	x float64
	spread
	oversubscribed bool
}

// curve joins medians, each with a bar over its range.
type curve struct {
	name     string
	style    int
	isolated bool // leaves the samples without a line between them
	samples  []sample
}

func (v *curve) pen() (draw.LineStyle, draw.GlyphStyle) {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.SquareGlyph{}}
	ink := palette[v.style%len(palette)]
	if v.isolated {
		return draw.LineStyle{Color: color.Black, Width: 1},
			draw.GlyphStyle{Color: color.Black, Radius: 4, Shape: draw.PlusGlyph{}}
	}
	return draw.LineStyle{Color: ink, Width: 1.3},
		draw.GlyphStyle{Color: ink, Radius: 2.8, Shape: shapes[v.style%len(shapes)]}
}

var oversubscribedMark = draw.GlyphStyle{Color: color.RGBA{0xc0, 0, 0, 0xff}, Radius: 5.5, Shape: draw.RingGlyph{}}

func (v *curve) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	line, glyph := v.pen()
	medians := each(v.samples, func(s sample) vg.Point { return vg.Point{X: x(s.x), Y: y(s.Median)} })
	if !v.isolated && len(medians) > 1 {
		c.StrokeLines(line, medians)
	}
	line.Width = 0.7
	for i, s := range v.samples {
		if at, low, high := medians[i].X, y(s.Least), y(s.Most); s.Least < s.Most {
			c.StrokeLine2(line, at, low, at, high)
			c.StrokeLine2(line, at-2.5, low, at+2.5, low)
			c.StrokeLine2(line, at-2.5, high, at+2.5, high)
		}
		if c.DrawGlyph(glyph, medians[i]); s.oversubscribed {
			c.DrawGlyph(oversubscribedMark, medians[i])
		}
	}
}

func (v *curve) DataRange() (left, right, bottom, top float64) {
	left, bottom = v.samples[0].x, v.samples[0].Least
	for _, s := range v.samples {
		left, right, bottom, top = min(left, s.x), max(right, s.x), min(bottom, s.Least), max(top, s.Most)
	}
	return left, right, bottom, top
}

func (v *curve) Thumbnail(c *draw.Canvas) {
	line, glyph := v.pen()
	if !v.isolated {
		c.StrokeLine2(line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
	c.DrawGlyph(glyph, c.Center())
}

func (c *chart) addLine(name string, ink color.Color, points plotter.XYs) *plotter.Line {
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: ink, Width: 1.2}}
	c.Add(line)
	c.addLegend(name, line)
	return line
}

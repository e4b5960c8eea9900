package recall

import (
	"fmt"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	curveColor = color.RGBA{G: 110, B: 255, A: 255}
	markColor  = color.RGBA{R: 255, G: 140, A: 255}
)

// Plot draws the curve with its settings, and marks the recall at a number of false boxes per image.
func (c Curve) Plot(w io.Writer, format, title string, marked float64) error {
	// A loose setting can give hundreds of false boxes, and would squeeze the useful part flat.
	const widest = 10 // The axis ends at about this multiple of marked.
	points := c.sorted()
	right := min(points[len(points)-1].FalsePerImage, max(widest*marked, 2*points[0].FalsePerImage))
	right = 1.05 * max(right, 2*marked)

	var all plotter.XYs
	var labelled plotter.XYLabels
	for _, point := range points {
		at := plotter.XY{X: point.FalsePerImage, Y: point.Recall}
		all = append(all, at)
		near := func(other plotter.XY) bool { return at.X-other.X < right/30 && at.Y-other.Y < 0.04 }
		if !slices.ContainsFunc(labelled.XYs, near) && at.X <= right {
			labelled.XYs = append(labelled.XYs, at)
			_, value := point.setting()
			labelled.Labels = append(labelled.Labels, value)
		}
	}
	line, dots, err := plotter.NewLinePoints(all)
	if err != nil {
		return err
	}
	labels, err := plotter.NewLabels(labelled)
	if err != nil {
		return err
	}
	mark, err := plotter.NewScatter(plotter.XYs{{X: marked, Y: c.At(marked)}})
	if err != nil {
		return err
	}
	line.Color, dots.Color, dots.Shape = curveColor, curveColor, draw.CircleGlyph{}
	mark.Color, mark.Shape, mark.Radius = markColor, draw.BoxGlyph{}, 4
	labels.Offset = vg.Point{X: 3, Y: -12}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}

	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, "false boxes per image", "recall"
	p.Add(grid, line, dots, labels, mark)
	p.Legend.Padding = 6
	flag, _ := c[0].setting()
	p.Legend.Add("by --"+flag, line, dots)
	p.Legend.Add(fmt.Sprintf("%.3f at %g", c.At(marked), marked), mark)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, right, 0, 1
	drawn, err := p.WriterTo(18*vg.Centimeter, 12*vg.Centimeter, format)
	if err == nil {
		_, err = drawn.WriteTo(w)
	}
	return err
}

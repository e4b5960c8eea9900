package report

import (
	"bytes"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// palette is Okabe and Ito's, which the colour-blind can tell apart.
var palette = []color.Color{
	color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
	color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff},
	color.Gray{0x40},
}

var pale, faint = color.Gray{0xd0}, color.Gray{0xec}

const chartWidth, plotHeight, legendRow, textSize vg.Length = 400, 250, 13, 10

// chart is a plot with its legend below it, where it hides nothing.
type chart struct {
	*plot.Plot
	name, caption string
	legend        []legendEntry
}

type legendEntry struct {
	text  string
	marks []plot.Thumbnailer
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newChart(name, title, x, y string) *chart {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.TextStyle.Font, p.Title.Padding = sans(textSize+2), 8
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(textSize), sans(textSize-1)
		axis.Label.Padding, axis.Tick.Length, axis.Tick.Marker = 4, 4, roundTicks{}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, faint
	p.Add(grid)
	return &chart{Plot: p, name: name}
}

func (c *chart) addLegend(text string, marks ...plot.Thumbnailer) {
	c.legend = append(c.legend, legendEntry{drawable(text, 80), marks})
}

// fromZero makes lengths on the y axis comparable, and leaves a little room at the top.
func (c *chart) fromZero() {
	if c.Y.Min, c.Y.Max = 0, 1.05*c.Y.Max; c.Y.Max <= 0 {
		c.Y.Max = 1
	}
}

// paint draws the chart on a canvas of the size that it asks for.
func paint[C vg.CanvasWriterTo](c *chart, newCanvas func(width, height vg.Length) C) ([]byte, error) {
	const margin, markWidth = 8, 18
	style := c.X.Label.TextStyle
	style.XAlign, style.YAlign = draw.XLeft, draw.YCenter
	column := vg.Length(1)
	for _, entry := range c.legend {
		column = max(column, markWidth+1.15*style.Width(entry.text)+2*margin) // a browser may take a wider font
	}
	columns := max(1, int((chartWidth-2*margin)/column))
	legendHeight := legendRow * vg.Length((len(c.legend)+columns-1)/columns)
	canvas := newCanvas(chartWidth, plotHeight+legendHeight+margin)
	page := draw.New(canvas)
	c.Draw(draw.Crop(page, margin/2, -margin, legendHeight+margin, -margin/2))
	left := max(0, chartWidth-column*vg.Length(min(columns, len(c.legend)))) / 2
	for i, entry := range c.legend {
		x, y := left+column*vg.Length(i%columns), legendHeight-legendRow*vg.Length(i/columns)-margin/2
		low, high := vg.Point{X: x, Y: y - 4}, vg.Point{X: x + markWidth, Y: y + 4}
		box := draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Min: low, Max: high}}
		for _, mark := range entry.marks {
			mark.Thumbnail(&box)
		}
		page.FillText(style, vg.Point{X: x + markWidth + 4, Y: y}, entry.text)
	}
	var file bytes.Buffer
	_, err := canvas.WriteTo(&file)
	return file.Bytes(), err
}

func (c *chart) svg() ([]byte, error) {
	file, err := paint(c, vgsvg.New)
	// Arial has the same widths, for readers who lack the font.
	return bytes.ReplaceAll(file, []byte(`font-family:Liberation Sans;`),
		[]byte(`font-family:Liberation Sans,Arial,sans-serif;`)), err
}

func (c *chart) pdf() ([]byte, error) {
	if err := safefile.CheckTempDir(); err != nil {
		return nil, err
	}
	return paint(c, vgpdf.New)
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten, at least so far apart.
type roundTicks struct{ finest float64 }

func (r roundTicks) Ticks(least, most float64) (ticks []plot.Tick) {
	const steps = 7
	step := math.Pow(10, math.Floor(math.Log10((most-least)/steps)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (most-least)/step > steps {
			step *= factor
		}
	}
	step = max(step, r.finest)
	for i := range steps + 1 {
		if value := (math.Ceil(least/step) + float64(i)) * step; value <= most {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)})
		}
	}
	return ticks
}

// decadeTicks marks a logarithmic axis at 1, 2 and 5, or only at 1 where it is long.
type decadeTicks struct{}

func (decadeTicks) Ticks(least, most float64) (ticks []plot.Tick) {
	for power := math.Floor(math.Log10(least)); power <= math.Log10(most); power++ {
		for _, digit := range []float64{1, 2, 5} {
			value := digit * math.Pow(10, power)
			if value >= least && value <= most && (digit == 1 || most/least < 1e4) {
				ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)})
			}
		}
	}
	return ticks
}

// wide reports whether a range is better drawn on a logarithmic axis.
func wide(least, most float64) bool { return least > 0 && most >= 16*least }

// markValues puts ticks at the values that were measured, as far as there is room.
func markValues(axis *plot.Axis, values []float64) {
	slices.Sort(values)
	least, most := values[0], values[len(values)-1]
	axis.Min, axis.Max = least-max(0.25, (most-least)/30), most+max(0.25, (most-least)/30)
	if wide(least, most) {
		axis.Scale, axis.Min, axis.Max = plot.LogScale{}, least/1.15, most*1.15
	}
	var ticks plot.ConstantTicks
	last := 2.0
	for _, value := range slices.Backward(values) {
		label := strconv.FormatFloat(value, 'f', 0, 64)
		if place := axis.Norm(value); last-place > 0.02*float64(len(label)+1) {
			ticks, last = append(ticks, plot.Tick{Value: value, Label: label}), place
		}
	}
	axis.Tick.Marker = ticks
}

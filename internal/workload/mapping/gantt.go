package mapping

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	chartWidth     = 800
	widestPitch    = 24
	narrowestLabel = 11 // the least distance between the names of machines
	tallestBars    = 900
	longestName    = 24
)

// Neighbours on a machine alternate between two shades, which shows even the shortest.
var (
	onTimeShades = [2]color.Color{color.RGBA{0, 114, 178, 255}, color.RGBA{86, 160, 205, 255}}
	lateShades   = [2]color.Color{color.RGBA{213, 94, 0, 255}, color.RGBA{235, 140, 60, 255}}
)

// WriteGantt draws the best schedule with a row for each machine, as svg, png or pdf.
func (c *Comparison) WriteGantt(w io.Writer, format string) error {
	r, machines := c.best(), c.shape().Machines
	pitch := min(widestPitch, tallestBars/float64(machines))
	chart := plot.New()
	chart.Title.Text = fmt.Sprintf("%s: makespan %s; lower bound %s (dashed)",
		r.Heuristic, c.formatTime(r.Makespan), c.formatTime(c.LowerBound))
	if c.Deadlines != nil {
		chart.Title.Text += fmt.Sprintf("; %d of %d deadlines met (late tasks in orange)",
			r.DeadlinesMet, c.deadlineCount())
	}
	chart.Title.Padding, chart.X.Label.Text, chart.Y.Label.Text = 8, "time", "machine"
	chart.X.Min, chart.X.Max = 0, 1.02*r.Makespan
	chart.X.Tick.Marker = plot.TickerFunc(roundTicks)
	chart.Y.Min, chart.Y.Max = 0.5-float64(machines), 0.5 // the first machine is at the top
	var ticks plot.ConstantTicks
	for m := 0; m < machines; m += int(math.Ceil(narrowestLabel / pitch)) {
		ticks = append(ticks, plot.Tick{Value: float64(-m), Label: label(nameOf(c.MachineNames, m))})
	}
	chart.Y.Tick.Marker = ticks
	chart.Add(bars{c, r})
	canvas, err := draw.NewFormattedCanvas(chartWidth, vg.Length(90+pitch*float64(machines)), format)
	if err != nil {
		return err
	}
	chart.Draw(draw.Crop(draw.New(canvas), 6, -10, 6, -6))
	_, err = canvas.WriteTo(w)
	return err
}

// roundTicks marks five to ten multiples of 1, 2 or 5 times a power of ten.
func roundTicks(_, end float64) (ticks []plot.Tick) {
	step := math.Pow10(int(math.Floor(math.Log10(end))) - 1)
	for _, factor := range []float64{2, 2.5, 2} {
		if end/step > 10 {
			step *= factor
		}
	}
	for i := 0.0; i <= 10 && i*step <= end; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: fmt.Sprintf("%.10g", i*step)})
	}
	return ticks
}

// label makes a name fit for a chart.
func label(name string) string {
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, name))
	if len(letters) > longestName {
		return string(letters[:longestName-1]) + "…"
	}
	return string(letters)
}

type bars struct {
	comparison *Comparison
	result     Result
}

// Plot draws each task, with its name if there is room, and the bound.
func (b bars) Plot(canvas draw.Canvas, chart *plot.Plot) {
	x, y := chart.Transforms(&canvas)
	style := chart.X.Tick.Label
	style.Color, style.XAlign, style.YAlign, style.Font.Size = color.White, draw.XCenter, draw.YCenter, 9
	drawn := make([]int, b.comparison.shape().Machines)
	for _, task := range b.result.Order {
		m, shades := b.result.Assignment[task], onTimeShades
		if b.result.Late[task] {
			shades = lateShades
		}
		left, right := x(b.result.Start[task]), x(b.result.End[task])
		bottom, top := y(float64(-m)-0.4), y(float64(-m)+0.4)
		corners := []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
		canvas.FillPolygon(shades[drawn[m]%2], corners)
		drawn[m]++
		name := label(nameOf(b.comparison.TaskNames, task))
		if top-bottom > style.Font.Size && style.Width(name)+4 < right-left {
			canvas.FillText(style, vg.Point{X: (left + right) / 2, Y: (bottom + top) / 2}, name)
		}
	}
	bound := x(b.comparison.LowerBound)
	dashed := draw.LineStyle{Color: color.Black, Width: 1, Dashes: []vg.Length{4, 3}}
	canvas.StrokeLine2(dashed, bound, canvas.Min.Y, bound, canvas.Max.Y)
}

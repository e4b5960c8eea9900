package selection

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

const (
	mostBars    = 50
	longestName = 32
	barPitch    = 18
	panelWidth  = 300
)

// panel is a bar chart with a bar for each feature.
type panel struct {
	label string
	value func(Feature) float64
	most  float64 // ends the axis; if it is zero, the longest bar does
}

// WritePlot draws the features' weights, and beside them how often each was selected again.
func (r *Report) WritePlot(w io.Writer, format string) error {
	features := slices.Clone(r.Features[:min(len(r.Features), mostBars)])
	slices.Reverse(features) // the axis counts from the bottom
	panels := []panel{{"weight", func(f Feature) float64 { return f.Weight }, 0}}
	if r.Validation != nil {
		panels = append(panels,
			panel{"selected in % of the folds", func(f Feature) float64 { return 100 * *f.FoldShare }, 100})
	}
	if r.Stability != nil {
		panels = append(panels,
			panel{"selected in % of the subsamples", func(f Feature) float64 { return 100 * *f.Stability }, 100})
	}
	canvas, err := draw.NewFormattedCanvas(vg.Length(150+panelWidth*len(panels)),
		vg.Length(90+barPitch*len(features)), format)
	if err != nil {
		return err
	}
	var row []*plot.Plot
	for i, p := range panels {
		chart, err := p.chart(features, i == 0)
		if err != nil {
			return err
		}
		row = append(row, chart)
	}
	page, style := draw.New(canvas), row[0].Title.TextStyle
	page.FillText(style, vg.Point{X: page.Center().X, Y: page.Max.Y - 8}, r.title(len(features)))
	tiles := draw.Tiles{Rows: 1, Cols: len(row), PadTop: 32, PadBottom: 6, PadLeft: 8, PadRight: 12, PadX: 16}
	for i, tile := range plot.Align([][]*plot.Plot{row}, tiles, page)[0] {
		row[i].Draw(tile)
	}
	_, err = canvas.WriteTo(w)
	return err
}

func (r *Report) title(shown int) string {
	title := fmt.Sprintf("%d of %d features", len(r.Features), r.Columns)
	if shown < len(r.Features) {
		title = fmt.Sprintf("The first %d of %d selected features", shown, len(r.Features))
	}
	if r.CVError != nil {
		title += fmt.Sprintf("; cross-validated error %.1f%%", 100**r.CVError)
	}
	if b := r.Baseline; b != nil {
		title += fmt.Sprintf(", permuted %.1f%% (p = %.3g)", 100*b.MeanError, b.PValue)
	}
	return title
}

func (p panel) chart(features []Feature, named bool) (*plot.Plot, error) {
	chart := plot.New()
	if chart.X.Label.Text = p.label; len(features) == 0 {
		return chart, nil
	}
	values, names := make(plotter.Values, len(features)), make([]string, len(features))
	for i, f := range features {
		if values[i] = p.value(f); named {
			names[i] = shortened(printable(f.Name))
		}
	}
	bars, err := plotter.NewBarChart(values, 0.7*barPitch)
	if err != nil {
		return nil, err
	}
	bars.Horizontal, bars.Color, bars.LineStyle.Width = true, color.RGBA{0, 114, 178, 255}, 0
	chart.Add(bars)
	chart.NominalY(names...)
	chart.X.Min, chart.X.Max = 0, max(chart.X.Max, p.most)
	return chart, nil
}

func shortened(name string) string {
	if letters := []rune(name); len(letters) > longestName {
		return string(letters[:longestName-1]) + "…"
	}
	return name
}

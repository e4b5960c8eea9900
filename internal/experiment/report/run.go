package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/sched/farm"
)

// With more workers or rounds than these, a chart draws neighbours as one.
const mostBars, mostRows, mostColumns = 128, 32, 100

// grouped cuts values into at most so many runs of neighbours.
func grouped[T any](values []T, most int) [][]T {
	return slices.Collect(slices.Chunk(values, max(1, (len(values)+most-1)/most)))
}

func mean(workers []farm.Worker, of func(farm.Worker) float64) (sum float64) {
	for _, w := range workers {
		sum += of(w)
	}
	return sum / float64(len(workers))
}

// gap is the room on each side of a bar. Between many bars it would only flicker.
func gap(groups [][]farm.Worker) float64 {
	if len(groups) > 16 {
		return 0
	}
	return 0.1
}

// markRanks labels an axis on which group i lies between i and i+1.
func markRanks(axis *plot.Axis, groups [][]farm.Worker) {
	const mostLabels = 10
	var ticks plot.ConstantTicks
	for i := 0; i < len(groups); i += (len(groups) + mostLabels - 1) / mostLabels {
		ticks = append(ticks, plot.Tick{Value: float64(i) + 0.5, Label: strconv.Itoa(groups[i][0].Rank)})
	}
	axis.Tick.Marker, axis.Min, axis.Max = ticks, 0, float64(len(groups))
}

// layer is one part of each worker's bar.
type layer struct {
	name string
	boxes
	of func(farm.Worker) float64
}

func workerBars(name, title, unit string, workers []farm.Worker, layers ...*layer) *chart {
	c, groups := newChart(name, title, "rank", unit), grouped(workers, mostBars)
	if len(groups[0]) > 1 {
		c.X.Label.Text = fmt.Sprintf("rank (a bar is the mean of %d workers)", len(groups[0]))
	}
	for i, group := range groups {
		height := 0.0
		for _, l := range layers {
			top := height + mean(group, l.of)
			l.all, height = append(l.all, box{float64(i) + gap(groups), float64(i+1) - gap(groups), height, top}), top
		}
	}
	for _, l := range layers {
		c.Add(&l.boxes)
		c.addLegend(l.name, &l.boxes)
	}
	markRanks(&c.X, groups)
	c.fromZero()
	return c
}

// runCharts show one run. Their names start with the prefix.
func runCharts(prefix string, run *record.Run) []*chart {
	items := "features"
	if run.Workload != "" {
		items = "items"
	}
	charts := []*chart{
		workerBars(prefix+"workers", "Where each worker's time went", "seconds", run.Workers,
			&layer{"computing", boxes{color: palette[0]}, func(w farm.Worker) float64 { return w.Compute }},
			&layer{"communicating", boxes{color: palette[1]}, func(w farm.Worker) float64 { return w.Comm }},
			&layer{"waiting", boxes{color: pale}, func(w farm.Worker) float64 { return w.Wait }}),
		workerBars(prefix+"features", "Each worker's "+items, items, run.Workers,
			&layer{"held at the end", boxes{color: palette[2]},
				func(w farm.Worker) float64 { return float64(w.Items) }}),
	}
	if slices.ContainsFunc(run.Workers, func(w farm.Worker) bool { return len(w.RoundCompute) > 0 }) &&
		run.RoundsSeconds() > 0 {
		charts = append(charts, timeline(prefix+"timeline", run))
	}
	if len(run.Rounds)-run.ResumedFrom > 2 {
		charts = append(charts, roundTimes(prefix+"rounds", run))
	}
	return charts
}

// costChart has a bar for each cause, and for each part of set-up. The names stand above the bars, where a browser's
// wider font does no harm.
func costChart(name string, run *record.Run, scalability float64) *chart {
	const visible = 0.005
	c := newChart(name, "Where the run's time went", "seconds", "")
	c.caption = "Imbalance here includes the wait for each round's slowest worker."
	labels, style := &plotter.Labels{Offset: vg.Point{Y: 2}}, c.Y.Tick.Label
	style.XAlign, style.YAlign = draw.XLeft, draw.YBottom
	addBar := func(bars *boxes, label string, seconds float64) {
		if row := float64(len(labels.XYs)); seconds >= visible*run.Wall {
			bars.all = append(bars.all, box{0, seconds, row + 0.1, row + 0.5})
			labels.XYs, labels.TextStyle = append(labels.XYs, plotter.XY{Y: row + 0.5}), append(labels.TextStyle, style)
			labels.Labels = append(labels.Labels, label+": "+percent(seconds/run.Wall))
		}
	}
	computing, lost, before := &boxes{color: palette[0]}, &boxes{color: palette[1]}, &boxes{color: palette[4]}
	bars := map[cause]*boxes{useful: computing, setup: before}
	for _, spent := range slices.Backward(costsOf(run, scalability)) {
		for _, part := range slices.Backward(spent.parts) {
			addBar(before, "set-up, "+string(part.cause), part.seconds)
		}
		if len(spent.parts) == 0 {
			addBar(cmp.Or(bars[spent.cause], lost), string(spent.cause), spent.seconds)
		}
	}
	c.Add(computing, lost, before, labels)
	c.HideY()
	c.Y.Min, c.Y.Max = 0, float64(max(1, len(labels.XYs)))
	return c
}

// timeline draws each round's computing at its start, as the record does not say when in the round it was.
func timeline(name string, run *record.Run) *chart {
	c, rows := newChart(name, "Timeline", "seconds", "rank"), grouped(run.Workers, mostRows)
	c.caption = "A round's computing is drawn in one piece at its start."
	if len(rows[0]) > 1 {
		c.Y.Label.Text = fmt.Sprintf("rank (a row is the mean of %d workers)", len(rows[0]))
	}
	setup, computing, rest := &boxes{color: palette[4]}, &boxes{color: palette[0]}, &boxes{color: pale}
	total := run.RoundsSeconds()
	for i, row := range rows {
		bottom, top := float64(i)+gap(rows), float64(i+1)-gap(rows)
		setup.all = append(setup.all, box{0, run.Setup, bottom, top})
		rest.all = append(rest.all, box{run.Setup, run.Setup + total, bottom, top})
		start, length, busy := run.Setup, 0.0, 0.0
		for r, round := range run.Rounds {
			if r < run.ResumedFrom {
				continue
			}
			length += round.Seconds
			busy += mean(row, func(w farm.Worker) float64 {
				if r >= len(w.RoundCompute) {
					return 0
				}
				return max(0, float64(w.RoundCompute[r]))
			})
			if length >= total/mostColumns || r == len(run.Rounds)-1 {
				computing.all = append(computing.all, box{start, start + min(busy, length), bottom, top})
				start, length, busy = start+length, 0, 0
			} else if round.Seconds > 0 {
				c.caption = "Short rounds are drawn together, with their computing in one piece at their start."
			}
		}
	}
	c.Add(setup, rest, computing)
	c.addLegend("set-up", setup)
	c.addLegend("computing", computing)
	c.addLegend("not computing", rest)
	markRanks(&c.Y, rows)
	return c
}

// byRound leaves out the rounds before the first, counted from 0.
func byRound(run *record.Run, first int, of func(record.Round) float64) (points plotter.XYs) {
	for i := first; i < len(run.Rounds); i++ {
		points = append(points, plotter.XY{X: float64(i + 1), Y: of(run.Rounds[i])})
	}
	return points
}

func roundTimes(name string, run *record.Run) *chart {
	c := newChart(name, "Time of each round", "round", "milliseconds")
	c.caption = fmt.Sprintf("Round %d took %s with its preparations, and is left out.",
		run.ResumedFrom+1, duration(run.Rounds[run.ResumedFrom].Seconds))
	milliseconds := func(r record.Round) float64 { return 1e3 * r.Seconds }
	c.addLine("round", palette[0], byRound(run, run.ResumedFrom+1, milliseconds))
	c.X.Tick.Marker = roundTicks{finest: 1}
	c.fromZero()
	return c
}

func learningCurve(run *record.Run) *chart {
	c := newChart("learning", "Learning curve", "round", "error")
	for _, line := range []*plotter.Line{
		c.addLine("training error", palette[0], byRound(run, 0, func(r record.Round) float64 { return r.TrainError })),
		c.addLine("the stump's weighted error", palette[1],
			byRound(run, 0, func(r record.Round) float64 { return r.Error })),
	} {
		if len(run.Rounds) == 1 { // one point makes no line
			line.XYs = plotter.XYs{{X: 0.9, Y: line.XYs[0].Y}, {X: 1.1, Y: line.XYs[0].Y}}
		}
	}
	c.X.Tick.Marker = roundTicks{finest: 1}
	c.fromZero()
	return c
}

// validationCurve is nil for a run without validation data.
func validationCurve(run *record.Run) *chart {
	points := byRound(run, 0, func(r record.Round) float64 { return r.ValidationLoss })
	if points = slices.DeleteFunc(points, func(p plotter.XY) bool { return p.Y == 0 }); len(points) == 0 {
		return nil
	}
	c := newChart("validation", "Loss on the validation data", "round", "log loss")
	best := slices.MinFunc(points, func(a, b plotter.XY) int { return cmp.Compare(a.Y, b.Y) })
	c.caption = fmt.Sprintf("The loss is least after round %.0f, at %s.", best.X, number(best.Y))
	if run.KeptRounds > 0 {
		c.caption += " The model ends there."
	}
	c.addLine("validation loss", palette[0], points)
	c.addLine("best round", palette[1], plotter.XYs{{X: best.X}, best})
	c.X.Tick.Marker = roundTicks{finest: 1}
	c.fromZero()
	return c
}

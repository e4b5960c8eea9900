package report

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridboost/gridboost/internal/sys/plural"
)

// scalingCharts are those that have more than one value on their x axis.
func (r *Report) scalingCharts() (charts []*chart) {
	if r.sizesDiffer() {
		idealTime := func(workers float64) float64 {
			if r.Weak {
				return r.base.Wall.Median
			}
			return r.base.Wall.Median * float64(r.base.size) / workers
		}
		linear := func(workers float64) float64 { return workers }
		charts = append(charts,
			r.overWorkers("time", "Time of the whole run", "seconds", idealTime,
				func(s *setting) spread { return s.Wall }),
			r.overWorkers("speedup", "Speed-up of the whole run", "speed-up", linear,
				func(s *setting) spread { return s.Speedup }),
			r.overWorkers("efficiency", "Efficiency of the whole run", "share of the ideal", nil,
				func(s *setting) spread { return s.Efficiency }))
		if r.base.Study != "" {
			charts[0].caption = "The ideal is that of " + r.base.Study + "."
		}
		if r.base.Rounds.Median > 0 {
			charts = append(charts, r.overWorkers("speedup-rounds", "Speed-up of the rounds, without set-up",
				"speed-up", linear, func(s *setting) spread { return s.RoundsSpeedup }))
		}
	}
	for _, a := range axes {
		if c := r.overAxis(a); c != nil {
			charts = append(charts, c)
		}
	}
	return charts
}

func (r *Report) sizesDiffer() bool { return r.base.size < r.settings[len(r.settings)-1].size }

// curves gathers samples under their names, in the order of first appearance.
type curves []*curve

// add makes the curve even without a sample, so that a name has the same colour in every chart.
func (all *curves) add(name string, samples ...sample) *curve {
	i := slices.IndexFunc(*all, func(v *curve) bool { return v.name == name })
	if i < 0 {
		i, *all = len(*all), append(*all, &curve{name: name})
	}
	(*all)[i].samples = append((*all)[i].samples, samples...)
	return (*all)[i]
}

// draw returns the values on the x axis.
func (all curves) draw(c *chart) (places []float64) {
	style, overloaded := 0, false
	for _, v := range all {
		if v.style = style; !v.isolated {
			style++
		}
		if len(v.samples) == 0 {
			continue
		}
		c.Add(v)
		c.addLegend(v.name, v)
		for _, s := range v.samples {
			places, overloaded = append(places, s.x), overloaded || s.oversubscribed
		}
	}
	if overloaded {
		c.addLegend("oversubscribed", &plotter.Scatter{GlyphStyle: oversubscribedMark})
	}
	return places
}

func (r *Report) mastersWork() bool {
	return slices.ContainsFunc(r.settings, func(s *setting) bool { return s.Ranks > 1 && s.MasterWorks })
}

func (r *Report) sizeAxis() string {
	unit := "workers"
	if threadsDiffer(r.settings) {
		unit = "cores: workers times threads"
	}
	switch {
	case !r.mastersWork():
		return unit + " (master not counted)"
	case slices.ContainsFunc(r.settings, func(s *setting) bool { return s.Workers < s.Ranks }):
		return unit + " (master counted where it works)"
	}
	return unit + " (master counted)"
}

// curvesOf gives a measure against the settings' size, without the settings for which it is nil.
func (r *Report) curvesOf(measure func(*setting) *spread) (all curves) {
	for _, s := range r.settings {
		var points []sample
		if value := measure(s); value != nil {
			points = []sample{{float64(s.size), *value, s.Oversubscribed}}
		}
		// One rank and two both have one worker. If both were run, the former stands apart.
		twoRanks := func(o *setting) bool {
			return o.Ranks == 2 && o.Workers == 1 && o.Platform == "" && o.Study == s.Study
		}
		if s.Ranks > 1 || r.mastersWork() || !slices.ContainsFunc(r.settings, twoRanks) {
			all.add(s.Name, points...)
		} else if s.Study != "" && s == s.base {
			all.add(s.Study+": a single rank", points...)
		} else if s == s.base || s.Threads != s.base.Threads {
			all.add("a single rank", points...).isolated = true
		}
	}
	return all
}

// overWorkers draws a measure beside its ideal. Without an ideal, the measure is a share of 1.
func (r *Report) overWorkers(name, title, unit string,
	ideal func(workers float64) float64, measure func(*setting) spread) *chart {
	c := newChart(name, title, r.sizeAxis(), unit)
	places := r.curvesOf(func(s *setting) *spread { return new(measure(s)) }).draw(c)
	var points plotter.XYs
	const steps = 64
	least, most := slices.Min(places), slices.Max(places)
	for i := range steps + 1 {
		point := plotter.XY{X: least + (most-least)*float64(i)/steps, Y: 1}
		if ideal != nil {
			point.Y = ideal(point.X)
		}
		points = append(points, point)
	}
	c.addLine("ideal", color.Gray{0x80}, points).Dashes = []vg.Length{4, 3}
	if markValues(&c.X, places); ideal != nil && wide(least, most) && wide(c.Y.Min, c.Y.Max) {
		c.Y.Scale, c.Y.Tick.Marker, c.Y.Min, c.Y.Max = plot.LogScale{}, decadeTicks{}, c.Y.Min/1.2, c.Y.Max*1.2
	} else {
		c.fromZero()
	}
	return c
}

// axis is a setting other than the size that a study may vary.
type axis struct {
	name, title, unit string
	// take returns a setting's value, or 0 if it has none, and its method without that value.
	take func(s setting) (int, method)
}

var axes = []axis{
	{"chunk", "Time against chunk size", "items in a chunk", func(s setting) (chunk int, m method) {
		chunk, s.Chunk = s.Chunk, 0
		return chunk, s.method
	}},
	{"threads", "Time against threads", "threads a rank", func(s setting) (threads int, m method) {
		threads, s.Threads = s.Threads, 0
		return threads, s.method
	}},
	{"ranks-per-host", "Time against ranks a host", "ranks a host", func(s setting) (int, method) {
		s.Placement = ""
		return s.RanksPerHost, s.method
	}},
}

// overAxis is nil unless some method was run on the same ranks with several values.
func (r *Report) overAxis(a axis) *chart {
	chosen := slices.DeleteFunc(slices.Clone(r.settings), func(s *setting) bool {
		value, _ := a.take(*s)
		return value <= 0 || a.name == "chunk" && s.Ranks == 1 && r.settings[len(r.settings)-1].Ranks > 1
	})
	methods := each(chosen, func(s *setting) method {
		_, m := a.take(*s)
		m.MasterWorks = m.MasterWorks && s.Ranks > 1
		return m
	})
	var all curves
	for i, s := range chosen {
		value, _ := a.take(*s)
		v := all.add(methods[i].name(methods)+", "+plural.Count(s.Ranks, "rank"),
			sample{float64(value), s.Wall, s.Oversubscribed})
		slices.SortStableFunc(v.samples, func(a, b sample) int { return cmp.Compare(a.x, b.x) })
	}
	if !slices.ContainsFunc(all, func(v *curve) bool { return v.samples[0].x < v.samples[len(v.samples)-1].x }) {
		return nil
	}
	c := newChart(a.name, a.title, a.unit, "seconds")
	markValues(&c.X, all.draw(c))
	c.fromZero()
	return c
}

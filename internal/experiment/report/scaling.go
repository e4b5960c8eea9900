package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridboost/gridboost/internal/sys/plural"
)

// scalingCharts are those that have more than one value on their x axis.
func (r *Report) scalingCharts() (charts []*chart) {
	if len(r.settings) > 1 && r.base.Workers < r.settings[len(r.settings)-1].Workers {
		idealTime := func(workers float64) float64 {
			if r.Weak {
				return r.base.Wall.Median
			}
			return r.base.Wall.Median * float64(r.base.Workers) / workers
		}
		linear := func(workers float64) float64 { return workers }
		charts = append(charts,
			r.overWorkers("time", "Time of the whole run", "seconds", idealTime,
				func(s *setting) spread { return s.Wall }),
			r.overWorkers("speedup", "Speed-up of the whole run", "speed-up", linear,
				func(s *setting) spread { return s.Speedup }),
			r.overWorkers("efficiency", "Efficiency of the whole run", "speed-up over workers", nil,
				func(s *setting) spread { return s.Efficiency }))
		if r.base.Rounds.Median > 0 {
			charts = append(charts, r.overWorkers("speedup-rounds", "Speed-up of the rounds, without set-up",
				"speed-up", linear, func(s *setting) spread { return s.RoundsSpeedup }))
		}
	}
	if c := r.overChunks(); c != nil {
		charts = append(charts, c)
	}
	return charts
}

// curves gathers samples under their names, in the order of first appearance.
type curves []*curve

func (all *curves) add(name string, s sample) *curve {
	i := slices.IndexFunc(*all, func(v *curve) bool { return v.name == name })
	if i < 0 {
		i, *all = len(*all), append(*all, &curve{name: name})
	}
	(*all)[i].samples = append((*all)[i].samples, s)
	return (*all)[i]
}

// draw returns the values on the x axis.
func (all curves) draw(c *chart) (places []float64) {
	style, overloaded := 0, false
	for _, v := range all {
		if v.style = style; !v.isolated {
			style++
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

// overWorkers draws a measure beside its ideal. Without an ideal, the measure is a share of 1.
func (r *Report) overWorkers(name, title, unit string,
	ideal func(workers float64) float64, measure func(*setting) spread) *chart {
	mastersWork := slices.ContainsFunc(r.settings, func(s *setting) bool { return s.Ranks > 1 && s.MasterWorks })
	mastersOnlySchedule := slices.ContainsFunc(r.settings, func(s *setting) bool { return s.Workers < s.Ranks })
	axis := "workers (master not counted)"
	if mastersWork && mastersOnlySchedule {
		axis = "workers (master counted where it works)"
	} else if mastersWork {
		axis = "workers (master counted)"
	}
	c := newChart(name, title, axis, unit)
	// One rank and two both have one worker. If both were run, the former stands apart.
	twoRanks := slices.ContainsFunc(r.settings, func(s *setting) bool {
		return s.Ranks == 2 && s.Workers == 1 && s.Platform == ""
	})
	var all curves
	for _, s := range r.settings {
		point := sample{float64(s.Workers), measure(s), s.Oversubscribed}
		if s.Ranks > 1 || mastersWork || !twoRanks {
			all.add(s.Name, point)
		} else if s == s.base {
			all.add("a single rank", point).isolated = true
		}
	}
	places := all.draw(c)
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

// overChunks is nil unless some method was run with several chunk sizes.
func (r *Report) overChunks() *chart {
	chosen := slices.DeleteFunc(slices.Clone(r.settings), func(s *setting) bool {
		return s.Chunk == 0 || s.Ranks == 1 && r.settings[len(r.settings)-1].Ranks > 1
	})
	methods := each(chosen, func(s *setting) method {
		m := s.method
		m.Chunk = 0
		return m
	})
	var all curves
	for i, s := range chosen {
		all.add(methods[i].name(methods)+", "+plural.Count(s.Workers, "worker"),
			sample{float64(s.Chunk), s.Wall, s.Oversubscribed})
	}
	if !slices.ContainsFunc(all, func(v *curve) bool { return len(v.samples) > 1 }) {
		return nil
	}
	c := newChart("chunk", "Time against chunk size", "features in a chunk", "seconds")
	markValues(&c.X, all.draw(c))
	c.fromZero()
	return c
}

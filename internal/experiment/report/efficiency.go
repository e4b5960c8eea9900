package report

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"

	"github.com/gridboost/gridboost/internal/experiment/record"
)

// efficiencies are the POP centre's, for the repeats of a setting.
type efficiencies struct {
	Parallel, LoadBalance, Communication, Scalability, Global spread
	// KarpFlatt is nil where it is not defined: in weak scaling, and at the size of the base.
	KarpFlatt *spread
}

// threadSeconds is the useful time of all workers, each counted once for each of its threads.
func threadSeconds(run *record.Run) (sum float64) {
	for _, w := range run.Workers {
		sum += w.Compute * float64(max(1, w.Threads))
	}
	return sum
}

// scalabilityOf is the computation scalability of one of the setting's runs.
func (s *setting) scalabilityOf(run *record.Run) float64 {
	base, own := s.base.measure(threadSeconds).Median, threadSeconds(run)
	if base == 0 || own == 0 {
		return 1
	}
	return s.growth * base / own
}

// measureEfficiencies needs the setting's base and speed-up.
func (s *setting) measureEfficiencies(weak bool) {
	s.Parallel = s.measure(func(r *record.Run) float64 { return r.POP.Parallel })
	s.LoadBalance = s.measure(func(r *record.Run) float64 { return r.POP.LoadBalance })
	s.Communication = s.measure(func(r *record.Run) float64 { return r.POP.Communication })
	s.Scalability = s.measure(s.scalabilityOf)
	s.Global = s.measure(func(r *record.Run) float64 { return r.POP.Parallel * s.scalabilityOf(r) })
	if p := float64(s.size); !weak && s.size > s.base.size {
		fraction := func(speedup float64) float64 { return (1/speedup - 1/p) / (1 - 1/p) }
		s.KarpFlatt = &spread{fraction(s.Speedup.Median), fraction(s.Speedup.Most), fraction(s.Speedup.Least)}
	}
}

func (r *Report) efficiencySection() section {
	s := section{
		Heading: "Why it scales so",
		Text: "Global efficiency is parallel efficiency times computation scalability, and parallel efficiency is " +
			"load balance times communication efficiency. These cover the rounds. The Karp–Flatt serial fraction " +
			"covers the whole run: a constant one means serial work, and a rising one means growing overhead.",
		Table: header("Setting,Workers,Global efficiency,Computation scalability,Parallel efficiency,Load balance," +
			"Communication efficiency,Karp–Flatt fraction,Set-up share"),
	}
	setupShare := func(s *setting) spread { return s.measure(func(r *record.Run) float64 { return r.Setup / r.Wall }) }
	for _, v := range r.settings {
		karpFlatt := ""
		if v.KarpFlatt != nil {
			karpFlatt = number(v.KarpFlatt.Median)
		}
		shares := []spread{v.Global, v.Scalability, v.Parallel, v.LoadBalance, v.Communication}
		s.Table = append(s.Table, slices.Concat([]string{v.label()}, integers(v.Workers),
			each(shares, func(share spread) string { return percent(share.Median) }),
			[]string{karpFlatt, percent(setupShare(v).Median)}))
	}
	if !r.sizesDiffer() {
		return s
	}
	share := func(name, title string, measure func(*setting) spread) *chart {
		return r.overWorkers(name, title, "share of the ideal", nil, measure)
	}
	s.charts = []*chart{
		share("global-efficiency", "Global efficiency", func(s *setting) spread { return s.Global }),
		share("computation-scalability", "Computation scalability", func(s *setting) spread { return s.Scalability }),
		share("load-balance", "Load balance", func(s *setting) spread { return s.LoadBalance }),
		share("communication-efficiency", "Communication efficiency",
			func(s *setting) spread { return s.Communication }),
	}
	if c := r.karpFlattChart(); c != nil {
		s.charts = append(s.charts, c)
	}
	return s
}

func (r *Report) karpFlattChart() *chart {
	defined := slices.DeleteFunc(slices.Clone(r.settings), func(s *setting) bool { return s.KarpFlatt == nil })
	if len(defined) == 0 {
		return nil
	}
	c := newChart("karp-flatt", "Karp-Flatt fraction of the whole run", r.sizeAxis(), "serial fraction")
	// The curves keep the order, and so the colours, that they have in the other charts.
	all := r.curvesOf(func(s *setting) *spread { return s.KarpFlatt })
	markValues(&c.X, all.draw(c))
	least := c.Y.Min
	c.fromZero()
	c.Y.Min = min(0, 1.05*least) // A speed-up above the ideal makes the fraction negative.
	return c
}

func popTable(run *record.Run) table {
	return append(header("Parallel efficiency,Load balance,Communication efficiency"),
		each([]float64{run.POP.Parallel, run.POP.LoadBalance, run.POP.Communication}, percent))
}

// costChart has a bar for each cause, and for each part of set-up.
func costChart(name string, run *record.Run, scalability float64) *chart {
	const visible = 0.0005
	c := newChart(name, "Where the run's time went", "seconds", "")
	c.caption = "Imbalance here includes the wait for each round's slowest worker."
	var ticks plot.ConstantTicks
	addBar := func(bars *boxes, label string, seconds float64) {
		if row := float64(len(ticks)); seconds >= visible*run.Wall {
			bars.all = append(bars.all, box{0, seconds, row + 0.15, row + 0.85})
			ticks = append(ticks, plot.Tick{Value: row + 0.5, Label: label + " (" + percent(seconds/run.Wall) + ")"})
		}
	}
	computing, lost, before := &boxes{color: palette[0]}, &boxes{color: palette[1]}, &boxes{color: palette[4]}
	bars := map[cause]*boxes{useful: computing, setup: before}
	for _, spent := range slices.Backward(costsOf(run, scalability)) {
		for _, part := range slices.Backward(spent.parts) {
			addBar(before, "set-up: "+string(part.cause), part.seconds)
		}
		if len(spent.parts) == 0 {
			addBar(cmp.Or(bars[spent.cause], lost), string(spent.cause), spent.seconds)
		}
	}
	c.Add(computing, lost, before)
	c.Y.Tick.Marker, c.Y.Min, c.Y.Max = ticks, 0, float64(max(1, len(ticks)))
	c.X.Max *= 1.05
	return c
}

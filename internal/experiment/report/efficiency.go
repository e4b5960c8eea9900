package report

import (
	"slices"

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
		Heading: "What limits the scaling",
		Text: "Global efficiency is parallel efficiency times computation scalability, and parallel efficiency is " +
			"load balance times communication efficiency. These cover the rounds. The Karp–Flatt serial fraction " +
			"covers the whole run: a constant one means serial work, and a rising one means growing overhead.",
		Table: header("Setting,Ranks,Global efficiency,Computation scalability,Parallel efficiency,Load balance," +
			"Communication efficiency,Karp–Flatt fraction,Set-up share"),
	}
	setupShare := func(s *setting) spread { return s.measure(func(r *record.Run) float64 { return r.Setup / r.Wall }) }
	for _, v := range r.settings {
		karpFlatt := ""
		if v.KarpFlatt != nil {
			karpFlatt = number(v.KarpFlatt.Median)
		}
		shares := []spread{v.Global, v.Scalability, v.Parallel, v.LoadBalance, v.Communication}
		s.Table = append(s.Table, slices.Concat([]string{v.label()}, integers(v.Ranks),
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
	if !slices.ContainsFunc(r.settings, func(s *setting) bool { return s.KarpFlatt != nil }) {
		return nil
	}
	c := newChart("karp-flatt", "Karp-Flatt fraction of the whole run", r.sizeAxis(), "serial fraction")
	all := r.curvesOf(func(s *setting) *spread { return s.KarpFlatt })
	markValues(&c.X, all.draw(c))
	c.Y.Min, c.Y.Max = min(0, 1.05*c.Y.Min), max(0, 1.05*c.Y.Max) // A speed-up above the ideal makes it negative.
	return c
}

func popTable(run *record.Run) table {
	return append(header("Parallel efficiency,Load balance,Communication efficiency"),
		each([]float64{run.POP.Parallel, run.POP.LoadBalance, run.POP.Communication}, percent))
}

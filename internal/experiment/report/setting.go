package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// spread sums up the repeats of a measurement.
type spread struct{ Median, Least, Most float64 }

func spreadOf(values []float64) spread {
	if len(values) == 0 {
		return spread{}
	}
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	return spread{(sorted[(n-1)/2] + sorted[n/2]) / 2, sorted[0], sorted[n-1]}
}

// speedupOver divides a time by these times.
func (s spread) speedupOver(seconds float64) spread {
	const instant = 1e-9
	return spread{seconds / max(s.Median, instant), seconds / max(s.Most, instant), seconds / max(s.Least, instant)}
}

// setting is the repeats of one method on one number of ranks.
type setting struct {
	method
	Name           string
	Ranks, Workers int
	RanksPerHost   int
	Runs           []record.File // is sorted with the fastest first
	Oversubscribed bool
	// base is the setting that this one's speed-ups refer to.
	base *setting
	// size counts the workers, or their threads if the report's settings differ in those.
	size int
	// growth is how many times the base's work the setting has, which is 1 in strong scaling.
	growth float64

	Wall, Rounds, Imbalance            spread
	Speedup, RoundsSpeedup, Efficiency spread
	efficiencies
}

func (s *setting) measure(of func(*record.Run) float64) spread {
	return spreadOf(each(s.Runs, func(run record.File) float64 { return of(run.Run) }))
}

// typical is the run with the median time.
func (s *setting) typical() record.File { return s.Runs[(len(s.Runs)-1)/2] }

// settingsOf groups the whole runs, smallest first, and returns the fastest of the smallest.
func settingsOf(runs []record.File, weak bool) (settings []*setting, base *setting) {
	type key struct {
		method
		ranks, workers, ranksPerHost int
		platform                     string
	}
	byKey := map[key]*setting{}
	for _, run := range runs {
		if !whole(run.Run) {
			continue
		}
		k := key{methodOf(run), run.Ranks, workersOf(run.Run), run.RanksPerHost, fmt.Sprint(run.Platform)}
		if byKey[k] == nil {
			byKey[k] = &setting{method: k.method, Ranks: k.ranks, Workers: k.workers, RanksPerHost: k.ranksPerHost}
			settings = append(settings, byKey[k])
		}
		byKey[k].Runs = append(byKey[k].Runs, run)
	}
	if len(settings) == 0 {
		return nil, nil
	}
	countThreads := threadsDiffer(settings)
	for _, s := range settings {
		if s.size = s.Workers; countThreads {
			s.size *= max(1, s.Threads)
		}
		slices.SortStableFunc(s.Runs, func(a, b record.File) int { return cmp.Compare(a.Wall, b.Wall) })
		s.Wall = s.measure(func(r *record.Run) float64 { return r.Wall })
		s.Rounds = s.measure((*record.Run).RoundsSeconds)
		s.Imbalance = s.measure(func(r *record.Run) float64 { return r.Imbalance })
		s.Oversubscribed = slices.ContainsFunc(s.Runs, func(run record.File) bool { return run.Oversubscribed() })
	}
	notePlacement(settings)
	nameSettings(settings)
	slices.SortFunc(settings, func(a, b *setting) int {
		return cmp.Or(a.size-b.size, a.Ranks-b.Ranks, cmp.Compare(a.Study, b.Study),
			cmp.Compare(a.Policy, b.Policy), a.Chunk-b.Chunk, cmp.Compare(a.Name, b.Name))
	})
	for _, s := range settings {
		base := smallest(slices.DeleteFunc(slices.Clone(settings), func(o *setting) bool { return !s.mayReferTo(o) }))
		s.base, s.growth = base, 1
		if weak {
			s.growth = float64(s.Workers) / float64(base.Workers)
		}
		worth := s.growth * float64(base.size) // the speed-up of a run that takes as long as the base
		s.Speedup = s.Wall.speedupOver(worth * base.Wall.Median)
		s.RoundsSpeedup = s.Rounds.speedupOver(worth * base.Rounds.Median)
		s.Efficiency = s.Wall.speedupOver(worth * base.Wall.Median / float64(s.size))
		s.measureEfficiencies(weak)
	}
	return settings, smallest(settings)
}

// smallest is the fastest setting among those of the least size and with the fewest ranks.
func smallest(settings []*setting) *setting {
	return slices.MinFunc(settings, func(a, b *setting) int {
		return cmp.Or(a.size-b.size, a.Ranks-b.Ranks, byTime(a, b))
	})
}

// widest lists the settings of the largest size, fastest first. The settings are sorted by size.
func widest(settings []*setting) []*setting {
	first := slices.IndexFunc(settings, func(s *setting) bool { return s.size == settings[len(settings)-1].size })
	return slices.SortedStableFunc(slices.Values(settings[first:]), byTime)
}

func byTime(a, b *setting) int { return cmp.Compare(a.Wall.Median, b.Wall.Median) }

func threadsDiffer(settings []*setting) bool {
	return slices.ContainsFunc(settings, func(s *setting) bool { return s.Threads != settings[0].Threads })
}

// notePlacement makes the ranks a host a part of the method if they were varied, and did not just follow the ranks.
func notePlacement(settings []*setting) {
	varied := func(s *setting) bool {
		return slices.ContainsFunc(settings, func(o *setting) bool {
			return o.method == s.method && o.Ranks == s.Ranks && o.RanksPerHost != s.RanksPerHost
		})
	}
	if !slices.ContainsFunc(settings, varied) {
		return
	}
	for _, s := range settings {
		if s.RanksPerHost == s.Ranks {
			s.Placement = "one host"
		} else if s.RanksPerHost > 0 {
			s.Placement = plural.Count(s.RanksPerHost, "rank") + " a host"
		}
	}
}

// mayReferTo keeps studies, real runs and platforms apart. Only one real process with one thread is a base for all
// of its study, as it uses no network, and its processor time is what virtual ranks are charged.
func (s *setting) mayReferTo(base *setting) bool {
	return base.Study == s.Study &&
		(base.Platform == s.Platform || base.Platform == "" && base.Ranks == 1 && base.Threads == 1)
}

// nameSettings leaves out that a lone rank works, as it has no choice.
func nameSettings(settings []*setting) {
	mastersWork := slices.ContainsFunc(settings, func(s *setting) bool { return s.Ranks > 1 && s.MasterWorks })
	methods := each(settings, func(s *setting) method {
		m := s.method
		m.MasterWorks = m.MasterWorks && mastersWork
		return m
	})
	for i, s := range settings {
		s.Name = methods[i].name(methods)
	}
}

func each[T, U any](values []T, of func(T) U) []U {
	results := make([]U, len(values))
	for i, value := range values {
		results[i] = of(value)
	}
	return results
}

// groupBy keeps the order of the values, within each group and among the groups' first.
func groupBy[T any, K comparable](values []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, value := range values {
		i, seen := index[key(value)]
		if !seen {
			i, index[key(value)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], value)
	}
	return groups
}

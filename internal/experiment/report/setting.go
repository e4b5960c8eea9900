package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// method is how a run was spread, apart from its number of ranks.
type method struct {
	Policy, Topology, Kernel, ISA, Slow string
	Chunk, Threads                      int
	MasterWorks                         bool
	// Platform is empty for a real run, and only for that.
	Platform string
}

func methodOf(run *record.Run) method {
	var slow []string
	for _, s := range run.Slow {
		slow = append(slow, fmt.Sprintf("%d:%g@%d", s.Rank, s.Factor, s.From))
	}
	return method{
		run.Policy, run.Topology, run.Kernel, run.ISA, strings.Join(slow, " "), run.Chunk, run.Threads, run.MasterWorks,
		platformOf(run),
	}
}

func platformOf(run *record.Run) string {
	if !run.Simulated {
		return ""
	}
	return cmp.Or(run.PlatformName, "an unnamed platform")
}

// simulatedMark follows the title of anything that shows these runs.
func simulatedMark(runs ...record.File) string {
	switch {
	case !slices.ContainsFunc(runs, func(run record.File) bool { return run.Simulated }):
		return ""
	case slices.ContainsFunc(runs, func(run record.File) bool { return !run.Simulated }):
		return " (real and simulated)"
	}
	return " (simulated)"
}

func (m method) words() []string {
	chunk, master, slow := fmt.Sprint("chunk ", m.Chunk), "", ""
	if m.Chunk == 0 {
		chunk = "default chunk"
	}
	if m.MasterWorks {
		master = "master works"
	}
	if m.Slow != "" {
		slow = "slow " + m.Slow
	}
	return []string{
		m.Policy, chunk, m.Topology, "kernel " + m.Kernel, m.ISA, plural.Count(m.Threads, "thread"), slow, master,
	}
}

// name gives the policy, and whatever else tells m from the others.
func (m method) name(others []method) string {
	var name []string
	if m.Platform != "" {
		name = append(name, "simulated on "+m.Platform)
	}
	for i, word := range m.words() {
		if word != "" && (i == 0 || slices.ContainsFunc(others, func(o method) bool { return o.words()[i] != word })) {
			name = append(name, word)
		}
	}
	return strings.Join(name, ", ")
}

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
	Runs           []record.File // is sorted with the fastest first
	Oversubscribed bool
	// base is the setting that this one's speed-ups refer to.
	base *setting

	Wall, Rounds, Imbalance            spread
	Speedup, RoundsSpeedup, Efficiency spread
}

func (s *setting) measure(of func(*record.Run) float64) spread {
	return spreadOf(each(s.Runs, func(run record.File) float64 { return of(run.Run) }))
}

// typical is the run with the median time.
func (s *setting) typical() record.File { return s.Runs[(len(s.Runs)-1)/2] }

// settingsOf groups the whole runs, fewest workers first, and returns the fastest of the smallest.
func settingsOf(runs []record.File, weak bool) (settings []*setting, base *setting) {
	type key struct {
		method
		ranks, workers int
		platform       string
	}
	byKey := map[key]*setting{}
	for _, run := range runs {
		if !whole(run.Run) {
			continue
		}
		k := key{methodOf(run.Run), run.Ranks, workersOf(run.Run), fmt.Sprint(run.Platform)}
		if byKey[k] == nil {
			byKey[k] = &setting{method: k.method, Ranks: k.ranks, Workers: k.workers}
			settings = append(settings, byKey[k])
		}
		byKey[k].Runs = append(byKey[k].Runs, run)
	}
	if len(settings) == 0 {
		return nil, nil
	}
	for _, s := range settings {
		slices.SortStableFunc(s.Runs, func(a, b record.File) int { return cmp.Compare(a.Wall, b.Wall) })
		s.Wall, s.Rounds = s.measure(func(r *record.Run) float64 { return r.Wall }), s.measure(roundsSeconds)
		s.Imbalance = s.measure(func(r *record.Run) float64 { return r.Imbalance })
		s.Oversubscribed = slices.ContainsFunc(s.Runs, func(run record.File) bool { return oversubscribed(run.Run) })
	}
	nameSettings(settings)
	slices.SortFunc(settings, func(a, b *setting) int {
		return cmp.Or(a.Workers-b.Workers, a.Ranks-b.Ranks,
			cmp.Compare(a.Policy, b.Policy), a.Chunk-b.Chunk, cmp.Compare(a.Name, b.Name))
	})
	for _, s := range settings {
		base := smallest(slices.DeleteFunc(slices.Clone(settings), func(o *setting) bool { return !s.mayReferTo(o) }))
		s.base = base
		worth := float64(base.Workers) // the speed-up of a run that takes as long as the base
		if weak {
			worth = float64(s.Workers)
		}
		s.Speedup = s.Wall.speedupOver(worth * base.Wall.Median)
		s.RoundsSpeedup = s.Rounds.speedupOver(worth * base.Rounds.Median)
		s.Efficiency = s.Wall.speedupOver(worth * base.Wall.Median / float64(s.Workers))
	}
	return settings, smallest(settings)
}

// smallest is the fastest setting among those with the fewest workers and ranks.
func smallest(settings []*setting) *setting {
	return slices.MinFunc(settings, func(a, b *setting) int {
		return cmp.Or(a.Workers-b.Workers, a.Ranks-b.Ranks, cmp.Compare(a.Wall.Median, b.Wall.Median))
	})
}

// mayReferTo keeps real runs and each platform apart. Only one real process with one thread is a base for all,
// as it uses no network, and its processor time is what virtual ranks are charged.
func (s *setting) mayReferTo(base *setting) bool {
	return base.Platform == s.Platform || base.Platform == "" && base.Ranks == 1 && base.Threads == 1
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

func roundsSeconds(run *record.Run) (sum float64) {
	for _, round := range run.Rounds {
		sum += round.Seconds
	}
	return sum
}

// oversubscribed reports whether some host had more searching threads than processors.
func oversubscribed(run *record.Run) bool {
	threads := map[string]int{}
	for _, w := range run.Workers {
		if threads[w.Host] += w.Threads; w.Processors > 0 && threads[w.Host] > w.Processors {
			return true
		}
	}
	return false
}

func each[T, U any](values []T, of func(T) U) []U {
	results := make([]U, len(values))
	for i, value := range values {
		results[i] = of(value)
	}
	return results
}

package etc

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
	"pgregory.net/rapid"
)

// pudExample is the worked example of Suresh, Balasubramanie and Keerthika (2011).
var pudExample = Problem{
	Times:     [][]float64{{8, 10, 6}, {15, 18, 12}, {3, 7, 5}, {10, 7, 9}, {17, 10, 11}},
	Deadlines: []float64{9, 10, 5, 15, 12},
}

// ample is a budget that searches on tiny problems never reach.
var ample = Options{Budget: time.Hour}

func mapped(t rapid.TB, heuristic string, p Problem, o Options) Schedule {
	t.Helper()
	s, err := Map(heuristic, p, o)
	if err != nil {
		t.Fatalf("%s: %v", heuristic, err)
	}
	return s
}

func TestWorkedExample(t *testing.T) {
	makespans := map[string]float64{
		"pud": 17, "olb": 25, "met": 18, "mct": 17, "minmin": 18, "maxmin": 18, "duplex": 18,
		"sufferage": 17, "best": 17, "deadline": 18,
	}
	for name, want := range makespans {
		if got := mapped(t, name, pudExample, ample).Makespan; got != want {
			t.Errorf("%s: makespan %v, want %v", name, got, want)
		}
	}
	if s := mapped(t, "pud", pudExample, ample); !slices.Equal(s.Assignment, []int{0, 2, 2, 1, 1}) {
		t.Errorf("pud gave %+v", s)
	}
	if met := mapped(t, "deadline", pudExample, ample).DeadlinesMet; met != 4 {
		t.Errorf("deadline met %d deadlines, want 4", met)
	}
	if bound, _ := LowerBound(pudExample, ample); math.Abs(bound-13.4828) > 1e-4 {
		t.Errorf("the bound is %v, want 13.4828", bound)
	}
}

// problems draws small ones with ties, zeros, barred machines, backlogs and tasks without deadlines.
func problems(mostTasks int) *rapid.Generator[Problem] {
	return rapid.Custom(func(t *rapid.T) (p Problem) {
		tasks, machines := rapid.IntRange(1, mostTasks).Draw(t, "tasks"), rapid.IntRange(1, 3).Draw(t, "machines")
		unit := rapid.SampledFrom([]float64{1, 0.375, 1 << 40}).Draw(t, "unit")
		draw := func(n, most, barredFrom int) (times []float64) {
			for _, units := range rapid.SliceOfN(rapid.IntRange(0, most), n, n).Draw(t, "times") {
				if times = append(times, unit*float64(units)); units >= barredFrom {
					times[len(times)-1] = never
				}
			}
			return times
		}
		for range tasks {
			row := draw(machines, 20, 19)
			if slices.Min(row) == never {
				row[0] = unit
			}
			p.Times = append(p.Times, row)
		}
		if rapid.Bool().Draw(t, "due") {
			p.Deadlines = draw(tasks, 40, 36)
		}
		if rapid.Bool().Draw(t, "busy") {
			p.Ready = draw(machines, 10, 11)
		}
		return p
	})
}

func TestSchedulesAreSound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := problems(12).Draw(t, "problem")
		bound, _ := LowerBound(p, ample)
		for _, name := range Heuristics() {
			// The budget is so short that searches end at any point of their work.
			s := mapped(t, name, p, Options{Budget: time.Duration(rapid.IntRange(1, 500_000).Draw(t, "budget"))})
			ends, met := p.emptyLoads(), 0
			for _, task := range s.Order {
				m := s.Assignment[task]
				if s.Start[task] != ends[m] || s.End[task] != ends[m]+p.Times[task][m] ||
					s.Late[task] != (s.End[task] > p.deadline(task)) {
					t.Fatalf("%s: task %d is misplaced in %+v", name, task, s)
				}
				if ends[m] = s.End[task]; !s.Late[task] && p.deadline(task) != never {
					met++
				}
			}
			complete := slices.Equal(slices.Sorted(slices.Values(s.Order)), indices(p.tasks()))
			if !complete || s.Makespan != slices.Max(ends) || s.Makespan == never ||
				s.DeadlinesMet != met || s.Makespan < bound*(1-1e-12) {
				t.Fatalf("%s gave %+v under a bound of %v", name, s, bound)
			}
		}
	})
}

// everyAssignment calls visit with each assignment that uses no barred machine.
func everyAssignment(p Problem, start []int, visit func([]int)) {
	if len(start) == p.tasks() {
		visit(start)
		return
	}
	for m, t := range p.Times[len(start)] {
		if t != never {
			everyAssignment(p, append(start, m), visit)
		}
	}
}

func TestBestFindsTheOptimumOfSmallProblems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, optimum := problems(8).Draw(t, "problem"), never
		everyAssignment(p, nil, func(a []int) { optimum = min(optimum, p.makespan(a)) })
		if s := mapped(t, "best", p, ample); s.Makespan != optimum || s.OutOfTime {
			t.Fatalf("got %+v, want a makespan of %v", s, optimum)
		}
	})
}

func TestBestWithoutTimeIsNoWorseThanMinMin(t *testing.T) {
	p := generated(t, "u_c_hihi", 2000, 16, 1)
	got, floor := mapped(t, "best", p, Options{Budget: 1}).Makespan, mapped(t, "minmin", p, ample).Makespan
	if got > floor {
		t.Errorf("best gave %v, and minmin %v", got, floor)
	}
}

func TestDeadlineMeetsAsManyAsItsRivals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := problems(30).Draw(t, "problem")
		got := mapped(t, "deadline", p, Options{Budget: time.Duration(rapid.IntRange(1, 3_000_000).Draw(t, "budget"))})
		for _, rival := range []string{"pud", "ada", "minmin"} {
			if met := mapped(t, rival, p, ample).DeadlinesMet; got.DeadlinesMet < met {
				t.Fatalf("deadline met %d, and %s %d", got.DeadlinesMet, rival, met)
			}
		}
	})
}

func TestTheOrderOnAMachineMeetsMostDeadlines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := problems(8).Draw(t, "problem")
		s, most := mapped(t, "mct", p, ample), 0
		for subset := range 1 << p.tasks() {
			ends, met := p.emptyLoads(), 0
			for _, task := range p.byDeadline() {
				if m := s.Assignment[task]; subset>>task&1 == 1 && p.deadline(task) != never {
					if ends[m] += p.Times[task][m]; ends[m] <= p.Deadlines[task] {
						met++
					}
				}
			}
			most = max(most, met)
		}
		if s.DeadlinesMet != most {
			t.Fatalf("met %d deadlines of a possible %d", s.DeadlinesMet, most)
		}
	})
}

// plainOneByOne recomputes every candidate for each task that it places.
func plainOneByOne(p Problem, before precedence) []int {
	assignment, loads := slices.Repeat([]int{nowhere}, p.tasks()), p.emptyLoads()
	for range p.Times {
		var first *candidate
		for task, machine := range assignment {
			if c := p.candidate(task, loads); machine == nowhere && (first == nil || before(&c, first)) {
				first = &c
			}
		}
		assignment[first.task], loads[first.machine] = first.machine, first.end
	}
	return assignment
}

func TestBatchHeuristicsEqualTheirPlainForms(t *testing.T) {
	endsSooner := func(a, b *candidate) bool { return a.end < b.end }
	rapid.Check(t, func(t *rapid.T) {
		p := problems(25).Draw(t, "problem")
		rules := map[string]precedence{"minmin": endsSooner, "maxmin": endsLater, "sufferage": suffersMore}
		for name, before := range rules {
			if got, want := mapped(t, name, p, ample).Assignment, plainOneByOne(p, before); !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
	})
}

// relaxedMakespan solves the linear program whose columns are the tasks' shares, the machines' idle times and
// the makespan.
func relaxedMakespan(t *testing.T, p Problem) float64 {
	n, k := p.tasks(), p.machines()
	a, b, cost := mat.NewDense(n+k, n*k+k+1, nil), make([]float64, n+k), make([]float64, n*k+k+1)
	cost[n*k+k] = 1
	for task, times := range p.Times {
		b[task] = 1
		for m, time := range times {
			a.Set(task, task*k+m, 1)
			a.Set(n+m, task*k+m, time)
			a.Set(n+m, n*k+m, 1)
			a.Set(n+m, n*k+k, -1)
		}
	}
	optimum, _, err := lp.Simplex(cost, a, b, 1e-10, nil)
	if err != nil {
		t.Fatal(err)
	}
	return optimum
}

func generated(t *testing.T, class string, tasks, machines int, seed uint64) Problem {
	times, err := Generate(class, tasks, machines, seed)
	if err != nil {
		t.Fatal(err)
	}
	return Problem{Times: times}
}

func TestLowerBoundIsTheRelaxedOptimum(t *testing.T) {
	for seed := range uint64(12) {
		p := generated(t, []string{"u_c_lolo", "u_s_lolo", "u_i_lolo"}[seed%3], 14, 2+int(seed%4), seed)
		want := max(relaxedMakespan(t, p), p.simpleBound())
		if got, _ := LowerBound(p, ample); got > want*(1+1e-9) || got < want*(1-1e-5) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestSearchesRepeatAndImproveOnTheirStart(t *testing.T) {
	p := generated(t, "u_s_hilo", 24, 4, 1)
	for _, name := range []string{"ga", "sa", "gsa", "tabu", "astar", "best"} {
		start := map[string]string{"tabu": "olb", "astar": "olb"}[name]
		if start == "" {
			start = "minmin"
		}
		got, begun := mapped(t, name, p, ample), mapped(t, start, p, ample).Makespan
		if got.Makespan > begun || got.Makespan == begun && name != "sa" ||
			!reflect.DeepEqual(got, mapped(t, name, p, ample)) {
			t.Errorf("%s gave %v after %s's %v, or another schedule the second time", name, got.Makespan, start, begun)
		}
	}
}

func TestAnnealingNearsTheBound(t *testing.T) {
	for _, class := range []string{"u_c_hihi", "u_s_lolo", "u_i_lohi"} {
		p := generated(t, class, 512, 16, 99)
		r := newIncumbent(newSearch(p, ample), mct(p))
		r.offer(r.cheapestAssignment())
		for steps := 20_000; steps < 6_000_000; steps *= roundGrowth {
			r.anneal(steps)
		}
		if gap := r.makespan/r.floor - 1; gap > 0.015 {
			t.Errorf("%s ends %.2f%% above the bound", class, 100*gap)
		}
	}
}

func TestGeneratedClasses(t *testing.T) {
	greatest := map[string]float64{"hihi": 3e6, "hilo": 3e4, "lohi": 1e5, "lolo": 1e3}
	for _, class := range Classes() {
		p := generated(t, class, 200, 16, 7)
		sorted, evensSorted, all := true, true, slices.Concat(p.Times...)
		for _, row := range p.Times {
			sorted = sorted && slices.IsSorted(row)
			for m := 2; m < len(row); m += 2 {
				evensSorted = evensSorted && row[m-2] <= row[m]
			}
		}
		top := greatest[class[4:]]
		if sorted != (class[2] == 'c') || evensSorted != (class[2] != 'i') ||
			slices.Min(all) < 1 || slices.Max(all) > top || slices.Max(all) < top/2 {
			t.Errorf("%s: sorted %v, even columns sorted %v, times from %v to %v",
				class, sorted, evensSorted, slices.Min(all), slices.Max(all))
		}
		deadlines, _ := GenerateDeadlines(p, 0.5, 7)
		horizon := 0.5 * p.makespan(minMin(p))
		for task, row := range p.Times {
			if slack := deadlines[task] - slices.Min(row); slack < 0 || slack > horizon {
				t.Fatalf("%s: task %d has a slack of %v", class, task, slack)
			}
		}
	}
}

func TestMeaninglessProblemsAreRefused(t *testing.T) {
	for want, p := range map[string]Problem{
		"task 1 has 1 times":        {Times: [][]float64{{1, 2}, {3}}},
		"task 0 takes -1":           {Times: [][]float64{{-1}}},
		"task 0 takes NaN":          {Times: [][]float64{{1, math.NaN()}}},
		"no machine can run task 0": {Times: [][]float64{{never}}},
		"2 deadlines for 1 tasks":   {Times: [][]float64{{1}}, Deadlines: []float64{1, 2}},
		"2 ready times":             {Times: [][]float64{{1}}, Ready: []float64{1, 2}},
	} {
		if _, err := Map("best", p, ample); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

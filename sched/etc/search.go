package etc

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// A search is a problem with the time budget and the random numbers that one call of Map may use.
type search struct {
	Problem
	random    *rand.Rand
	start     time.Time
	budget    time.Duration
	unclocked int // steps since the clock was read
	expired   bool
	cutShort  bool // whether the clock has affected the result
}

func newSearch(p Problem, o Options) *search {
	random := rand.New(rand.NewPCG(o.Seed, 0))
	return &search{Problem: p, random: random, start: time.Now(), budget: cmp.Or(o.Budget, DefaultBudget)}
}

// stepsPerReading keeps the clock's cost below a percent, and its readings some 20 µs apart.
const stepsPerReading = 8192

// spend counts work, in looks at one entry of the matrix, and reports whether time is left.
func (s *search) spend(steps int) bool {
	if s.unclocked += steps; s.unclocked >= stepsPerReading {
		s.unclocked = 0
		s.expired = time.Since(s.start) >= s.budget
		s.cutShort = s.cutShort || s.expired
	}
	return !s.expired
}

// used is the share of the budget that is gone.
func (s *search) used() float64 { return float64(time.Since(s.start)) / float64(s.budget) }

// within runs part of a search on a share of the time that is left.
func (s *search) within(share float64, part func(*search)) {
	inner := *s
	inner.start = time.Now()
	inner.budget = max(1, time.Duration(share*float64(s.budget-inner.start.Sub(s.start))))
	part(&inner)
	s.cutShort = s.cutShort || inner.cutShort
}

// anyMachine picks one of the machines that can run the task.
func (s *search) anyMachine(task int) int {
	for {
		if m := s.random.IntN(s.machines()); s.Times[task][m] != never {
			return m
		}
	}
}

func (s *search) anyAssignment() []int {
	assignment := make([]int, s.tasks())
	for task := range assignment {
		assignment[task] = s.anyMachine(task)
	}
	return assignment
}

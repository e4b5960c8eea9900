package taskqueue

import (
	"testing"
	"time"

	"github.com/gridboost/gridboost/sched"
)

// measuredQueue has two workers that were timed on two kinds of task. Times are in hours, so
// that the test's own clock does not matter.
func measuredQueue(placement string, hours map[string][2]float64) *Queue[string] {
	q := NewQueue[string](sched.Config{Policy: "static"}, placement)
	q.SetWorkers([]sched.Worker{{ID: 1, Weight: 1}, {ID: 2, Weight: 1}})
	for kind, times := range hours {
		for i, h := range times {
			q.speeds.add(i+1, kind, 1, h*3600)
		}
	}
	return q
}

func takeAll(t *testing.T, q *Queue[string], rank int) (names string) {
	t.Helper()
	tasks, err := q.Take(rank, 100, func(*string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		names += task
	}
	return names
}

func TestPlacementFollowsMeasuredTimes(t *testing.T) {
	q := measuredQueue("minmin", map[string][2]float64{"a": {1, 9}, "b": {9, 1}})
	for _, kind := range "abbaab" {
		q.Add(AnyWorker, string(kind), Terms{Kind: string(kind)})
	}
	if first, second := takeAll(t, q, 1), takeAll(t, q, 2); first != "aaa" || second != "bbb" {
		t.Errorf("the workers got %q and %q", first, second)
	}
}

func TestPlacementMeetsDeadlines(t *testing.T) {
	// The slow worker asks first. Left to itself it takes the urgent task, and is late with it.
	for placement, want := range map[string]string{"": "UL", "pud": "L"} {
		q := measuredQueue(placement, map[string][2]float64{"": {1, 3}})
		q.Add(AnyWorker, "L", Terms{Deadline: 4 * time.Hour})
		q.Add(AnyWorker, "U", Terms{Deadline: 2 * time.Hour})
		if got := takeAll(t, q, 2); got != want {
			t.Errorf("with placement %q the slow worker got %q, want %q", placement, got, want)
		}
	}
}

func TestAnUntimedKindScalesWithTheWorker(t *testing.T) {
	s := speeds{}
	s.add(1, "a", 1, 1e-6)
	s.add(2, "a", 1, 3e-6)
	s.add(1, "b", 2, 2e-6)
	fast, slow := s.expected(1, "b", 5), s.expected(2, "b", 5)
	if fast < 4.9e-6 || fast > 5.1e-6 || slow < 1.5*fast || s.knows(3) {
		t.Errorf("expected %v on the fast worker and %v on the slow one", fast, slow)
	}
}

package farm_test

import (
	"cmp"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

// typedTask takes Size milliseconds on the worker that suits its kind, and four times that on the others.
type typedTask struct{ Kind, Size int }

const benchWorkers = 4

func typedTasks(rank int) farm.Tasks[bool, typedTask, bool, int] {
	return farm.Tasks[bool, typedTask, bool, int]{
		Start: func(_ *int, q *farm.Queue[typedTask]) (bool, error) {
			r := rand.New(rand.NewPCG(1, 2))
			for range 200 {
				c := typedTask{r.IntN(benchWorkers), 10 + r.IntN(20)}
				deadline := time.Duration(200+r.IntN(1800)) * time.Millisecond
				q.Add(c, farm.Terms{Kind: string(rune('a' + c.Kind)), Size: float64(c.Size), Deadline: deadline})
			}
			return true, nil
		},
		Work: func(_ bool, c typedTask) (bool, error) {
			if c.Kind != rank%benchWorkers {
				c.Size *= 4
			}
			time.Sleep(time.Duration(c.Size) * time.Millisecond)
			return true, nil
		},
		Done: func(met *int, _ *farm.Queue[typedTask], o farm.Outcome[typedTask, bool]) error {
			if !o.Late {
				*met++
			}
			return nil
		},
	}
}

func BenchmarkPlacement(b *testing.B) {
	for _, heuristic := range []string{"", "mct", "minmin", "sufferage", "ada", "pud", "deadline", "best"} {
		b.Run(cmp.Or(heuristic, "none"), func(b *testing.B) {
			total, config := 0, farm.Config{Placement: heuristic, Threads: 1}
			for b.Loop() {
				comms := local.New(benchWorkers + 1)
				var workers sync.WaitGroup
				for _, c := range comms[1:] {
					workers.Go(func() { _, _, _ = farm.RunTasks(b.Context(), c, config, typedTasks(c.Rank())) })
				}
				met, _, err := farm.RunTasks(b.Context(), comms[0], config, typedTasks(0))
				if workers.Wait(); err != nil {
					b.Fatal(err)
				}
				total += *met
			}
			b.ReportMetric(float64(total)/float64(b.N), "deadlines-met")
		})
	}
}

package farm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

// This counts the ways to place eight queens. A task is a board with its first rows filled, and
// its result the boards with one row more. Under mpirun, pass the world of mpi.Init instead of a local rank.
func ExampleRunTasks() {
	type board []int // A board has the column of each row's queen.
	queens := farm.Tasks[int, board, []board, int]{
		Start: func(_ *int, queue *farm.Queue[board]) (size int, err error) {
			queue.Add(board{}, farm.Terms{})
			return 8, nil
		},
		Work: func(size int, b board) (next []board, err error) {
		columns:
			for column := range size {
				for row, taken := range b {
					if gap := len(b) - row; column == taken || column == taken+gap || column == taken-gap {
						continue columns
					}
				}
				next = append(next, append(b[:len(b):len(b)], column))
			}
			return next, nil
		},
		Done: func(solutions *int, queue *farm.Queue[board], o farm.Outcome[board, []board]) error {
			for _, b := range o.Result {
				if len(b) == 8 {
					*solutions++
				} else { // Fuller boards go first, which keeps the queue short.
					queue.Add(b, farm.Terms{Priority: float64(len(b))})
				}
			}
			return nil
		},
	}
	solutions, _, err := farm.RunTasks(context.Background(), local.New(1)[0], farm.Config{}, queens)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*solutions)
	// Output: 92
}

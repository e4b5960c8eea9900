package mpitest

import (
	"sync"
	"testing"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
)

// InProcess runs a job on ranks that are goroutines, and returns what rank 0 does. The other ranks
// must return no result, and fail if and only if rank 0 fails.
func InProcess[T any](t testing.TB, ranks int, job func(comm.Comm) (*T, error)) (*T, error) {
	t.Helper()
	results, errs := make([]*T, ranks), make([]error, ranks)
	var group sync.WaitGroup
	for rank, c := range local.New(ranks) {
		group.Go(func() { results[rank], errs[rank] = job(c) })
	}
	group.Wait()
	for rank := 1; rank < ranks; rank++ {
		if results[rank] != nil || (errs[rank] == nil) != (errs[0] == nil) {
			t.Errorf("rank %d ended with %v and %v, and rank 0 with %v", rank, results[rank], errs[rank], errs[0])
		}
	}
	return results[0], errs[0]
}

// Package parallel is the parallel loop. Iterations start in order, each on whichever thread is free.
// The caller is thread 0, and a panic on another thread is raised again there.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gridboost/gridboost/internal/sys/panics"
)

// For calls do for 0 to n-1.
func For(threads, n int, do func(thread, i int)) {
	While(threads, n, func(thread, i int) bool { do(thread, i); return true })
}

// Try is For until the first error, which it returns. That error also ends the context of the other calls.
func Try(ctx context.Context, threads, n int, do func(ctx context.Context, thread, i int) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var first sync.Once
	While(threads, n, func(thread, i int) bool {
		failure := do(ctx, thread, i)
		if failure != nil {
			first.Do(func() { err = failure; cancel() })
		}
		return failure == nil
	})
	return err
}

// While is For, but starts no more iterations once one has returned false.
func While(threads, n int, do func(thread, i int) bool) {
	if threads = min(threads, n); threads <= 1 {
		for i := 0; i < n && do(0, i); i++ {
		}
		return
	}
	var next atomic.Int64
	var panicked atomic.Pointer[error]
	run := func(thread int) {
		err := panics.Catch(func() error {
			for i := int(next.Add(1)) - 1; i < n && do(thread, i); i = int(next.Add(1)) - 1 {
			}
			return nil
		})
		if next.Store(int64(n)); err != nil {
			panicked.CompareAndSwap(nil, &err)
		}
	}
	var group sync.WaitGroup
	for thread := 1; thread < threads; thread++ {
		group.Go(func() { run(thread) })
	}
	run(0)
	group.Wait()
	if err := panicked.Load(); err != nil {
		panic(*err)
	}
}

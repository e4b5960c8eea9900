package parallel_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gridboost/gridboost/internal/sys/panics"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

func TestForCallsEachIndexOnceOnAThreadInRange(t *testing.T) {
	for threads := range 5 {
		for _, n := range []int{0, 1, 3, 1000} {
			calls := make([]int32, n)
			parallel.For(threads, n, func(thread, i int) {
				if atomic.AddInt32(&calls[i], 1); thread >= max(1, threads) {
					t.Errorf("thread %d of %d", thread, threads)
				}
			})
			if slices.ContainsFunc(calls, func(c int32) bool { return c != 1 }) {
				t.Errorf("%d threads: %v", threads, calls)
			}
		}
	}
}

func TestTryReturnsTheFirstErrorAndEndsTheOtherCalls(t *testing.T) {
	broken := errors.New("broken")
	var started atomic.Int32
	err := parallel.Try(t.Context(), 3, 100, func(ctx context.Context, _, i int) error {
		if started.Add(1); i == 2 {
			return broken
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, broken) || started.Load() != 3 {
		t.Errorf("got %v after %d calls", err, started.Load())
	}
}

func explode() { panic("boom") }

func TestAPanicReachesTheCallerWithItsOwnStack(t *testing.T) {
	entered := make(chan bool)
	err := panics.Catch(func() error {
		parallel.For(2, 2, func(thread, _ int) {
			if thread == 0 {
				<-entered
				return
			}
			close(entered)
			explode()
		})
		return nil
	})
	if err == nil || !strings.HasPrefix(err.Error(), "panic: boom\n ") || !strings.Contains(err.Error(), "explode") {
		t.Errorf("got %v", err)
	}
}

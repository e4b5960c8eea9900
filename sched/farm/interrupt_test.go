package farm_test

import (
	"context"
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/sched/farm"
)

func TestInterruptibleNamesItsCause(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGUSR1
	for want, limit := range map[string]time.Duration{"SIGUSR1": 0, "the time limit of 1h0m0s": time.Hour} {
		heard := signals
		if limit > 0 {
			heard = nil
		}
		ctx, cancel := farm.Interruptible(t.Context(), heard, time.Now().Add(-time.Hour), limit)
		<-ctx.Done()
		cancel()
		if err := context.Cause(ctx); !errors.Is(err, farm.ErrInterrupted) || err.Error() != "interrupted by "+want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

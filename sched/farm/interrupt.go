package farm

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Interruptible returns a context that stops a job in good order at the first of the signals, or when limit has passed
// since began. The job then saves its [Checkpoints], and rank 0 returns an error that wraps [ErrInterrupted].
// The caller chooses the signals with signal.Notify. A nil channel means none, and so does a limit of zero.
func Interruptible(ctx context.Context, signals <-chan os.Signal, began time.Time, limit time.Duration,
) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	var expired <-chan time.Time
	if limit > 0 {
		expired = time.After(time.Until(began.Add(limit)))
	}
	go func() {
		select {
		case received := <-signals:
			number, _ := received.(syscall.Signal)
			cancel(fmt.Errorf("%w by %s", ErrInterrupted, unix.SignalName(number)))
		case <-expired:
			cancel(fmt.Errorf("%w by the time limit of %v", ErrInterrupted, limit))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

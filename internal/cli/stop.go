package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/sched/farm"
)

// stopSignals holds the requests to stop. Go drops a SIGUSR1 or SIGUSR2 that nobody listens for, so these are caught
// from the start, and wait here. SIGTERM and SIGINT end the process until a command that can save asks for them.
var stopSignals = make(chan os.Signal, 4)

func init() { signal.Notify(stopSignals, syscall.SIGUSR1, syscall.SIGUSR2) }

// interruptible returns a context that ends at a signal to stop, or when the process has run for limit.
func (p *process) interruptible(ctx context.Context, limit time.Duration) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	interrupt := func(cause string) { cancel(fmt.Errorf("%w by %s", farm.ErrInterrupted, cause)) }
	signal.Notify(stopSignals, syscall.SIGTERM, syscall.SIGINT)
	go func() {
		interrupt(unix.SignalName((<-stopSignals).(syscall.Signal)))
		if !p.launched { // A second Ctrl-C ends the process, but a launcher may pass one on twice.
			signal.Reset(syscall.SIGINT)
		}
	}()
	if limit > 0 && p.launch.Rank == 0 {
		time.AfterFunc(time.Until(p.began.Add(limit)), func() { interrupt("the time limit of " + limit.String()) })
	}
	return ctx
}

// rescuePath names a file beside the output that does not exist yet, or none if there is no such place.
func rescuePath(out string) string {
	if info, err := os.Lstat(out); out == "" || err == nil && !info.Mode().IsRegular() {
		return ""
	}
	path := out + ".checkpoint"
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = fmt.Sprintf("%s.checkpoint%d", out, n)
	}
}

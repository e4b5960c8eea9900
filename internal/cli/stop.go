package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gridboost/gridboost/sched/farm"
)

// stopSignals holds the requests to stop. Go drops a SIGUSR1 or SIGUSR2 that nobody listens for, so these are caught
// from the start, and wait here. SIGTERM and SIGINT end the process until a command that can save asks for them.
var stopSignals = make(chan os.Signal, 4)

func init() { signal.Notify(stopSignals, syscall.SIGUSR1, syscall.SIGUSR2) }

// interruptible returns a context that ends at a signal to stop, or when the process has run for limit.
func (p *process) interruptible(ctx context.Context, limit time.Duration) context.Context {
	signal.Notify(stopSignals, syscall.SIGTERM, syscall.SIGINT)
	first := make(chan os.Signal, 1)
	go func() {
		first <- <-stopSignals
		if !p.launched { // A second Ctrl-C ends the process, but a launcher may pass one on twice.
			signal.Reset(syscall.SIGINT)
		}
	}()
	if p.launch.Rank != 0 {
		limit = 0
	}
	ctx, _ = farm.Interruptible(ctx, first, p.began, limit) // The context lasts as long as the process.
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

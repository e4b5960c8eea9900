package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// stopSignals holds the requests to stop. Go drops a SIGUSR1 or SIGUSR2 that nobody listens for, so these are caught
// from the start, and wait here. The others end the process until a command that can save asks for them.
var stopSignals = make(chan os.Signal, 4)

func init() { signal.Notify(stopSignals, syscall.SIGUSR1, syscall.SIGUSR2) }

func catchStopSignals() {
	signal.Notify(stopSignals, syscall.SIGTERM, syscall.SIGINT)
	if !signal.Ignored(syscall.SIGHUP) { // A job under nohup must outlive its terminal.
		signal.Notify(stopSignals, syscall.SIGHUP)
	}
}

// interruptible returns a context that ends at a signal to stop, or when the process has run for limit.
func (p *process) interruptible(ctx context.Context, limit time.Duration) context.Context {
	catchStopSignals()
	// A write to a closed pipe must fail, and not end the process before it has saved and cleared up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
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
// It passes over the names that other runs have locked, and locks the one that it returns.
func rescuePath(out string, lock func(path string) bool) string {
	if info, err := os.Lstat(out); out == "" || err == nil && !info.Mode().IsRegular() {
		return ""
	}
	path := out + ".checkpoint"
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil && lock(path) {
			return path
		}
		path = fmt.Sprintf("%s.checkpoint%d", out, n)
	}
}

// lock keeps other runs from a checkpoint, and so from its work folder, until this one has concluded.
// It reports whether the checkpoint was free. Only rank 0 writes it, so the others take no lock.
func (p *process) lock(checkpoint string) (free bool) {
	if p.launch.Rank != 0 {
		return true
	}
	p.unlock, free = safefile.Lock(checkpoint)
	return free
}

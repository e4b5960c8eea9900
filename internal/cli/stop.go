package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/sched/farm"
)

// interruptible returns a context that ends at a signal to stop, or when the process has run for limit.
func (p *process) interruptible(ctx context.Context, limit time.Duration) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTERM, syscall.SIGINT)
	go func() {
		cancel(fmt.Errorf("%w by %s", farm.ErrInterrupted, unix.SignalName((<-signals).(syscall.Signal))))
		if !p.launched { // a launcher may pass one Ctrl-C on twice
			signal.Reset(syscall.SIGINT)
		}
	}()
	if limit > 0 && p.launch.Rank == 0 {
		time.AfterFunc(time.Until(p.began.Add(limit)), func() { cancel(fmt.Errorf("%w by the time limit of %v", farm.ErrInterrupted, limit)) })
	}
	return ctx
}

// durationFlag is a time such as 90m, or as batch systems write it, [DAYS-]HOURS:MINUTES:SECONDS.
type durationFlag time.Duration

var clockTime = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,5}):([0-5]?\d):([0-5]?\d)$`)

func (d *durationFlag) Type() string   { return "duration" }
func (d *durationFlag) String() string { return time.Duration(*d).String() }

func (d *durationFlag) Set(text string) error {
	value, err := time.ParseDuration(text)
	if parts := clockTime.FindStringSubmatch(text); parts != nil {
		for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
			count, _ := strconv.Atoi(parts[i+1]) // no days are none
			value += time.Duration(count) * unit
		}
	} else if err != nil || value < 0 {
		return errors.New("write a time such as 45s, 1h30m or 01:30:00")
	}
	*d = durationFlag(value)
	return nil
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

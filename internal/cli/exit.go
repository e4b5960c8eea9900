package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/internal/sys/urltext"
	"github.com/gridboost/gridboost/sched/farm"
)

// Exit statuses.
const (
	statusDone   = 0
	statusFailed = 1
	statusUsage  = 2
	statusSaved  = 75 // stopped early with a checkpoint
)

// statusError is an error that chooses the exit status.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// badInput marks an error, if there is one, as the fault of the flags or the files.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return statusError{err, statusUsage}
}

func (p *process) exit(err error) int {
	status := p.conclude(err)
	if status != statusDone && p.launch.Rank != 0 {
		time.Sleep(time.Second) // Otherwise the launcher may end rank 0 before it has printed the error.
	}
	return status
}

// conclude reports the outcome, only once, and returns the exit status.
func (p *process) conclude(err error) int {
	status := statusOf(err)
	if !p.concluded {
		if p.unlock != nil {
			p.unlock()
		}
		if p.concluded = true; status != statusDone {
			printError(p.stderr, err)
		}
		if err := p.statusFile.Write(strconv.Itoa(status)); err != nil && status == statusDone {
			printError(p.stderr, err)
		}
	}
	return status
}

func statusOf(err error) int {
	chosen, chose := errors.AsType[statusError](err)
	switch {
	case err == nil || errors.Is(err, farm.ErrElsewhere):
		return statusDone // Rank 0's status is the job's.
	case errors.As(err, new(*farm.SavedError)):
		return statusSaved
	case errors.Is(err, farm.ErrInterrupted):
		return statusFailed
	case chose:
		return chosen.status
	case errors.As(err, new(farm.InputError)), errors.Is(err, safefile.ErrReplacesInput):
		return statusUsage
	}
	return statusFailed
}

// printError keeps to one line, even for joined errors. Indented lines stay, as they quote another program.
func printError(w io.Writer, err error) {
	oneLine := strings.NewReplacer("\n ", "\n ", "\n", "; ")
	fmt.Fprintf(w, "gridboost: %s\n", urltext.RedactAll(oneLine.Replace(strings.TrimSpace(err.Error()))))
}

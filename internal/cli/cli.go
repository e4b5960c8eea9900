// Package cli is the gridboost command.
package cli

import (
	"errors"
	"io"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/internal/sys/supervise"
)

// process is what commands know of their surroundings.
type process struct {
	stdout, stderr io.Writer // discard everything on all ranks but 0
	ownStdout      io.Writer
	ownStderr      io.Writer // takes the errors that only this rank knows of
	plainStderr    io.Writer // takes what other programs write, without times
	*statusLine              // writes to stderr
	launch         mpi.Launch
	launched       bool
	began          time.Time
	statusFile     supervise.StatusFile // empty on all ranks but 0
	concluded      bool
	unlock         func() // is set once a checkpoint is locked
	global         globalFlags
}

// Main runs the command and returns its exit status. Call it from the main goroutine.
func Main(arguments []string, stdout, stderr io.Writer) int {
	p := &process{ownStdout: stdout, ownStderr: timedIfFile(stderr), plainStderr: stderr, began: time.Now()}
	if !wantsAlone(arguments) {
		p.launch, p.launched = mpi.Detect()
	}
	defer safefile.Unwatch()
	p.connectStreams()
	root, running := p.commands(), false
	root.SetArgs(arguments)
	eachCommand(root, func(command *cobra.Command) {
		if run := command.RunE; run != nil {
			command.RunE = func(c *cobra.Command, args []string) error { running = true; return run(c, args) }
		}
	})
	command, err := root.ExecuteC()
	if err != nil && !running && !errors.As(err, new(statusError)) {
		err = misuse(command, err) // cobra has refused the flags or the arguments
	}
	return p.exit(err)
}

// connectStreams lets rank 0 alone write.
func (p *process) connectStreams() {
	if p.stdout, p.stderr = p.ownStdout, p.ownStderr; p.launch.Rank != 0 {
		p.stdout, p.stderr = io.Discard, io.Discard
	}
	p.statusLine = newStatusLine(p.stderr)
}

// Commands returns the tree of commands, to be described and not run.
func Commands() *cobra.Command {
	root := new(process).commands()
	root.InitDefaultVersionFlag()
	return root
}

// release is set by scripts/package, through the linker.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

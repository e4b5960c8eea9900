package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/sys/flagfile"
)

// readFlagFiles sets the flags that the command line lacks. A later file wins over an earlier one.
// Every rank reads the files, as some flags decide how MPI is started.
func (p *process) readFlagFiles(command *cobra.Command, flags *pflag.FlagSet) error {
	for _, path := range slices.Backward(p.global.files) {
		words, err := flagfile.Read(path)
		if err == nil {
			err = setFlags(flags, path, words, flags.Set)
		}
		switch {
		case err == nil:
		case p.launch.Size > 1 && spreads(command):
			return p.abortOverFlagFile(err)
		case p.launch.Rank == 0: // The other ranks have no part in this command.
			return err
		}
	}
	return nil
}

// abortOverFlagFile ends the whole job, whose other ranks may have read the file and be waiting for this one.
// The lowest rank that fails reports it.
func (p *process) abortOverFlagFile(err error) error {
	if p.launch.Rank != 0 {
		host, _ := os.Hostname() // The rank is enough without it.
		err = fmt.Errorf("rank %d on %s: %w (every rank reads --flags-file, so all hosts must share it)",
			p.launch.Rank, host, err)
	}
	if claimRank() != nil {
		return err
	}
	world, failure := mpi.Init()
	if failure != nil {
		return err
	}
	if rank := world.Rank(); rank > 0 {
		awaitAbort(world, 2*time.Second+time.Duration(min(rank, 20))*time.Second/2)
	}
	p.stderr = p.ownStderr
	world.Abort(p.conclude(badInput(err)))
	return err
}

// setFlags takes the words of one file, and passes over the flags that are set already.
func setFlags(flags *pflag.FlagSet, path string, words []flagfile.Word, set func(name, value string) error) error {
	given := map[string]bool{}
	flags.VisitAll(func(f *pflag.Flag) { given[currentName(f)] = given[currentName(f)] || f.Changed })
	for len(words) > 0 {
		line := words[0].Line
		flag, value, rest, err := nextFlag(flags, words)
		if err == nil && !given[currentName(flag)] {
			err = set(flag.Name, value)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, line, err)
		}
		words = rest
	}
	return nil
}

// nextFlag takes a flag and its value from the start of the words.
func nextFlag(flags *pflag.FlagSet, words []flagfile.Word) (*pflag.Flag, string, []flagfile.Word, error) {
	spelling, value, hasValue := strings.Cut(words[0].Text, "=")
	name, rest := strings.TrimLeft(spelling, "-"), words[1:]
	flag := flags.Lookup(name)
	var err error
	switch {
	case name == spelling || name == "":
		err = fmt.Errorf("%.60q is not a flag: write --NAME VALUE, with quotes around a value that has spaces, "+
			"and keep other arguments on the command line", words[0].Text)
	case flag == nil:
		err = fmt.Errorf("unknown flag %.60q", spelling)
	case name == "flags-file" || name == "help":
		err = errors.New(spelling + " works only on the command line")
	case hasValue:
	case flag.NoOptDefVal != "":
		value = flag.NoOptDefVal
	case len(rest) == 0 || rest[0].Line != words[0].Line && strings.HasPrefix(rest[0].Text, "-"):
		err = errors.New(spelling + " needs a value")
	default:
		value, rest = rest[0].Text, rest[1:]
	}
	return flag, value, rest, err
}

// currentName is the same for a flag and its former name.
func currentName(f *pflag.Flag) string {
	if name, isFormer := strings.CutPrefix(f.Usage, formerNameOf); isFormer {
		return name
	}
	return f.Name
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/internal/workload/extsort"
	"github.com/gridboost/gridboost/sched/farm"
)

// sorter is the run sort command.
type sorter struct {
	workload
	options extsort.Options
	sample  extsort.Sample
	runSize host.Bytes
}

func (p *process) sortCommand() *cobra.Command {
	s := &sorter{workload: p.newWorkload()}
	command := &cobra.Command{
		Use:   "sort FILE...",
		Short: "Sort records of one size, in files larger than memory",
		Long: `Sort orders the records of its files by their bytes. It sorts runs that fit into memory, and merges them
through a work folder. --out may be one of the inputs, as it is replaced only at the end.`,
		Example: `  gridboost run sort --generate 1000000 --out records.txt
  mpirun -np 3 gridboost run sort records.txt --memory 64MiB --out sorted.txt`,
		RunE: s.run,
	}
	flags := command.Flags()
	flags.IntVar(&s.options.RecordSize, "record-size", 100, "the `bytes` in a record, with its line end if it has one")
	addChoice(flags, &s.options.Format, "format", extsort.Auto,
		"the `kind` of record (in text, each must be one line)", extsort.Auto, extsort.Text, extsort.Binary)
	flags.Var(&s.runSize, "run-size",
		"the most input that is sorted at once, such as 8MiB (default: by memory, input and workers)")
	addWorkDir(flags, &s.options.WorkDir, "that of --out, or the current one")
	flags.Int64Var(&s.sample.Records, "generate", 0, "instead of sorting, write `N` random lines")
	flags.Float64Var(&s.sample.Presorted, "presorted", 0,
		"with --generate: the `share` of chunks of --run-size that are in order")
	addSeed(flags, &s.sample.Seed, "the lines of --generate")
	s.register(command, "run")
	return command
}

func (s *sorter) run(command *cobra.Command, files []string) error {
	if command.Flags().Changed("generate") {
		return s.alone(s.generate)(command, files)
	}
	s.options.Files, s.options.RunSize = files, int64(s.runSize)
	s.options.WorkDir = cmp.Or(s.options.WorkDir, folderBeside(s.out))
	for _, path := range files {
		if !safefile.Same(path, s.out) { // --out is replaced only when all has been read
			s.inputs = append(s.inputs, namedPath{"the input", path})
		}
	}
	return s.execute(command, s.check(command), s.sort)
}

// folderBeside is the folder of an output file, or the current one.
// The system's temporary folder would not be shared between hosts.
func folderBeside(out string) string {
	if path, replaced := safefile.Target(out); replaced {
		return filepath.Dir(path)
	}
	return "."
}

func (s *sorter) check(command *cobra.Command) error {
	switch o := s.options; {
	case len(o.Files) == 0:
		return errors.New("name a file to sort")
	case command.Flags().Changed("presorted") || command.Flags().Changed("seed"):
		return errors.New("--presorted and --seed need --generate")
	case !slices.Contains([]extsort.Format{extsort.Auto, extsort.Text, extsort.Binary}, o.Format):
		return fmt.Errorf("--format %q is not known: give text, binary or auto", o.Format)
	}
	return checkRange(command.Flags(), "record-size", 1, extsort.MaxRecordSize)
}

func (s *sorter) sort(ctx context.Context, c comm.Comm, config farm.Config) (*outcome, error) {
	limitGarbage()
	s.options.Progress = func(pass int, done, records int64) {
		s.progress(fmt.Sprintf("pass %d: %d/%d records", pass, done, records))
	}
	sorted, err := extsort.Sort(ctx, c, config, s.options)
	if sorted == nil {
		return nil, err
	}
	return &outcome{
		record: sorted.Record, file: sorted.File, save: sorted.Close, fail: sorted.Abandon,
		dataHash: fmt.Sprintf("%016x", sorted.Checksum), size: int(sorted.Records),
		counts: map[string]int64{
			"runs": int64(sorted.Runs), "presorted_runs": int64(sorted.Presorted), "passes": int64(sorted.Passes),
		},
	}, nil
}

func (s *sorter) generate(command *cobra.Command, files []string) error {
	s.sample.RecordSize, s.sample.RunSize = s.options.RecordSize, int64(s.runSize)
	var err error
	switch {
	case len(files) > 0:
		err = errors.New("--generate reads no file: name the one to write with --out")
	case !(s.sample.Presorted >= 0 && s.sample.Presorted <= 1):
		err = fmt.Errorf("--presorted %g is out of range: give a share from 0 to 1", s.sample.Presorted)
	case s.options.Format != extsort.Auto && s.options.Format != extsort.Text:
		err = errors.New("--generate writes only text")
	default:
		err = cmp.Or(checkRange(command.Flags(), "generate", 0, 1<<46),
			checkRange(command.Flags(), "record-size", extsort.MinSampleSize, extsort.MaxRecordSize),
			checkOutputs(nil, s.path()))
	}
	if err != nil {
		return badInput(err)
	}
	return s.write(s.out, s.sample.Write)
}

package cli

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// delivery says where the result and the record go, for a job on the farm that makes no model.
type delivery struct {
	*process
	resultFlags
	report string
}

// outcome is what a workload has to show.
type outcome struct {
	record *farm.Record
	// write writes the result, for --out or standard output.
	write func(io.Writer) error
	// file, instead of write, holds the result already, and may be moved. fail then words a failure to deliver it.
	file string
	fail func(error) error
	// save, if set, follows it: for other files, and for clearing up.
	save func() error
	// dataHash and size identify the problem in the run's record, and counts are the workload's own figures.
	dataHash string
	size     int
	counts   map[string]int64
}

func (d *delivery) save(name string, o *outcome, config farm.Config, ranks int) error {
	hash := sha256.New()
	err := d.deliver(o, hash)
	if err != nil && o.fail != nil {
		return o.fail(err)
	}
	if err == nil && o.save != nil {
		err = o.save()
	}
	if err != nil || d.report == "" {
		return err
	}
	run := d.newRecord(o.record, config, ranks, nil)
	run.Workload, run.Stop, run.Counts = name, "done", o.counts
	run.DataHash, run.ModelHash, run.Examples = o.dataHash, fmt.Sprintf("%x", hash.Sum(nil)), o.size
	run.Threads = o.record.Workers[0].Threads
	return writeRecord(d.report, run)
}

// deliver writes the result to --out, and to hash if there is a --report.
func (d *delivery) deliver(o *outcome, hash io.Writer) error {
	if o.file == "" {
		return d.write(d.out, func(out io.Writer) error {
			if d.report != "" {
				out = io.MultiWriter(out, hash)
			}
			return o.write(out)
		})
	}
	if d.report != "" {
		if err := copyFile(hash, o.file); err != nil {
			return err
		}
	}
	if d.out == "" {
		return copyFile(d.stdout, o.file)
	}
	return safefile.Move(o.file, d.out)
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

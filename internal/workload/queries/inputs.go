package queries

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// maxChunks bounds the chunks of a query, unless the user chooses their size, and the units of split data.
const maxChunks = 4096

// Inputs are the files and words of a job. One of Fragments, Partitions and Data is given.
type Inputs struct {
	// Fragments each get a command of their own.
	Fragments []string
	// Partitions are nested fragmentations of the same data, in any order.
	Partitions [][]string
	// Data is cut at the boundaries of Records.
	Data    []string
	Records Records
	Queries []string
}

// source presents the data as the farm's items.
type source interface {
	items() int
	// inputs covers the span with as few inputs as it can, in order.
	inputs(sched.Span) []input
}

// input is what one command reads.
type input struct {
	sched.Span
	path string
	// part means that the command reads only size bytes of the file, from offset on.
	part         bool
	offset, size int64
}

func (in input) String() string {
	if in.part {
		return fmt.Sprintf("bytes %d to %d of %s", in.offset, in.offset+in.size, quote(in.path))
	}
	return "fragment " + quote(in.path)
}

// firstChunk is the size of the chunks that are dealt before any is timed; zero leaves it to the policy.
func (in Inputs) firstChunk(config farm.Config, ranks int) int {
	if len(in.Partitions) == 0 {
		return (len(in.Fragments) + maxChunks - 1) / maxChunks
	}
	slots := cmp.Or(config.Threads, runtime.NumCPU())
	if ranks > 1 {
		slots = (ranks - 1) * max(config.Threads, 1)
	}
	return coarsestFirst(in.Partitions).itemsEach(2 * slots)
}

// describe checks the files and lists the work. The identity changes with the name, size or time of any of them.
func (in Inputs) describe() (m manifest, identity map[string]string, err error) {
	var data, queries strings.Builder
	m.Partitions = coarsestFirst(in.Partitions)
	if len(in.Fragments) > 0 {
		m.Partitions = partitions{slices.Clone(in.Fragments)}
	}
	for _, paths := range append(slices.Clip(m.Partitions), slices.Clone(in.Data)) {
		for i, path := range paths {
			if err := stamp(&data, path); err != nil {
				return m, nil, err
			}
			paths[i] = asOperand(path)
		}
	}
	if len(in.Data) > 0 {
		m.Files, err = split(in.Data, in.Records)
	} else {
		err = m.Partitions.check()
	}
	if err != nil {
		return m, nil, err
	}
	for _, query := range in.Queries {
		switch err := stamp(&queries, query); {
		case err == nil:
			query = asOperand(query)
		case errors.Is(err, errPipe):
			return m, nil, err
		default: // The query is a plain word, not a file.
			fmt.Fprintf(&queries, "%q\n", query)
		}
		m.Queries = append(m.Queries, query)
	}
	if len(m.Queries) == 0 {
		m.Queries = []string{""}
	}
	fmt.Fprintln(&data, in.Records.String(), m.source().items())
	return m, map[string]string{"the data": digest(data.String()), "the queries": digest(queries.String())}, nil
}

var errPipe = errors.New("a pipe can be read only once: save it to a file")

// stamp writes a file's line of the identity.
func stamp(to *strings.Builder, path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fileError(path, err)
	case info.Mode()&os.ModeNamedPipe != 0:
		return fileError(path, errPipe)
	case info.Mode().IsRegular():
		fmt.Fprintf(to, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
	default: // A folder's time is left out, because the job's own files change it.
		fmt.Fprintf(to, "%q\n", path)
	}
	return nil
}

// digest goes into checkpoints, so the texts that it is given must stay as they are.
func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// identityDigest is part of the name of a checkpoint's work folder, so its text must stay as it is too.
func identityDigest(id map[string]string) string {
	const layout = "map[the command:%s the data:%s the queries:%s]"
	return digest(fmt.Sprintf(layout, id["the command"], id["the data"], id["the queries"]))
}

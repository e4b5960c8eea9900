package queries

import (
	"errors"
	"io"
	"os"
	"sort"

	"github.com/gridboost/gridboost/sched"
)

// dataFiles are files cut into units of whole records. The items are the units.
type dataFiles []dataFile

type dataFile struct {
	Path  string
	First int     // the item of its first unit
	Edges []int64 // from 0 to its size; an empty file is one empty unit
}

func (f dataFile) end() int { return f.First + len(f.Edges) - 1 }

// split makes about mostChunks units of equal size, whatever the workers, so that any of them can resume the job.
func split(paths []string, records Records) (files dataFiles, err error) {
	sizes, total := make([]int64, len(paths)), int64(0)
	for i, path := range paths {
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New("only a regular file can be split")
		}
		if err != nil {
			return nil, fileError(path, err)
		}
		sizes[i], total = info.Size(), total+info.Size()
	}
	first := 0
	for i, path := range paths {
		edges, err := edgesOf(path, sizes[i], total/mostChunks+1, records)
		if err != nil {
			return nil, fileError(path, err)
		}
		files = append(files, dataFile{asOperand(path), first, edges})
		first = files[i].end()
	}
	return files, nil
}

func edgesOf(path string, size, unit int64, records Records) ([]int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	edges, err := records.edges(io.NewSectionReader(file, 0, size), unit)
	return append(edges, size), err
}

func (d dataFiles) items() int { return d[len(d)-1].end() }

func (d dataFiles) inputs(span sched.Span) (inputs []input) {
	for _, f := range d[sort.Search(len(d), func(i int) bool { return d[i].end() > span.From }):] {
		if f.First >= span.To {
			break
		}
		units := sched.Span{From: max(span.From, f.First), To: min(span.To, f.end())}
		from, to := f.Edges[units.From-f.First], f.Edges[units.To-f.First]
		inputs = append(inputs, input{Span: units, path: f.Path, part: true, offset: from, size: to - from})
	}
	return inputs
}

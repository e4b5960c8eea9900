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
	Path       string
	First      int     // First is the item number of the file's first unit.
	Boundaries []int64 // Boundaries run from 0 to the file's size. An empty file is one empty unit.
}

func (f dataFile) end() int { return f.First + len(f.Boundaries) - 1 }

// split makes about maxChunks units of equal size. They do not depend on the workers, so any pool can resume.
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
		boundaries, err := fileBoundaries(path, sizes[i], total/maxChunks+1, records)
		if err != nil {
			return nil, fileError(path, err)
		}
		files = append(files, dataFile{asOperand(path), first, boundaries})
		first = files[i].end()
	}
	return files, nil
}

func fileBoundaries(path string, size, unit int64, records Records) ([]int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	boundaries, err := records.boundaries(io.NewSectionReader(file, 0, size), unit)
	return append(boundaries, size), err
}

func (d dataFiles) items() int { return d[len(d)-1].end() }

func (d dataFiles) inputs(span sched.Span) (inputs []input) {
	for _, f := range d[sort.Search(len(d), func(i int) bool { return d[i].end() > span.From }):] {
		if f.First >= span.To {
			break
		}
		units := sched.Span{From: max(span.From, f.First), To: min(span.To, f.end())}
		from, to := f.Boundaries[units.From-f.First], f.Boundaries[units.To-f.First]
		inputs = append(inputs, input{Span: units, path: f.Path, part: true, offset: from, size: to - from})
	}
	return inputs
}

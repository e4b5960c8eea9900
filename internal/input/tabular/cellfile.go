package tabular

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/floatbytes"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// fileCells is the cellStore of a table that is too large for memory.
//
// The file is cut into strips of neighbouring columns, and a strip holds its cells row by row. So a block of rows takes
// one write for each strip, and a strip is read back in one piece. A file that is filled by columns has strips of one
// column. A strip starts where its first column would in memory, so kept columns overwrite only what has been read.
type fileCells struct {
	file          *os.File
	stride, width int
	stripCells    int // the size that a strip should not exceed
	stripWidth    int

	strip, values           []float64 // the strip and the column that were read last
	stripStart, valuesIndex int       // their numbers among the columns, or -1

	kept     *bufio.Writer
	keptSize int64
	failure  error
}

func newFileCells(rows, columns, block int) (cellStore, error) {
	file, err := safefile.Scratch()
	if err != nil {
		return nil, err
	}
	f := &fileCells{file: file, stride: rows, width: columns, stripCells: block / 4, stripWidth: 1,
		stripStart: -1, valuesIndex: -1, kept: bufio.NewWriterSize(file, 1<<18)}
	// Some file systems give no size. There a lack of room shows when the cells are written.
	var disk unix.Statfs_t
	if err := unix.Fstatfs(int(file.Fd()), &disk); err == nil && disk.Blocks > 0 {
		if need, free := 8*float64(rows)*float64(columns), float64(disk.Bavail)*float64(disk.Bsize); need > free {
			f.close()
			return nil, safefile.ScratchError(fmt.Errorf("%d rows of %d columns need %.1f GiB of disk, and %v is free",
				rows, columns, need/(1<<30), host.Bytes(free)))
		}
	}
	return f, nil
}

func (f *fileCells) write(cells []float64, at int) {
	if f.failure == nil {
		_, f.failure = f.file.WriteAt(floatbytes.Of(cells), 8*int64(at))
	}
}

func (f *fileCells) putRows(first int, block []float64) {
	f.stripWidth = max(1, f.stripCells/f.stride)
	for start := 0; start < f.width; start += f.stripWidth {
		width := min(f.stripWidth, f.width-start)
		f.strip = f.strip[:0]
		for row := range slices.Chunk(block, f.width) {
			f.strip = append(f.strip, row[start:start+width]...)
		}
		f.write(f.strip, start*f.stride+first*width)
	}
}

func (f *fileCells) putColumn(j int, values []float64) { f.write(values, j*f.stride) }

func (f *fileCells) column(j, rows int) []float64 {
	if j == f.valuesIndex {
		return f.values
	}
	start := j - j%f.stripWidth
	width := min(f.stripWidth, f.width-start)
	if start != f.stripStart {
		f.strip, f.stripStart = slices.Grow(f.strip[:0], rows*width)[:rows*width], start
		if f.failure == nil {
			_, f.failure = f.file.ReadAt(floatbytes.Of(f.strip), 8*int64(start*f.stride))
		}
		if f.failure != nil {
			clear(f.strip)
		}
	}
	f.values, f.valuesIndex = slices.Grow(f.values[:0], rows)[:rows], j
	for i := range f.values {
		f.values[i] = f.strip[i*width+j-start]
	}
	return f.values
}

func (f *fileCells) keep(values []float64) {
	n, _ := f.kept.Write(floatbytes.Of(values)) // Flush returns the error again.
	f.keptSize += int64(n)
}

func (f *fileCells) finish(r *boost.Rows) {
	f.failure = cmp.Or(f.failure, f.kept.Flush(), f.file.Truncate(f.keptSize))
	r.Stored = f.file
}

func (f *fileCells) err() error { return safefile.ScratchError(f.failure) }

func (f *fileCells) close() { _ = f.file.Close() } // The content is no longer wanted.

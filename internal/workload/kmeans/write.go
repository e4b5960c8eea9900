package kmeans

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/workload/kmeans/nearest"
	"github.com/gridboost/gridboost/internal/workload/rows"
)

// WriteCenters writes the centres as a NumPy array of float64, or else as CSV.
func (r *Result) WriteCenters(w io.Writer, numpy bool) error {
	if numpy {
		return ndarray.WriteMatrix(w, r.Centers)
	}
	out := bufio.NewWriter(w)
	for _, centre := range r.Centers {
		fmt.Fprintln(out, join(centre, -1, ","))
	}
	return out.Flush() // which reports any earlier error
}

func join(values []float64, digits int, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = strconv.FormatFloat(v, 'g', digits, 64)
	}
	return strings.Join(texts, separator)
}

// WriteSummary writes the result for people to read.
func (r *Result) WriteSummary(w io.Writer) error {
	const shownColumns, digits = 6, 6
	out, ending := bufio.NewWriter(w), "converged"
	if !r.Converged {
		ending = "not converged"
	}
	fmt.Fprintf(out, "rows %d, columns %d, iterations %d (%s), inertia %.10g\n",
		r.Rows, len(r.origin), r.Iterations, ending, r.Inertia)
	fmt.Fprintf(out, "%7s  %10s  centre\n", "cluster", "rows")
	for c, centre := range r.Centers {
		text := join(centre[:min(len(centre), shownColumns)], digits, " ")
		if len(centre) > shownColumns {
			text += " ..."
		}
		fmt.Fprintf(out, "%7d  %10d  %s\n", c, r.Sizes[c], text)
	}
	return out.Flush()
}

// WriteLabels reads the rows once more, and writes their clusters as a NumPy array of int32, or else one a line.
func (r *Result) WriteLabels(ctx context.Context, w io.Writer, numpy bool) error {
	return rows.Use(ctx, r.settings.Source, func(m *rows.Matrix) error {
		if m.Hash != r.DataHash {
			return badData(m, "it has changed since it was clustered")
		}
		var out []byte
		if numpy {
			out = ndarray.NumPyHeader("<i4", m.Rows)
		}
		f := newFinder(m, nearest.Prepare(slices.Concat(r.Centers...), r.origin, r.isa))
		return m.Scan(chunkRows(m, len(r.Centers)), func(b *rows.Block) error {
			err := f.each(b, func(_ int, labels []int32) { out = appendLabels(out, labels, numpy) })
			if err == nil {
				_, err = w.Write(out)
			}
			out = out[:0]
			return err
		})
	})
}

func appendLabels(out []byte, labels []int32, numpy bool) []byte {
	for _, label := range labels {
		if numpy {
			out = binary.LittleEndian.AppendUint32(out, uint32(label))
		} else {
			out = append(strconv.AppendInt(out, int64(label), 10), '\n')
		}
	}
	return out
}

package pca

//go:generate go run -C ../../sys/_gen . pca avx2

import (
	"math"

	"github.com/gridboost/gridboost/internal/workload/rows"
)

// Rows are multiplied in batches, which are first cut into panels of a few columns. Two panels fit
// the first cache, and their product is a tile of the Gram matrix.
const (
	panelColumns = 12
	batchRows    = 128
	panelSize    = panelColumns * batchRows
	tileSize     = panelColumns * panelColumns
)

// kernels are the inner loops in assembly, which give the same bits as those in Go.
type kernels struct {
	multiply    func(sums, a, b *float64, lines int)
	packUint8   packer[uint8]
	packFloat32 packer[float32]
	packFloat64 packer[float64]
}

type packer[T any] func(panel *float64, values *T, origin *float64, columns, lines int)

// gram sums the products of the columns, each less its origin. After the last comes a column of
// ones, whose products are the plain sums. Only the tiles on and below the diagonal are kept.
type gram struct {
	kernels // The functions are nil for pure Go.
	origin  []float64
	panels  []float64
}

func panelsFor(columns int) int { return columns/panelColumns + 1 }

func gramSize(columns int) int {
	panels := panelsFor(columns)
	return panels * (panels + 1) / 2 * tileSize
}

// gramAt is the place of the product of two columns, of which i is not the earlier.
func gramAt(i, j int) int {
	p, q := i/panelColumns, j/panelColumns
	return (p*(p+1)/2+q)*tileSize + i%panelColumns*panelColumns + j%panelColumns
}

func newGram(origin []float64, k kernels) *gram {
	g := &gram{k, origin, make([]float64, panelsFor(len(origin))*panelSize)}
	last := g.panels[len(g.panels)-panelSize:]
	for line := range batchRows {
		last[line*panelColumns+len(origin)%panelColumns] = 1
	}
	return g
}

func (g *gram) add(sums []float64, b *rows.Block) {
	for first := 0; first < b.Rows; first += batchRows {
		lines, from := min(batchRows, b.Rows-first), first*b.Columns
		switch {
		case b.Uint8 != nil:
			pack(g, b.Uint8[from:], lines, g.packUint8)
		case b.Float32 != nil:
			pack(g, b.Float32[from:], lines, g.packFloat32)
		default:
			pack(g, b.Float64[from:], lines, g.packFloat64)
		}
		g.multiplyPanels(sums, lines)
	}
}

func pack[T uint8 | float32 | float64](g *gram, values []T, lines int, fast packer[T]) {
	columns := len(g.origin)
	values = values[:lines*columns]
	for first := 0; first < columns; first += panelColumns {
		panel, origin := g.panels[first*batchRows:][:panelSize], g.origin[first:min(first+panelColumns, columns)]
		if fast != nil && len(origin) == panelColumns {
			fast(&panel[0], &values[first], &origin[0], columns, lines)
			continue
		}
		for line := range lines {
			to, from := panel[line*panelColumns:][:len(origin)], values[line*columns+first:][:len(origin)]
			for j, o := range origin {
				to[j] = float64(from[j]) - o
			}
		}
	}
}

func (g *gram) multiplyPanels(sums []float64, lines int) {
	const strip = 4 // This many columns' products with a panel fit the registers.
	columns := len(g.origin) + 1
	for left := 0; left < columns; left += panelColumns {
		for right := 0; right <= left; right += panelColumns {
			for i := 0; i < min(panelColumns, columns-left); i += strip {
				tile := sums[gramAt(left+i, right):][:strip*panelColumns]
				a, b := g.panels[left*batchRows+i:], g.panels[right*batchRows:]
				if g.multiply != nil {
					g.multiply(&tile[0], &a[0], &b[0], lines)
				} else {
					multiply(tile, a, b, lines)
				}
			}
		}
	}
}

func multiply(sums, a, b []float64, lines int) {
	for at := 0; at < len(sums); at += 4 {
		i, j, s := at/panelColumns, at%panelColumns, sums[at:at+4]
		s0, s1, s2, s3 := s[0], s[1], s[2], s[3]
		for k := 0; k < lines*panelColumns; k += panelColumns {
			left, right := a[k+i], b[k+j:k+j+4]
			s0, s1 = math.FMA(left, right[0], s0), math.FMA(left, right[1], s1)
			s2, s3 = math.FMA(left, right[2], s2), math.FMA(left, right[3], s3)
		}
		s[0], s[1], s[2], s[3] = s0, s1, s2, s3
	}
}

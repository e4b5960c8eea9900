package csvtext

import (
	"encoding/csv"
	"io"
)

// Write writes rows as CSV, after passing every cell through Cell in place.
func Write(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i := range row {
			row[i] = Cell(row[i])
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

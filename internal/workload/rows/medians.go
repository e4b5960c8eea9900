package rows

import "slices"

// Medians returns the middle value of each column, or the upper of two. The rows lie one after another.
func Medians(rows []float64, columns int) []float64 {
	medians, column := make([]float64, columns), make([]float64, len(rows)/columns)
	for j := range medians {
		for i := range column {
			column[i] = rows[i*columns+j]
		}
		slices.Sort(column)
		medians[j] = column[len(column)/2]
	}
	return medians
}

// Package short shrinks the slowest tests under -short, which is how the race detector runs them.
package short

import "testing"

// Or returns small under -short, and full otherwise.
func Or[T any](small, full T) T {
	if testing.Short() {
		return small
	}
	return full
}

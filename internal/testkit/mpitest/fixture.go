package mpitest

import (
	"os"
	"path/filepath"
	"testing"
)

// CopyOf returns the path of a temporary copy of a fixture, for a job that writes to what it reads.
func CopyOf(t testing.TB, fixture string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(fixture))
	content, err := os.ReadFile(fixture)
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

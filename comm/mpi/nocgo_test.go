//go:build !cgo

package mpi

import (
	"strings"
	"testing"
)

func TestInitNamesTheFix(t *testing.T) {
	if _, err := Init(); err == nil || !strings.Contains(err.Error(), "CGO_ENABLED=1") {
		t.Errorf("got %v", err)
	}
}

package mpitest

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed testdata/flip.c
var flipSource string

// FlipBit returns a setting for env that preloads a library on MPI's profiling interface.
// It flips a bit in the nth MPI message of over 1 KiB between two ranks.
func (m MPI) FlipBit(t testing.TB, from, to, nth int) string {
	t.Helper()
	m.Need(t)
	query := exec.Command("pkg-config", "--cflags", m.pkgConfig)
	query.Env = m.BuildEnvironment()
	flags, err := query.Output()
	if err != nil {
		t.Fatal(err)
	}
	library := filepath.Join(t.TempDir(), "flip.so")
	arguments := strings.Fields(fmt.Sprintf("%s -DFROM=%d -DTO=%d -DNTH=%d -shared -fPIC -xc -", flags, from, to, nth))
	compile := exec.Command(Need(t, "cc"), append(arguments, "-o", library)...)
	compile.Stdin = strings.NewReader(flipSource)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return "LD_PRELOAD=" + library
}

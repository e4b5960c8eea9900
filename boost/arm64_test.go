//go:build linux && amd64

package boost

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// onARM64 cross-compiles a package's tests and runs them under emulation.
func onARM64(t *testing.T, arguments ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("cross-compiles")
	}
	emulator, err := exec.LookPath("qemu-aarch64-static")
	if err != nil {
		emulator = mpitest.Need(t, "qemu-aarch64")
	}
	arguments = append([]string{"test", "-short", "-count=1", "-vet=off", "-exec", emulator}, arguments...)
	command := exec.CommandContext(t.Context(), mpitest.Need(t, "go"), arguments...)
	command.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestKernelOnARM64(t *testing.T) {
	t.Parallel()
	onARM64(t, "./internal/kernel/...", "./internal/portable")
}

// The compiler fuses multiplications with additions on arm64, which would change the last bits.
func TestSameModelsOnARM64(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "models")
	onARM64(t, ".", "-run", "^TestSampleModels$", "-args", "-models", path)
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if want := sampleModels(t); !bytes.Equal(got, want) {
		t.Errorf("arm64 trained\n%s\nand amd64\n%s", got, want)
	}
}

// A fused operation may change a model only now and then, so samples alone could miss it.
func TestNothingIsFusedOnARM64(t *testing.T) {
	if testing.Short() {
		t.Skip("cross-compiles")
	}
	t.Parallel()
	command := exec.CommandContext(t.Context(), mpitest.Need(t, "go"), "build", "-gcflags=-S", ".", "./cascade",
		"./internal/haarpool", "./internal/lanes", "./internal/search", "./internal/tablepool",
		"./channels", "./internal/aggregate", "./internal/passes", "./internal/portable")
	command.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	listing, err := command.CombinedOutput()
	if err != nil || !bytes.Contains(listing, []byte("FMULD")) {
		t.Fatalf("no listing: %v\n%.1000s", err, listing)
	}
	for _, line := range regexp.MustCompile(`\S+\tFN?M(ADD|SUB)[SD]\t.*`).FindAll(listing, -1) {
		t.Errorf("fused: %s", line)
	}
}

// The compiler's listing leaves out the assembly, where a fused instruction may also be written as a number.
func TestNoAssemblyIsFusedOnARM64(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("internal/kernel/simd/*_arm64.[sh]")
	if err != nil || len(files) == 0 {
		t.Fatalf("no assembly: %v", err)
	}
	named := regexp.MustCompile(`\bV?FN?(ML[AS]|MADD|MSUB)\w*`)
	encoded := regexp.MustCompile(`(?:ENCODE\(|WORD\s+\$\(?)(0x[[:xdigit:]]+)`)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range named.FindAll(text, -1) {
			t.Errorf("%s: %s is fused", file, name)
		}
		for _, match := range encoded.FindAllSubmatch(text, -1) {
			word, err := strconv.ParseUint(string(match[1]), 0, 32)
			// These are FMLA and FMLS by vector, the same by element, and the scalar FMADD and its kin.
			if err != nil || word&0xbf20fc00 == 0x0e20cc00 || word&0xaf80b400 == 0x0f801000 || word>>24 == 0x1f {
				t.Errorf("%s: %s is fused, or no instruction", file, match[1])
			}
		}
	}
}

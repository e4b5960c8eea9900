package e2e_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

var (
	binaries     string // This folder lasts for the whole suite.
	building     sync.Mutex
	checkout, _  = filepath.Abs(filepath.Join("..", ".."))
	launcherless = mpitest.MPI{Name: "nocgo"}
)

// build compiles the program once for each MPI implementation, or without cgo for launcherless.
func build(t testing.TB, m mpitest.MPI) string {
	t.Helper()
	cgo := "CGO_ENABLED=0"
	if m.Launcher != "" {
		m.Need(t)
		cgo = "CGO_ENABLED=1"
	}
	building.Lock()
	defer building.Unlock()
	path := filepath.Join(binaries, m.Name)
	if _, err := os.Stat(path); err != nil {
		command := exec.Command("go", "build", "-buildvcs=false", "-tags", m.Tags, "-o", path, ".")
		command.Dir, command.Env = checkout, append(m.BuildEnvironment(), cgo)
		run(t, command).must(t)
	}
	return path
}

// alone runs the program without a launcher.
func alone(t testing.TB, arguments ...string) outcome {
	t.Helper()
	return run(t, exec.CommandContext(t.Context(), build(t, mpitest.OpenMPI), arguments...))
}

// launch runs the program as so many ranks.
func launch(t testing.TB, m mpitest.MPI, ranks int, arguments ...string) outcome {
	t.Helper()
	return run(t, m.Command(t, ranks, build(t, m), arguments...))
}

// outcome is how a command ended.
type outcome struct {
	line, stdout, stderr string
	status               int
}

func run(t testing.TB, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("%v: %v\n%s", command, err, &stderr)
	}
	return outcome{command.String(), stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// must returns the standard output of a command that has to succeed.
func (o outcome) must(t testing.TB) string {
	t.Helper()
	if o.status != 0 {
		t.Fatalf("%s: exit status %d\n%s", o.line, o.status, o.stderr)
	}
	return o.stdout
}

// must stops the test at an error, as in must(os.ReadFile(path))(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func fromJSON[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// images is a set of grey images with labels 0 and 1.
type images struct {
	width, height  int
	pixels, labels []uint8
}

// synthetic returns noise whose positives, one in three, are a little brighter at the top left.
// The noise has few levels, so that values and errors often tie.
func synthetic(seed uint64, n, width, height int) images {
	random := rand.NewPCG(seed, 0)
	set := images{width: width, height: height}
	for i := range n {
		label := uint8(i % 3 / 2)
		set.labels = append(set.labels, label)
		for p := range width * height {
			pixel := 50 * uint8(random.Uint64()%5)
			if p%width < width/2 && p/width < height/2 {
				pixel += 25 * label
			}
			set.pixels = append(set.pixels, pixel)
		}
	}
	return set
}

func (s images) at(i int) []uint8 { return s.pixels[i*s.width*s.height:][:s.width*s.height] }

// write saves the set as x.npy and y.npy.
func (s images) write(t testing.TB, folder string) (x, y string) {
	t.Helper()
	x, y = filepath.Join(folder, "x.npy"), filepath.Join(folder, "y.npy")
	writeNumPy(t, x, s.pixels, len(s.labels), s.height, s.width)
	writeNumPy(t, y, s.labels, len(s.labels))
	return x, y
}

func writeNumPy[T uint8 | float64](t testing.TB, path string, values []T, shape ...int) {
	t.Helper()
	kind := "|u1"
	if binary.Size(T(0)) == 8 {
		kind = "<f8"
	}
	writeFile(t, path, must(binary.Append(ndarray.NumPyHeader(kind, shape...), binary.LittleEndian, values))(t))
}

func writeFile(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

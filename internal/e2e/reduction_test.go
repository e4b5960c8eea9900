package e2e_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// reductionData saves correlated rows around a large offset, as x.npy.
func reductionData(t *testing.T, rows, columns int) string {
	random, values := rand.New(rand.NewPCG(8, 8)), make([]float64, rows*columns)
	for row := range slices.Chunk(values, columns) {
		walk := 1e9
		for j := range row {
			walk += random.NormFloat64()
			row[j] = walk
		}
	}
	path := filepath.Join(t.TempDir(), "x.npy")
	writeNumPy(t, path, values, rows, columns)
	return path
}

func TestPCAAgreesWithNumPy(t *testing.T) {
	t.Parallel()
	const twin = `
import sys, numpy as np
x, got = np.load(sys.argv[1]) - 1e9, np.load(sys.argv[2])
values, vectors = np.linalg.eigh(np.cov(x.T))
want = vectors.T[::-1][:4]
want *= np.sign(want[range(4), abs(want).argmax(1)])[:, None]
np.testing.assert_allclose(got, want, atol=1e-10)
print(values[::-1][:4].tolist())`
	python := mpitest.Need(t, "/usr/bin/python3")
	x, components := reductionData(t, 5000, 70), filepath.Join(t.TempDir(), "components.npy")
	line := []string{"run", "pca", "--data", x, "--components", "4", "--json"}
	first := alone(t, append(line, "--threads", "1", "--save-components", components)...).must(t)
	second := launch(t, mpitest.OpenMPI, 4, append(line, "--threads", "2", "--topology", "tree")...).must(t)
	if second != first {
		t.Errorf("one rank gives\n%s\nand four give\n%s", first, second)
	}
	o := run(t, exec.CommandContext(t.Context(), python, "-c", twin, x, components))
	if strings.Contains(o.stderr, "ModuleNotFoundError") && os.Getenv("GRIDBOOST_REQUIRE_ALL") != "1" {
		t.Skip("NumPy is not installed")
	}
	got, want := fromJSON[struct{ Variances []float64 }](t, first).Variances, fromJSON[[]float64](t, o.must(t))
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a/b-1) < 1e-11 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// nginxHost is an nginx that serves a folder on loopback, from a prefix of its own.
type nginxHost struct {
	url, log string
	stop     func()
}

func startNginx(t *testing.T, folder, settings string) nginxHost {
	program, prefix := mpitest.Need(t, "/usr/sbin/nginx"), t.TempDir()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	address := listener.Addr().String()
	_ = listener.Close() // only its port is wanted
	writeFile(t, filepath.Join(prefix, "nginx.conf"), fmt.Appendf(nil, `
daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log access.log;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	server { listen %s; root %q; %s }
}`, address, folder, settings))
	command := exec.Command(program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr")
	server := startLive(t, command)
	h := nginxHost{"http://" + address + "/", filepath.Join(prefix, "access.log"), sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGKILL) // it may have ended
		<-server.ended
	})}
	t.Cleanup(h.stop)
	server.pollUntil(func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return h
}

// awaitChunks waits until the host has served more than the header and the ranks' samples.
func (h nginxHost) awaitChunks(j *liveJob) {
	j.pollUntil(func() bool {
		log, _ := os.ReadFile(h.log) // it is there once nginx listens
		return strings.Count(string(log), " 206 262144 ") >= 4
	})
}

func TestNginxDataHosts(t *testing.T) {
	x := reductionData(t, 200*1024, 32) // 200 chunks of 262144 bytes
	folder := filepath.Dir(x)
	want := alone(t, "run", "pca", "--data", x, "--json").must(t)
	// The limit holds for each request, and makes the pass last long enough to be disturbed.
	const paced = "limit_rate 2m; sendfile on; sendfile_max_chunk 64k;"
	start := func(t *testing.T, a, b nginxHost, flags ...string) *liveJob {
		line := append([]string{"run", "pca", "--data", "x.npy", "--host", a.url, "--host", b.url, "--json",
			"--threads", "1"}, flags...)
		return launchLive(t, mpitest.OpenMPI, 3, line...)
	}
	sideBySide(t, map[string]func(*testing.T){
		"one of two stops": func(t *testing.T) {
			a, b, report := startNginx(t, folder, paced), startNginx(t, folder, paced),
				filepath.Join(t.TempDir(), "run.json")
			job := start(t, a, b, "--report", report)
			a.awaitChunks(job)
			a.stop()
			if o := job.end(); o.must(t) != want || !strings.Contains(o.stderr, a.url+"x.npy: ") {
				t.Errorf("another result, or no warning:\n%s", o.stderr)
			}
			counts := fromJSON[struct{ Counts map[string]int }](t, string(must(os.ReadFile(report))(t))).Counts
			if counts["bytes_from "+a.url]+counts["bytes_from "+b.url] != 200*262144 ||
				counts["failures_at "+a.url] == 0 {
				t.Errorf("the counts are %v", counts)
			}
		},
		"both stop": func(t *testing.T) {
			a, b := startNginx(t, folder, paced), startNginx(t, folder, paced)
			job := start(t, a, b, "--host-timeout", "1s")
			a.awaitChunks(job)
			a.stop()
			b.stop()
			job.end().endsWith(t, 1, "no data host can be read: "+a.url+"x.npy: .*; "+b.url)
		},
		"neither will do": func(t *testing.T) {
			a, b := startNginx(t, folder, "max_ranges 0;"), startNginx(t, t.TempDir(), "")
			start(t, a, b).end().endsWith(t, 2, "ignores range requests.*404 Not Found")
		},
	})
}

package supervise

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A phase starts with a signal, if it has one, and lasts for some ticks in one state.
type phase struct {
	signal os.Signal
	state  string
	ticks  int
	silent bool // Rank 0 gives no heartbeat.
}

// transcript lists the signals that the launcher gets, each with its tick, up to the first SIGKILL.
func transcript(patience int, phases []phase) string {
	m, tick := monitor{patience: patience}, 0
	var heartbeat time.Time
	var sent []string
	for _, p := range phases {
		if p.signal != nil {
			m.receive(p.signal)
		}
		for range p.ticks {
			tick++
			if !p.silent {
				heartbeat = heartbeat.Add(time.Second)
			}
			s := m.tick(p.state, heartbeat)
			if s != 0 {
				sent = append(sent, fmt.Sprintf("%s@%d", unix.SignalName(s), tick))
			}
			if s == syscall.SIGKILL {
				return strings.Join(sent, " ")
			}
		}
	}
	return strings.Join(sent, " ")
}

func TestMonitor(t *testing.T) {
	const usr2, term, interrupt = syscall.SIGUSR2, syscall.SIGTERM, syscall.SIGINT
	for name, c := range map[string]struct {
		patience int
		phases   []phase
		want     string
	}{
		"a healthy job":       {10, []phase{{nil, Starting, 99, true}, {nil, Running, 99, false}}, ""},
		"an early stop waits": {10, []phase{{usr2, Starting, 40, false}, {nil, Running, 1, false}}, "SIGUSR1@41"},
		"a stop is repeated": {
			10, []phase{{term, Running, 30, false}, {nil, "75", 25, false}}, "SIGUSR1@1 SIGUSR1@26",
		},
		"an early cancellation": {
			0, []phase{{term, Starting, 1, true}, {nil, Running, 99, false}}, "SIGTERM@1 SIGKILL@26",
		},
		"a second Ctrl-C": {
			10, []phase{{interrupt, Running, 1, false}, {interrupt, Running, 1, false}}, "SIGUSR1@1 SIGTERM@2",
		},
		"rank 0 dies":             {10, []phase{{nil, Running, 1, false}, {nil, Running, 20, true}}, "SIGTERM@12"},
		"rank 0 dies in MPI_Init": {10, []phase{{nil, Starting, 1, false}, {nil, Starting, 20, true}}, "SIGTERM@12"},
		"the launcher stays":      {10, []phase{{nil, "0", 99, false}}, "SIGTERM@26 SIGKILL@51"},
		"a batch job may hang":    {0, []phase{{nil, Running, 1, false}, {nil, "0", 999, true}}, ""},
	} {
		if got := transcript(c.patience, c.phases); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEnsureFlag(t *testing.T) {
	for _, c := range []struct{ line, value, after string }{
		{"mpirun -- g train", "new", "mpirun -- g train --f new"},
		{"srun g train --f a --f=b", "b", "srun g train --f a --f=b"},
		{"srun g train --f=a --f b", "b", "srun g train --f=a --f b"},
		{"mpirun -- g run exec -- p --f a", "new", "mpirun -- g run exec --f new -- p --f a"},
	} {
		j := Job{Line: strings.Fields(c.line)}
		if value := j.ensureFlag("--f", "new"); value != c.value || !slices.Equal(j.Line, strings.Fields(c.after)) {
			t.Errorf("%s: got %q and %q", c.line, value, j.Line)
		}
	}
}

func TestResetEmptiesOnlyAStatusFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "status")
	for text, isStatus := range map[string]bool{"0\n": true, "running\n": true, "1,2\n": false, "1\n2\n": false} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		err := StatusFile(path).reset()
		if left, _ := os.ReadFile(path); (err == nil) != isStatus || (len(left) == 0) != isStatus {
			t.Errorf("%q became %q, with the error %v", text, left, err)
		}
	}
	if StatusFile(filepath.Dir(path)).reset() == nil {
		t.Error("a folder passes for a status file")
	}
}

// mockMPIRun prints its arguments, and writes OUTCOME to the status file, which is the last of them.
const mockMPIRun = `#!/bin/bash
[[ $1 != --version ]] || exec echo "$VERSION"
echo "$*"
[[ -z $OUTCOME ]] || echo "$OUTCOME" >"${!#}"
`

func TestSurvive(t *testing.T) {
	launcher := filepath.Join(t.TempDir(), "mpirun")
	if err := os.WriteFile(launcher, []byte(mockMPIRun), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		version, outcome, patience string
		status                     int
		output                     string
	}{
		{"mpirun (OpenRTE) 4.1.4", "75", "", 75, "--enable-recovery g train --survive --status-file /"},
		{"mpirun (Open MPI) 5.0.11", "0", "", 0, "--with-ft ulfm g train --survive"},
		{"mpirun (Open MPI) 4.1.4", "running", "", 1, "survive: rank 0 did not finish"},
		{"mpirun (Open MPI) 4.1.4", "", "", 1, "survive: the job did not start"},
		{"mpirun (Open MPI) 4.1.4", "0", "2m", 2, "survive: SURVIVE_PATIENCE must be"},
		{"HYDRA build details", "0", "", 2, "is not Open MPI's mpirun"},
	} {
		t.Setenv("VERSION", c.version)
		t.Setenv("OUTCOME", c.outcome)
		t.Setenv("SURVIVE_PATIENCE", c.patience)
		var output strings.Builder
		j := Job{Line: []string{launcher, "g", "train"}, Stdout: &output, Stderr: &output}
		status := j.Survive()
		left, _ := os.ReadDir(".")
		if status != c.status || !strings.Contains(output.String(), c.output) || len(left) > 0 {
			t.Errorf("%+v: got status %d and %q, and %v is left", c, status, &output, left)
		}
	}
}

// Package doctor finds out how a job was launched, and what would spoil or slow a run on it.
package doctor

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gridboost/gridboost/internal/sys/host"
)

// Facts is what a rank knows about itself.
type Facts struct {
	Host string `json:"host"`
	// CPUs is the affinity mask. It spans Cores physical cores of the host's HostCores, both 0 if unknown.
	CPUs      []int   `json:"cpus"`
	Cores     int     `json:"cores"`
	HostCores int     `json:"host_cores"`
	CPUQuota  float64 `json:"cpu_quota,omitempty"`
	MPI       string  `json:"mpi"`
	// Build is the executable's SHA-256, unless BuildError says why it could not be read.
	Build      string `json:"build"`
	BuildError string `json:"build_error,omitempty"`
}

// Probe describes the calling process, which is linked with the given MPI library.
func Probe(library string) Facts {
	info := host.Probe()
	f := Facts{Host: info.Name, CPUs: info.CPUs, CPUQuota: info.CPUQuota, MPI: library}
	f.Cores, f.HostCores = countCores(info.CPUs)
	var err error
	if f.Build, err = hashExecutable(); err != nil {
		f.BuildError = err.Error()
	}
	return f
}

// countCores counts a core once, however many hardware threads it has.
func countCores(cpus []int) (usable, all int) {
	const siblings = "/sys/devices/system/cpu/cpu%s/topology/thread_siblings_list"
	distinct := func(paths []string) int {
		cores := map[string]bool{}
		for _, path := range paths {
			if list, err := os.ReadFile(path); err == nil {
				cores[string(list)] = true
			}
		}
		return len(cores)
	}
	var own []string
	for _, cpu := range cpus {
		own = append(own, fmt.Sprintf(siblings, fmt.Sprint(cpu)))
	}
	every, _ := filepath.Glob(fmt.Sprintf(siblings, "[0-9]*")) // the pattern is well formed
	return distinct(own), distinct(every)
}

func hashExecutable() (string, error) {
	// On Linux this is the running program even if a new build has taken its name.
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		var path string
		if path, err = os.Executable(); err == nil {
			program, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", sha256.Sum256(program)), nil
}

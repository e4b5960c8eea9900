// Package host finds the processors and memory a rank may use, and divides them among ranks.
package host

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/shm"
)

// Info is what one rank may use on its host.
type Info struct {
	Name string `json:"name"`
	PID  int    `json:"pid"`
	// CPUs is the affinity mask.
	CPUs []int `json:"cpus"`
	// CPUQuota is the control group's limit in processors, or 0 if it has none.
	CPUQuota float64 `json:"cpu_quota,omitempty"`
	// Memory is how many more bytes this process can take, or 0 if that is unknown.
	Memory int64 `json:"memory,omitempty"`
	// HostMemory is what the ranks on this host can take together. It is 0 unless a ulimit makes Memory less.
	HostMemory int64 `json:"host_memory,omitempty"`
	// Directory is set by a rank that offers to share memory.
	Directory shm.Address `json:"directory,omitzero"`
}

// Probe describes the calling process, at this moment.
func Probe() Info {
	name, err := os.Hostname()
	if err != nil {
		name = "localhost"
	}
	cpus := affinity()
	if len(cpus) == 0 {
		for cpu := range runtime.NumCPU() {
			cpus = append(cpus, cpu)
		}
	}
	root := os.DirFS("/")
	// Each thread that is yet to start maps a stack, and Go maps its heap in large steps.
	const stackBytes, otherThreads, heapStep = 8 << 20, 8, 64 << 20
	own := ulimitRoom(root, stackBytes*int64(len(cpus)+otherThreads)+heapStep)
	together := min(systemMemory(), memoryRoom(root), slurmMemory(os.Getenv))
	info := Info{Name: name, PID: os.Getpid(), CPUs: cpus, CPUQuota: cpuQuota(root), Memory: known(min(together, own))}
	if own < together {
		info.HostMemory = known(together)
	}
	return info
}

// known keeps 0 for a memory that is unknown.
func known(memory int64) int64 {
	if memory == unlimited {
		return 0
	}
	return max(memory, 1)
}

// Room is the memory that this process may take under a budget. Either is 0 if it is unknown.
func Room(budget int64) int64 {
	free := Probe().Memory
	return min(cmp.Or(budget, free), cmp.Or(free, budget))
}

// Threads says how many threads each rank should run, which is at least one. Every processor
// goes to one of the working ranks that may use it, and a quota is split among those on the host.
func Threads(ranks []Info, working []bool) []int {
	threads := make([]int, len(ranks))
	for _, workers := range workersByHost(ranks, working) {
		assignCPUs(ranks, workers, threads)
		for place, rank := range workers {
			if quota := int(math.Ceil(ranks[rank].CPUQuota)); quota > 0 {
				share := (quota + len(workers) - 1 - place) / len(workers)
				threads[rank] = min(threads[rank], share)
			}
		}
	}
	for rank := range threads {
		threads[rank] = max(threads[rank], 1)
	}
	return threads
}

// assignCPUs gives each processor to the eligible rank that has the fewest so far.
// Processors that few ranks may use go first, so that a rank with a narrow mask still gets its share.
func assignCPUs(ranks []Info, workers, threads []int) {
	eligible := map[int][]int{}
	var cpus []int
	for _, rank := range workers {
		for _, cpu := range ranks[rank].CPUs {
			if eligible[cpu] == nil {
				cpus = append(cpus, cpu)
			}
			eligible[cpu] = append(eligible[cpu], rank)
		}
	}
	slices.SortStableFunc(cpus, func(a, b int) int { return len(eligible[a]) - len(eligible[b]) })
	for _, cpu := range cpus {
		leastLoaded := slices.MinFunc(eligible[cpu], func(a, b int) int { return threads[a] - threads[b] })
		threads[leastLoaded]++
	}
}

// MemoryShares splits each host's memory evenly among its working ranks.
// The share is 0 for a rank that does not work, and where the memory is unknown.
func MemoryShares(ranks []Info, working []bool) []int64 {
	shares := make([]int64, len(ranks))
	for _, workers := range workersByHost(ranks, working) {
		for _, rank := range workers {
			if own := ranks[rank].Memory; own > 0 {
				shares[rank] = min(max(cmp.Or(ranks[rank].HostMemory, own)/int64(len(workers)), 1), own)
			}
		}
	}
	return shares
}

func workersByHost(ranks []Info, working []bool) map[string][]int {
	hosts := map[string][]int{}
	for rank, info := range ranks {
		if working[rank] {
			hosts[info.Name] = append(hosts[info.Name], rank)
		}
	}
	return hosts
}

// BindingWarning says that the process runs several threads on one processor, or is empty if it does not.
func (i Info) BindingWarning(threads int) string {
	if threads < 2 || len(i.CPUs) != 1 {
		return ""
	}
	return fmt.Sprintf("%d threads are bound to one core on %s, where they take turns: "+
		"pass --bind-to none to mpirun or --cpus-per-task to srun, or use --threads 1", threads, i.Name)
}

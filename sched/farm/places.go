package farm

import (
	"cmp"
	"math"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// header is what a rank needs to know before the data.
type header struct {
	Places []Place
	Sites  []string
	Sizes  []int // of the parts of the data
	// Processors counts those that the ranks may use, by host.
	Processors map[string]int
}

// place divides each host's processors and memory among its ranks.
func place(config Config, hosts []host.Info) *header {
	works, workers := make([]bool, len(hosts)), 0
	for rank := range works {
		if works[rank] = rank > 0 || config.MasterWorks || len(hosts) == 1; works[rank] {
			workers++
		}
	}
	// A master that only deals needs memory too, though little next to a worker's.
	threads, memory := host.Threads(hosts, works), host.MemoryShares(hosts, works)
	h := &header{Processors: processors(hosts)}
	for rank, info := range hosts {
		const usable = 0.85 // leaves room for that master, the system and the libraries
		share := cmp.Or(memory[rank], info.Memory)
		h.Places = append(h.Places, Place{
			Rank: rank, Host: info.Name, Works: works[rank], Workers: workers,
			Threads: cmp.Or(config.Threads, threads[rank]), Memory: cmp.Or(config.Memory, int64(usable*float64(share))),
		})
		h.Sites = append(h.Sites, siteOf(config.Sites, rank, info.Name))
	}
	return h
}

func processors(ranks []host.Info) map[string]int {
	usable, counts := map[string]map[int]bool{}, map[string]int{}
	for _, info := range ranks {
		if usable[info.Name] == nil {
			usable[info.Name] = map[int]bool{}
		}
		for _, cpu := range info.CPUs {
			usable[info.Name][cpu] = true
		}
		counts[info.Name] = len(usable[info.Name])
		if info.CPUQuota > 0 {
			counts[info.Name] = min(counts[info.Name], int(math.Ceil(info.CPUQuota)))
		}
	}
	return counts
}

func (h *header) ranks() []protocol.Rank {
	ranks := make([]protocol.Rank, len(h.Places))
	for rank, p := range h.Places {
		ranks[rank] = protocol.Rank{Site: h.Sites[rank], Weight: float64(p.Threads)}
	}
	return ranks
}

package farm

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/shm"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/trace"
)

// assignment is what rank 0 tells each rank about its part in the job.
type assignment struct {
	Place    Place
	Site     string
	Position protocol.Position
	// Processors counts those that the ranks on its host may use together.
	Processors int
	// On its host, the threads of the workers may outnumber the processors, and so may the ranks.
	// It is Dedicated if there is a processor for every thread, the master's included.
	Oversubscribed, RanksShareCores, Dedicated bool

	// Directory is that of the ranks with which it shares memory, if there are any. HasNeighbours says that there
	// should be, and WithRankZero that rank 0 is among them. Source is the rank that relays values to them.
	Directory                   shm.Address
	HasNeighbours, WithRankZero bool
	Source                      int

	// TraceLimit is the number of intervals that it may keep for the trace, or zero if there is none.
	TraceLimit int
}

// assign divides each host's processors and memory among its ranks, and arranges them in the topology.
func assign(config Config, hosts []host.Info) ([]assignment, error) {
	works, workers := make([]bool, len(hosts)), 0
	for rank := range works {
		if works[rank] = rank > 0 || config.MasterWorks || len(hosts) == 1; works[rank] {
			workers++
		}
	}
	// A master that only deals needs memory too, though little next to a worker's.
	threads, memory := host.Threads(hosts, works), host.MemoryShares(hosts, works)
	assignments, ranks := make([]assignment, len(hosts)), make([]protocol.Rank, len(hosts))
	ranksOn, threadsOn := map[string]int{}, map[string]int{}
	for rank, info := range hosts {
		const usable = 0.85 // This leaves room for that master, the system and the libraries.
		share, a := cmp.Or(memory[rank], info.Memory), &assignments[rank]
		a.Place = Place{
			Rank: rank, Host: info.Name, Works: works[rank], Workers: workers,
			Threads: cmp.Or(config.Threads, threads[rank]), Memory: cmp.Or(config.Memory, int64(usable*float64(share))),
		}
		a.Site = siteOf(config.Sites, rank, info.Name)
		weight := float64(a.Place.Threads)
		ranks[rank] = protocol.Rank{Site: a.Site, Host: info.Name, Weight: weight, Absent: info.Name == ""}
		ranksOn[info.Name]++
		threadsOn[info.Name] += a.Place.Threads * bit(works[rank])
	}
	layout, err := protocol.NewLayout(config.protocol(), ranks)
	if err != nil {
		return nil, err
	}
	counts, anyShares := processors(hosts), false
	for name, count := range counts {
		anyShares = anyShares || name != "" && ranksOn[name] > count
	}
	for rank, info := range hosts {
		a, count := &assignments[rank], counts[info.Name]
		a.Processors, a.Position = count, layout.Position(rank)
		a.Oversubscribed, a.RanksShareCores = threadsOn[info.Name] > count, ranksOn[info.Name] > count
		a.Dedicated = threadsOn[info.Name]+bit(!works[0] && info.Name == hosts[0].Name) <= count
		a.Position.Oversubscribed = anyShares
		if config.OnTrace != nil {
			a.TraceLimit = trace.Limit(len(hosts))
		}
	}
	assignSources(assignments, hosts, config.Elastic())
	return assignments, nil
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

// warnOfBinding warns of the first worker whose threads share one processor.
func (m *master) warnOfBinding() {
	for rank, info := range m.hosts {
		place, simulated := m.assignments[rank].Place, info.PID == 0
		if text := info.BindingWarning(place.Threads); text != "" && place.Works && !simulated {
			m.config.Warn(WarnLauncher, fmt.Sprintf("rank %d: %s", rank, text))
			return
		}
	}
}

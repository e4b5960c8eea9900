package extsort

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched/farm"
)

const (
	minMemory      = 2 << 20
	unknownMemory  = 256 << 20
	defaultRunSize = 8 << 20  // A thread's share of a run is this long, as more falls out of the cache.
	targetRuns     = 128      // Larger inputs get longer runs instead of more runs.
	writeBuffer    = 1 << 20  // Each thread has a buffer of this size.
	minRead        = 32 << 10 // A merge reads at least this much from a run at a time.
	maxRead        = 512 << 10
	maxFanIn       = 1024
	itemsPerRound  = 32       // A round has this many items for each worker.
	blockSize      = 64 << 10 // This is the largest page size of common hosts.
)

// setup is what rank 0 tells the others. Apart from the Input it may differ after a resume.
type setup struct {
	Input      input
	Folder     workdir.Dir
	Durable    bool // Durable syncs the output of every task, because a checkpoint may follow it.
	KeepPasses bool

	// Buffer is each rank's room for records, in bytes.
	Buffer int
	// RunLength and MergeLength are the records in an item of the first pass, and of a merge.
	RunLength, MergeLength int64
	FanIn, Items           int
}

// chooseSizes chooses sizes that suit the worker with the least memory.
func (s *setup) chooseSizes(places []farm.Place, runSize int64, warn func(farm.WarningKind, string)) {
	budget, threads, workers := int64(math.MaxInt64), int64(1), int64(max(places[0].Workers, 1))
	for _, p := range places {
		if p.Works {
			budget = min(budget, cmp.Or(max(p.Memory, 0), budget))
			threads = max(threads, int64(p.Threads))
		}
	}
	if budget == math.MaxInt64 {
		budget = unknownMemory
	}
	const unloadedCode = 3 << 20
	own := host.PeakResident() + unloadedCode
	room := (budget - own) / 8 * 7 // An eighth is left for the garbage collector.
	if room < minMemory {
		const format = "a rank's budget of %v cannot be kept: the program takes about %v, and the sort at least %v"
		warn(farm.WarnMemory, fmt.Sprintf(format, host.Bytes(budget), host.Bytes(own), host.Bytes(minMemory)))
	}
	s.divideMemory(max(room, minMemory), workers, threads, runSize)
}

func (s *setup) divideMemory(room, workers, threads, runSize int64) {
	size := int64(s.Input.RecordSize)
	total := s.Input.Records * size
	share := total
	if workers > 1 {
		share = max(total/(8*workers), 1<<20)
	}
	if runSize == 0 {
		runSize = min(max(defaultRunSize*threads, total/targetRuns), share)
	}
	const perEntry = 16 // This includes its scratch copy.
	writing := max(min(room/8, writeBuffer*threads), size)
	s.RunLength = aligned(min(runSize/size, (room-writing-size)/(size+perEntry), maxEntries))
	s.RunLength = max(min(s.RunLength, s.Input.Records), 1)

	runs := ceilDiv(s.Input.Records, s.RunLength)
	sorting, merging := (s.RunLength+1)*size+writing, threads*(min(runs, maxFanIn)+1)*maxRead
	s.Buffer = int(min(room-perEntry*s.RunLength, max(sorting, merging)))
	s.FanIn = min(max(s.Buffer/int(threads*max(minRead, size))-1, 2), maxFanIn)
	s.MergeLength = aligned(min(share, 8*defaultRunSize*threads) / size)
	s.Items = int(itemsPerRound * workers)
}

// aligned rounds a number of records down to a round one, so that runs match the chunks of a Sample. It is at least 1.
func aligned(records int64) int64 {
	const unit = 1024
	if records < unit {
		return max(records, 1)
	}
	return records / unit * unit
}

func ceilDiv[T int | int64](a, b T) T { return (a + b - 1) / b }

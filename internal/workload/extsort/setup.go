package extsort

import (
	"fmt"
	"math"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/workload/workdir"
	"github.com/gridboost/gridboost/sched/farm"
)

const (
	leastMemory   = 2 << 20
	unknownMemory = 256 << 20
	usualRun      = 8 << 20  // for each thread; longer runs fall out of the cache
	usualRuns     = 128      // larger inputs get longer runs instead of more
	writeBuffer   = 1 << 20  // for each thread
	leastRead     = 32 << 10 // from each run in a merge
	longestRead   = 512 << 10
	maxFanIn      = 1024
	itemsPerRound = 32 // for each worker
)

// setup is what rank 0 tells the others. Apart from the Input it may differ after a resume.
type setup struct {
	Input      input
	Folder     workdir.Dir
	Durable    bool // a checkpoint may follow any task
	KeepPasses bool

	// Buffer is each rank's room for records, in bytes.
	Buffer int
	// Run and Piece are the records in an item of the first pass, and of a merge.
	Run, Piece   int64
	FanIn, Items int
}

// fit chooses sizes that suit the worker with the least memory.
func (s *setup) fit(places []farm.Place, runSize int64, notice func(string)) {
	budget, threads, workers := int64(math.MaxInt64), int64(1), int64(max(places[0].Workers, 1))
	for _, p := range places {
		if p.Works && p.Memory > 0 {
			budget = min(budget, p.Memory)
		}
		if p.Works {
			threads = max(threads, int64(p.Threads))
		}
	}
	if budget == math.MaxInt64 {
		budget = unknownMemory
	}
	const codeToCome = 3 << 20
	own := host.PeakResident() + codeToCome
	room := (budget - own) / 8 * 7 // an eighth is for garbage
	if room < leastMemory && notice != nil {
		notice(fmt.Sprintf("warning: a rank's budget of %v cannot be kept: the program takes about %v, and the sort at least %v",
			host.Bytes(budget), host.Bytes(own), host.Bytes(leastMemory)))
	}
	s.divide(max(room, leastMemory), workers, threads, runSize)
}

func (s *setup) divide(room, workers, threads, runSize int64) {
	size := int64(s.Input.RecordSize)
	total := s.Input.Records * size
	share := total
	if workers > 1 {
		share = max(total/(8*workers), 1<<20)
	}
	if runSize == 0 {
		runSize = min(max(usualRun*threads, total/usualRuns), share)
	}
	const perEntry = 16 // with its scratch copy
	writing := max(min(room/8, writeBuffer*threads), size)
	s.Run = aligned(min(runSize/size, (room-writing-size)/(size+perEntry), maxEntries))
	s.Run = max(min(s.Run, s.Input.Records), 1)

	runs := ceilDiv(s.Input.Records, s.Run)
	s.Buffer = int(min(room-perEntry*s.Run, max((s.Run+1)*size+writing, threads*(min(runs, maxFanIn)+1)*longestRead)))
	s.FanIn = min(max(s.Buffer/int(threads*max(leastRead, size))-1, 2), maxFanIn)
	s.Piece = aligned(min(share, 8*usualRun*threads) / size)
	s.Items = int(itemsPerRound * workers)
}

// aligned rounds a number of records down so that tasks seldom write to the same page. It is at least 1.
func aligned(records int64) int64 {
	const unit = 1024
	if records < unit {
		return max(records, 1)
	}
	return records / unit * unit
}

func ceilDiv[T int | int64](a, b T) T { return (a + b - 1) / b }

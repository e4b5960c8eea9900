package record

import (
	"crypto/sha256"
	"fmt"

	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// PlatformName is a name followed by a short hash of the platform. The hash stays the same when
// only the number of workers changes, so that the runs of one scaling curve have one name.
func PlatformName(name string, platform sim.Platform) string {
	file, _ := sim.EncodePlatform(platform.Resized(sim.MaxWorkers)) // A checked platform has only finite numbers.
	sum := sha256.Sum256(file)
	return fmt.Sprintf("%s-%x", name, sum[:3])
}

// VirtualSeconds is the time of a simulated job, from loading the data to its last result.
func VirtualSeconds(times *farm.Record) float64 {
	seconds := times.Setup
	for _, round := range times.Rounds {
		seconds += round
	}
	return seconds
}

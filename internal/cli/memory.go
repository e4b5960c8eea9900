package cli

import (
	"fmt"
	"math"
	"runtime/debug"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// The memory plans allow an eighth for garbage, and nothing for what the readers leave behind.

func limitGarbage()   { debug.SetGCPercent(10) }
func releaseGarbage() { debug.FreeOSMemory() }

func describeMemory(plan boost.MemoryPlan) string {
	text := fmt.Sprintf("%s on %s of %s; memory per rank: %v of %v", counted(plan.Features, "feature"), counted(plan.Workers, "worker"),
		counted(plan.Threads, "thread"), host.Bytes(min(plan.Fixed+plan.Prepared, plan.Budget)), host.Bytes(plan.Budget))
	if fitting := plan.Fitting(); fitting < 1 {
		text += fmt.Sprintf("; %.0f%% of the features are recomputed every round (%v would hold them all)",
			math.Ceil(100*(1-fitting)), host.Bytes(plan.Fixed+plan.Prepared))
	}
	return text
}

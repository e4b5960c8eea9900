//go:build !unix

package host

import "time"

// PeakResident is unknown on this system.
func PeakResident() int64 { return 0 }

// CPUTime is unknown on this system.
func CPUTime() time.Duration { return 0 }

// ThreadTime is unknown on this system.
func ThreadTime() time.Duration { return 0 }

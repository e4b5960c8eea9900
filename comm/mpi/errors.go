package mpi

import "fmt"

// AbortError is what the calls of a World that never exits return after an Abort on any rank.
type AbortError struct {
	_ struct{} // This makes literals name their fields.

	// Status is what Abort was given. Other ranks get its lowest byte, as an exit would.
	Status int
}

func (e AbortError) Error() string {
	return fmt.Sprintf("the job was aborted with status %d", e.Status)
}

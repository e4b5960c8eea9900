// Package rules holds the parts of the comm.Comm contract that every implementation shares.
package rules

import (
	"fmt"

	"github.com/gridboost/gridboost/comm"
)

// CheckSend reports what is wrong with a Send in a job of size ranks.
func CheckSend(to int, tag comm.Tag, size int) error {
	if to < 0 || to >= size {
		return fmt.Errorf("cannot send to rank %d: ranks go from 0 to %d", to, size-1)
	}
	if tag < 0 || tag > comm.MaxTag {
		return fmt.Errorf("cannot send with tag %d: tags go from 0 to %d", tag, comm.MaxTag)
	}
	return nil
}

// CheckBcast reports whether rank may broadcast.
func CheckBcast(rank int) error {
	if rank != 0 {
		return fmt.Errorf("rank %d cannot broadcast: only rank 0 may", rank)
	}
	return nil
}

// CheckRecv refuses a Recv that names a rank or tag no message can have.
func CheckRecv(from int, tag comm.Tag, size int) error {
	if from != comm.AnyRank && (from < 0 || from >= size) {
		return fmt.Errorf("cannot receive from rank %d: ranks go from 0 to %d", from, size-1)
	}
	if tag != comm.AnyTag && tag != comm.Broadcast && (tag < 0 || tag > comm.MaxTag) {
		return fmt.Errorf("cannot receive tag %d: tags go from 0 to %d", tag, comm.MaxTag)
	}
	return nil
}

// Matches reports whether Recv(from, tag) accepts message.
func Matches(message comm.Message, from int, tag comm.Tag) bool {
	return (from == comm.AnyRank || from == message.From) && (tag == comm.AnyTag || tag == message.Tag)
}

package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gridboost/gridboost/comm/mpi"
)

const aloneHint = "add --alone, or set GRIDBOOST_ALONE=1, to run it as one process without MPI"

// claimRank refuses to start MPI in a rank that is known to have started it before, where MPI_Init would abort.
func claimRank() error {
	if markedBefore() || launcherHungUp() {
		return errors.New("an earlier program in this rank has started MPI, which a rank can do only once: " +
			aloneHint)
	}
	return nil
}

// markedBefore leaves a mark in the folder that Open MPI 4 keeps for the length of a job, and reports an earlier one.
func markedBefore() bool {
	folder := os.Getenv("OMPI_MCA_orte_jobfam_session_dir")
	if folder == "" {
		return false
	}
	// The transports' key is random for each job, so the mark of a killed job cannot match.
	rank := fmt.Sprintln(os.Getenv("OMPI_MCA_orte_precondition_transports"),
		os.Getenv("PMIX_NAMESPACE"), os.Getenv("PMIX_RANK"))
	mark := filepath.Join(folder, fmt.Sprintf("gridboost-%.8x", sha256.Sum256([]byte(rank))))
	return errors.Is(os.Mkdir(mark, 0o700), fs.ErrExist)
}

// launcherHungUp reports whether MPICH's launcher has closed this rank's connection, as it does at MPI_Finalize.
func launcherHungUp() bool {
	descriptor, err := strconv.ParseInt(os.Getenv("PMI_FD"), 10, 32)
	if err != nil || !strings.HasPrefix(mpi.Library(), "MPICH") {
		return false
	}
	polled := []unix.PollFd{{Fd: int32(descriptor)}}
	_, err = unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&unix.POLLHUP != 0
}

package host

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

// EndSibling kills another rank of this job, if it runs on this host. A process number may have been
// reused, or belong to another container, so the process must have this one's parent and program.
func EndSibling(other Info) {
	name, _ := os.Hostname()
	if other.Name != name || other.PID <= 0 || other.PID == os.Getpid() {
		return
	}
	process, err := os.FindProcess(other.PID) // holds on to this very process, where the system allows
	if err == nil && isSibling(other.PID) {
		_ = process.Kill() // it may have ended by itself
	}
}

func isSibling(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	theirs, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	ours, err := os.Readlink("/proc/self/exe")
	return err == nil && theirs == ours && bytes.Contains(status, []byte("\nPPid:\t"+strconv.Itoa(os.Getppid())+"\n"))
}

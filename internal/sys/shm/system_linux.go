package shm

import (
	"os"

	"golang.org/x/sys/unix"
)

// create relies on Linux, which lets processes attach a System V segment that is marked for removal.
func create(size int) (mapping []byte, id int, err error) {
	if id, err = unix.SysvShmGet(unix.IPC_PRIVATE, size, 0o600); err != nil {
		return nil, 0, err
	}
	mapping, err = unix.SysvShmAttach(id, 0, 0)
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) // The owner of a segment may always remove it.
	return mapping, id, err
}

func attach(id int, writable bool) ([]byte, error) {
	if writable {
		return unix.SysvShmAttach(id, 0, 0)
	}
	return unix.SysvShmAttach(id, 0, unix.SHM_RDONLY)
}

func detach(mapping []byte) { _ = unix.SysvShmDetach(mapping) }

// protect turns a stray write into a fault on the rank that makes it.
func protect(memory []byte) { _ = unix.Mprotect(memory, unix.PROT_READ) }

// scope tells containers apart that have one host name but do not share segments.
func scope() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/ipc")
	return namespace + string(boot)
}

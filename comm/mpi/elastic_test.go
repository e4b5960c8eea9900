//go:build cgo

package mpi

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/internal/commtest"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestRanksFailAndJoin(t *testing.T) {
	for _, library := range []mpitest.MPI{mpitest.OpenMPI, mpitest.OpenMPI5} {
		t.Run(library.Name, func(t *testing.T) {
			binary := newJob(t, library).binary
			plain, recovering := library.OverTCP().WithSlots(6), library.Recovering()
			for _, c := range []struct {
				name, program   string
				launcher        mpitest.MPI
				ranks, finished int
			}{
				{"flood in shared memory", "flood", recovering, 3, 2},
				{"flood over TCP", "flood", recovering.OverTCP(), 3, 2},
				{"death in mid-message", "cut off", recovering, 3, 2},
				{"death in mid-message over TCP", "cut off", recovering.OverTCP(), 3, 2},
				{"panic at the very end", "late panic", recovering, 3, 2},
				{"abort", "abort by message", recovering, 3, 0},
				{"spawn", "spawn", plain, 2, 5},
				{"spawn under recovery", "spawn", plain.Recovering(), 2, 5},
			} {
				t.Run(c.name, func(t *testing.T) {
					if library.Name == mpitest.OpenMPI5.Name && c.name == "death in mid-message over TCP" {
						t.Skip("the survivor crashes inside Open MPI 5.0.11")
					}
					if library.Name == mpitest.OpenMPI5.Name && c.name == "spawn under recovery" {
						c.program, c.finished = "no spawn", 2
					}
					output, status := job{launcher: c.launcher, binary: binary}.run(t, c.ranks, c.program, 1<<20)
					// A launcher that had to be stopped has a status of 1.
					if strings.Count(output, "finished\n") != c.finished ||
						status == 1 || status != 0 && c.program == "spawn" {
						t.Errorf("want %d ranks to finish, got exit status %d\n%s", c.finished, status, output)
					}
				})
			}
		})
	}
}

var elasticPrograms = map[string]func(*World) error{
	"echo": func(w *World) error { return echo(w, 1, 2) }, "flood": floodADeadRank, "cut off": dieInMidMessage,
	"late panic": panicBeforeClose, "abort by message": abortFromLastRank, "spawn": spawnTwice, "no spawn": failToSpawn,
	"elastic round trips": countAllocations, "unread": leaveMessagesUnread,
	"stopped receivers": sendPastStoppedRanks, "elastic flipped send": flipInSend,
}

// leaveMessagesUnread has all ranks overfill their windows to each other and close. The last has left the job.
func leaveMessagesUnread(w *World) error {
	w.Abandon(w.Size() - 1)
	for i := range 3 * window * w.Size() {
		if err := w.Send(i%w.Size(), 0, make([]byte, 50*i)); err != nil {
			return err
		}
	}
	return nil
}

// echo has rank 0 send data of several sizes to the peers, which send it back. It overfills the window.
func echo(w *World, peers ...int) error {
	for i := range 3 * window {
		size := []int{0, 100, 3000, 2*segmentSize + 1}[i%4]
		if w.Rank() != 0 {
			message, err := w.Recv(0, 1, comm.Wait{Deadline: time.Now().Add(30 * time.Second)})
			if err := errors.Join(err, w.Send(0, comm.Tag(w.Rank()), message.Data)); err != nil {
				return err
			}
			continue
		}
		for _, peer := range peers {
			if err := w.Send(peer, 1, commtest.Payload(0, size+peer)); err != nil {
				return err
			}
		}
		for _, peer := range peers {
			message, err := w.Recv(peer, comm.Tag(peer), comm.Wait{Deadline: time.Now().Add(30 * time.Second)})
			if err != nil || !bytes.Equal(message.Data, commtest.Payload(0, size+peer)) {
				return fmt.Errorf("rank %d did not echo %d bytes: %w", peer, size+peer, err)
			}
		}
	}
	return nil
}

func die() error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) }

// floodADeadRank sends it more than Open MPI has buffers for.
func floodADeadRank(w *World) error {
	if err := echo(w, 1, 2); err != nil {
		return err
	}
	switch w.Rank() {
	case 1:
		return echo(w)
	case 2:
		err := w.Send(0, 0, []byte(strconv.Itoa(os.Getpid())))
		w.flush()
		return errors.Join(err, die())
	}
	// A send in the very moment of the death can make Open MPI 4 abort.
	message, err := w.Recv(2, 0, comm.Wait{})
	if err != nil {
		return err
	}
	for pid, _ := strconv.Atoi(string(message.Data)); syscall.Kill(pid, 0) == nil; {
		time.Sleep(10 * time.Millisecond)
	}
	for range 5000 {
		if err := w.Send(2, 0, make([]byte, 200)); err != nil {
			return err
		}
	}
	w.Abandon(2)
	return echo(w, 1)
}

func dieInMidMessage(w *World) error {
	if err := echo(w, 1, 2); err != nil {
		return err
	}
	if w.Rank() == 2 {
		w.flush()
		return errors.Join(w.Send(0, 9, make([]byte, 3*window*segmentSize)), die())
	}
	message, err := w.Recv(2, 9, comm.Wait{Deadline: time.Now().Add(500 * time.Millisecond)})
	if !errors.Is(err, comm.ErrDeadline) {
		return fmt.Errorf("half a message gave %d bytes and %w", len(message.Data), err)
	}
	return echo(w, 1)
}

// panicBeforeClose leaves the others with messages for a rank that nobody has abandoned.
func panicBeforeClose(w *World) error {
	if err := echo(w, 1, 2); err != nil {
		return err
	}
	if w.Rank() == 2 {
		w.flush()
		panic("at the very end")
	}
	return w.Send(2, 0, nil)
}

func spawnTwice(w *World) error {
	if launch, _ := Detect(); launch.Rank != w.Rank() {
		return fmt.Errorf("rank %d was detected as rank %d", w.Rank(), launch.Rank)
	}
	if w.Rank() >= 2 && w.Send(1, 0, nil) == nil {
		return errors.New("a spawned rank could send to rank 1")
	}
	if w.Rank() == 0 {
		if err := errors.Join(w.Spawn(2), w.Spawn(1)); err != nil {
			return err
		}
	}
	return echo(w, 1, 2, 3, 4)
}

func failToSpawn(w *World) error {
	if w.Spawn(1) == nil || w.Size() != 2 {
		return errors.New("a rank was spawned")
	}
	return echo(w, 1)
}

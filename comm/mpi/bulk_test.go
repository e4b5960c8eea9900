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
)

func TestSegmentsShowDamage(t *testing.T) {
	data := commtest.Payload(0, 300)
	segment := packSegment(nil, data, 1<<33, 7)
	if part, total, intact := unpackSegment(segment, 7); !intact || total != 1<<33 || !bytes.Equal(part, data) {
		t.Fatalf("got %d bytes of %d, intact: %v", len(part), total, intact)
	}
	if _, _, intact := unpackSegment(segment, 8); intact {
		t.Error("a segment passed for the next one")
	}
	for bit := range 8 * len(segment) {
		damaged := bytes.Clone(segment)
		damaged[bit/8] ^= 1 << (bit % 8)
		if _, _, intact := unpackSegment(damaged, 7); intact {
			t.Errorf("bit %d was flipped unnoticed", bit)
		}
	}
}

func (j job) testFlippedBit(t *testing.T) {
	setting := j.launcher.FlipBit(t, 0, 1, 2)
	for _, c := range []struct {
		program       string
		ranks, status int
	}{
		{"flipped send", 2, 0}, {"elastic flipped send", 2, 0}, {"flipped broadcast", 3, 0},
		{"flipped broadcast", relayFanOut + 2, 1}, // Rank 1 has to relay it, and cannot go on.
	} {
		output, status := j.under("env", setting).run(t, c.ranks, c.program, smallSegment)
		if min(status, 1) != c.status || strings.Count(output, "from rank 0 to rank 1 was corrupted") != 1 {
			t.Errorf("%s on %d ranks: exit status %d\n%s", c.program, c.ranks, status, output)
		}
	}
}

func flipInSend(w *World) error {
	return reportDamage(w, func(data []byte) error { return w.Send(1, 0, data) })
}

func flipInBroadcast(w *World) error { return reportDamage(w, w.Bcast) }

// reportDamage has rank 0 send two messages. Rank 1 must get an error for the first, and be able to tell rank 0.
func reportDamage(w *World, send func([]byte) error) error {
	damaged, intact := commtest.Payload(0, 10*segmentSize), commtest.Payload(1, 3*segmentSize)
	switch w.Rank() {
	case 0:
		err := errors.Join(send(damaged), send(intact))
		report, failure := w.Recv(1, 0, comm.Wait{})
		fmt.Println(string(report.Data))
		return errors.Join(err, failure)
	case 1:
		_, damage := w.Recv(0, comm.AnyTag, comm.Wait{})
		if damage == nil {
			return errors.New("damaged data was delivered")
		}
		if next, err := w.Recv(0, comm.AnyTag, comm.Wait{}); err != nil || !bytes.Equal(next.Data, intact) {
			return fmt.Errorf("the next message did not come: %w", err)
		}
		return w.Send(0, 0, []byte(damage.Error()))
	}
	return nil
}

// sendPastStoppedRanks leaves all large buffers with ranks that are stopped. Rank 1 must still get its data, and so
// must the others once they go on.
func sendPastStoppedRanks(w *World) error {
	data, wait := commtest.Payload(0, 12*segmentSize), comm.Wait{Deadline: time.Now().Add(time.Minute)}
	if w.Rank() != 0 {
		err := w.Send(0, 0, []byte(strconv.Itoa(os.Getpid())))
		if message, failure := w.Recv(0, 0, wait); failure != nil || !bytes.Equal(message.Data, data) {
			return fmt.Errorf("rank %d got %d bytes of wrong data: %w", w.Rank(), len(message.Data), failure)
		}
		return errors.Join(err, w.Send(0, 1, data))
	}
	w.pools.large.limit = w.Size() - 3
	var stopped []int
	for rank := 2; rank < w.Size(); rank++ {
		message, err := w.Recv(rank, 0, wait)
		if err != nil {
			return err
		}
		pid, err := strconv.Atoi(string(message.Data))
		if err != nil {
			return err
		}
		if err := errors.Join(syscall.Kill(pid, syscall.SIGSTOP), w.Send(rank, 0, data)); err != nil {
			return err
		}
		stopped = append(stopped, pid)
	}
	err := w.Send(1, 0, data)
	if large := w.pools.large; large.taken > large.limit || w.pools.small.taken > w.Size() {
		err = fmt.Errorf("sends hold %d large buffers and %d small ones", large.taken, w.pools.small.taken)
	}
	for rank := 1; rank < w.Size(); rank++ {
		if message, failure := w.Recv(rank, 1, wait); failure != nil || !bytes.Equal(message.Data, data) {
			err = errors.Join(err, fmt.Errorf("rank %d did not echo its data: %w", rank, failure))
		}
		for _, pid := range stopped {
			err = errors.Join(err, syscall.Kill(pid, syscall.SIGCONT))
		}
		stopped = nil
	}
	return err
}

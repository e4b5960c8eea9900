//go:build cgo

package mpi

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/internal/commtest"
)

// TestMain turns the test binary into a rank when its arguments are: rank PROGRAM SEGMENTSIZE.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "rank" {
		os.Exit(m.Run())
	}
	segmentSize, _ = strconv.Atoi(os.Args[3])
	start, program := Init, rankPrograms()[os.Args[2]]
	if program == nil {
		start, program = InitElastic, elasticPrograms[os.Args[2]]
	}
	world, err := start()
	if err == nil {
		err = program(world)
	}
	if err == nil {
		err = world.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("finished")
}

func rankPrograms() map[string]func(*World) error {
	programs := map[string]func(*World) error{
		"abort": abortFromLastRank, "stalled": stallInMidMessage, "deserter": neverClose, "huge": moveHugeData,
		"round trips": countAllocations, "throughput": measureThroughput, "signals": keepSignals,
		"flipped send": flipInSend, "flipped broadcast": flipInBroadcast, "hang-up": ignoreHangUp,
		"transport": printTransport, "never exit": outliveAbort,
	}
	for _, scenario := range commtest.Scenarios {
		programs[scenario.Name] = func(w *World) error { return scenario.Run(w) }
	}
	return programs
}

// countAllocations passes 64 bytes to rank 0 and back, and prints the least time for that and for an empty look.
// Only the blocks from which received bytes are cut may be allocated.
func countAllocations(w *World) error {
	const batches, trips = 20, 200
	data, past := make([]byte, 64), comm.Wait{Deadline: time.Now()}
	receive := func() error {
		_, err := w.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{Spin: time.Millisecond})
		return err
	}
	trip := func() error {
		switch {
		case w.Rank() != 0:
			return errors.Join(w.Send(0, 1, data), receive())
		case w.elastic != nil:
			return errors.Join(receive(), w.Send(1, 1, data))
		}
		return errors.Join(receive(), w.Bcast(data))
	}
	look := func() error {
		if _, err := w.Recv(comm.AnyRank, 2, past); !errors.Is(err, comm.ErrDeadline) {
			return fmt.Errorf("a look for nothing gave %w", err)
		}
		return nil
	}
	for i, step := range []func() error{trip, look} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		least := time.Hour
		for range batches {
			start := time.Now()
			for range trips {
				if err := step(); err != nil {
					return err
				}
			}
			least = min(least, time.Since(start)/trips)
		}
		runtime.ReadMemStats(&after)
		name, allocations := []string{"round trip", "look"}[i], float64(after.Mallocs-before.Mallocs)/(batches*trips)
		if fmt.Printf("rank %d: a %s takes %v\n", w.Rank(), name, least); allocations > 0.1 {
			return fmt.Errorf("a %s allocates %.2f times", name, allocations)
		}
	}
	return nil
}

func abortFromLastRank(w *World) error {
	if w.Rank() == w.Size()-1 {
		w.Abort(7)
	}
	_, err := w.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{})
	return err
}

func neverClose(w *World) error {
	closeTimeout = 200 * time.Millisecond
	if w.Rank() == 1 {
		time.Sleep(time.Minute)
	}
	return nil
}

// stallInMidMessage has rank 1 announce a long message and hold back its second half.
// Rank 0 must still meet deadlines and hear from rank 2.
func stallInMidMessage(w *World) error {
	const long, goAhead = 1, 2
	data := commtest.Payload(0, 2*segmentSize)
	if w.Rank() == 0 {
		for w.peer(1).intake.body == nil {
			wait := comm.Wait{Deadline: time.Now().Add(time.Millisecond)}
			if _, err := w.Recv(1, long, wait); !errors.Is(err, comm.ErrDeadline) {
				return fmt.Errorf("half a message ended Recv with %w", err)
			}
		}
		for _, peer := range []int{2, 1} {
			if err := w.Send(peer, goAhead, nil); err != nil {
				return err
			}
			message, err := w.Recv(comm.AnyRank, long, comm.Wait{})
			if err != nil || message.From != peer || !bytes.Equal(message.Data, data) {
				return fmt.Errorf("expected rank %d's data, got rank %d's: %w", peer, message.From, err)
			}
		}
		return nil
	}
	awaitGoAhead := func() error {
		_, err := w.Recv(0, goAhead, comm.Wait{})
		return err
	}
	if w.Rank() == 2 {
		return errors.Join(awaitGoAhead(), w.Send(0, long, data))
	}
	body := &payload{data: data[:segmentSize], length: len(data)}
	if err := errors.Join(w.post(0, packet{tag: long, body: body}), awaitGoAhead()); err != nil {
		return err
	}
	body.data = data
	return w.release(&w.peer(0).outbox)
}

// measureThroughput prints the best rate at which rank 1 gets a batch of messages from rank 0.
func measureThroughput(w *World) error {
	const batches, messages, length = 5, 8, 4 << 20
	data, least := commtest.Payload(0, length), time.Hour
	for range batches {
		start := time.Now()
		var err error
		for range messages {
			if w.Rank() == 0 {
				err = errors.Join(err, w.Send(1, 0, data))
			} else if _, failure := w.Recv(0, 0, comm.Wait{}); failure != nil {
				return failure
			}
		}
		err = errors.Join(err, w.Send(1-w.Rank(), 1, nil))
		if _, failure := w.Recv(1-w.Rank(), 1, comm.Wait{Spin: time.Second}); err != nil || failure != nil {
			return errors.Join(err, failure)
		}
		least = min(least, time.Since(start))
	}
	if w.Rank() == 0 {
		fmt.Printf("%.2f GB/s\n", messages*length/least.Seconds()/1e9)
	}
	return nil
}

func moveHugeData(w *World) error {
	const length = 2253 << 20
	data, err := syscall.Mmap(-1, 0, length, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return err
	}
	for offset := 0; offset < length; offset += 1 << 20 { // sparse, to spare memory
		binary.LittleEndian.PutUint64(data[offset:], uint64(offset)+1)
	}
	if w.Rank() == 0 {
		return errors.Join(w.Bcast(data), w.Send(1, 0, data))
	}
	tags := []comm.Tag{comm.Broadcast}
	if w.Rank() == 1 {
		tags = append(tags, 0)
	}
	for _, tag := range tags {
		if message, err := w.Recv(0, tag, comm.Wait{}); err != nil || !bytes.Equal(message.Data, data) {
			return fmt.Errorf("tag %d brought %d bytes of wrong data: %w", tag, len(message.Data), err)
		}
	}
	return nil
}

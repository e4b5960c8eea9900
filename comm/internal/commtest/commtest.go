// Package commtest is the conformance suite for implementations of comm.Comm.
package commtest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// Scenario is a program for all ranks of a fresh job of any size.
type Scenario struct {
	Name string
	run  func(comm.Comm) // panics on a breach of the contract
}

// Scenarios is the whole suite.
var Scenarios = []Scenario{
	{"sizes", sizes}, {"selection", selection}, {"rounds", rounds}, {"deadlines", deadlines},
	{"wake", wake}, {"misuse", misuse}, {"unreceived", unreceived},
}

// Run plays one rank's part.
func (s Scenario) Run(c comm.Comm) (err error) {
	defer func() {
		if breach := recover(); breach != nil {
			err = fmt.Errorf("%s, rank %d of %d: %v", s.Name, c.Rank(), c.Size(), breach)
		}
	}()
	s.run(c)
	return nil
}

// Payload returns bytes that depend on both arguments.
func Payload(seed, length int) []byte {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(length)}).Read(data)
	return data
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func within(limit time.Duration) comm.Wait { return comm.Wait{Deadline: time.Now().Add(limit)} }

func receive(c comm.Comm, from int, tag comm.Tag) comm.Message {
	message, err := c.Recv(from, tag, within(time.Minute))
	must(err)
	return message
}

func same(got comm.Message, from int, tag comm.Tag, data []byte) {
	if got.From != from || got.Tag != tag || !bytes.Equal(got.Data, data) {
		panic(fmt.Sprintf("got %d bytes from rank %d with tag %d, "+
			"want other content: %d bytes from rank %d with tag %d",
			len(got.Data), got.From, got.Tag, len(data), from, tag))
	}
}

func fails(c comm.Comm, tag comm.Tag, wait comm.Wait, want error) {
	if _, err := c.Recv(comm.AnyRank, tag, wait); !errors.Is(err, want) {
		panic(fmt.Sprintf("Recv returned %v, want %v", err, want))
	}
}

func neighbours(c comm.Comm) (previous, next int) {
	return (c.Rank() + c.Size() - 1) % c.Size(), (c.Rank() + 1) % c.Size()
}

// sizes sends everything before it receives anything, so a Send that waits would deadlock.
func sizes(c comm.Comm) {
	lengths := []int{0, 1, 255, 256, 257, 4095, 4096, 4097, 8192, 3, 70_000, 300_001, 0, 5}
	previous, next := neighbours(c)
	for i, length := range lengths {
		must(c.Send(next, comm.MaxTag, Payload(i, length)))
		if c.Rank() == 0 {
			must(c.Bcast(Payload(100+i, length)))
		}
	}
	runtime.GC() // buffers in flight must survive it
	for i, length := range lengths {
		same(receive(c, previous, comm.MaxTag), previous, comm.MaxTag, Payload(i, length))
		if c.Rank() != 0 {
			same(receive(c, 0, comm.Broadcast), 0, comm.Broadcast, Payload(100+i, length))
		}
	}
	fails(c, comm.AnyTag, within(0), comm.ErrDeadline)
}

// selection includes messages from a rank to itself.
func selection(c comm.Comm) {
	for to := range c.Size() {
		for tag := range 3 {
			must(c.Send(to, comm.Tag(tag), Payload(c.Rank(), 10_000-4999*tag)))
		}
	}
	for from := c.Size() - 1; from >= 0; from-- {
		same(receive(c, from, 1), from, 1, Payload(from, 5001))
		same(receive(c, from, comm.AnyTag), from, 0, Payload(from, 10_000))
	}
	seen := map[int]bool{}
	for range c.Size() {
		message := receive(c, comm.AnyRank, comm.AnyTag)
		same(message, message.From, 2, Payload(message.From, 2))
		seen[message.From] = true
	}
	if len(seen) != c.Size() {
		panic(fmt.Sprint("heard only from ", seen))
	}
}

// rounds is the traffic of training: every worker reports, and the master broadcasts.
func rounds(c comm.Comm) {
	for round := range 100 {
		if c.Rank() != 0 {
			must(c.Send(0, 7, Payload(round, 40)))
			same(receive(c, comm.AnyRank, comm.AnyTag), 0, comm.Broadcast, Payload(round, 60))
			continue
		}
		for range c.Size() - 1 {
			message := receive(c, comm.AnyRank, comm.AnyTag)
			same(message, message.From, 7, Payload(round, 40))
		}
		must(c.Bcast(Payload(round, 60)))
	}
}

func deadlines(c comm.Comm) {
	previous, next := neighbours(c)
	must(c.Send(next, 1, []byte("late")))
	for _, wait := range []comm.Wait{{}, {Spin: time.Hour}, {Nap: time.Hour}} {
		wait.Deadline = time.Now().Add(20 * time.Millisecond)
		fails(c, 2, wait, comm.ErrDeadline)
		if time.Now().Before(wait.Deadline) {
			panic("Recv gave up before its deadline")
		}
	}
	same(receive(c, previous, 1), previous, 1, []byte("late"))

	must(c.Send(next, 3, []byte("polled")))
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(time.Millisecond) {
		if message, err := c.Recv(previous, 3, within(-time.Second)); !errors.Is(err, comm.ErrDeadline) {
			must(err)
			same(message, previous, 3, []byte("polled"))
			return
		}
	}
	panic("Recv with a past deadline never looks")
}

func wake(c comm.Comm) {
	// Early calls merge into one, which waits for a Recv that would otherwise block.
	c.Wake()
	c.Wake()
	must(c.Send(c.Rank(), 1, nil))
	same(receive(c, c.Rank(), 1), c.Rank(), 1, nil)
	fails(c, 1, within(-time.Second), comm.ErrDeadline)
	fails(c, 1, comm.Wait{}, comm.ErrWoken)
	fails(c, 1, within(5*time.Millisecond), comm.ErrDeadline)

	for _, wait := range []comm.Wait{{}, {Spin: time.Hour}, {Nap: time.Hour}} {
		time.AfterFunc(10*time.Millisecond, c.Wake)
		fails(c, comm.AnyTag, wait, comm.ErrWoken)
	}
	for range 200 {
		go c.Wake()
		fails(c, comm.AnyTag, comm.Wait{}, comm.ErrWoken)
	}
}

func misuse(c comm.Comm) {
	_, badSender := c.Recv(c.Size(), 0, comm.Wait{})
	_, badTag := c.Recv(0, comm.MaxTag+1, comm.Wait{})
	refusals := []error{
		badSender, badTag, c.Send(-1, 0, nil), c.Send(c.Size(), 0, nil),
		c.Send(0, comm.Broadcast, nil), c.Send(0, comm.MaxTag+1, nil),
	}
	if c.Rank() != 0 {
		refusals = append(refusals, c.Bcast(nil))
	}
	for i, err := range refusals {
		if err == nil {
			panic(fmt.Sprintf("misuse %d was accepted", i))
		}
	}
	must(c.Send(c.Rank(), 0, []byte("unharmed")))
	same(receive(c, c.Rank(), 0), c.Rank(), 0, []byte("unharmed"))
}

// unreceived leaves messages of every kind for the end of the job to deal with.
func unreceived(c comm.Comm) {
	for _, length := range []int{0, 100, 200_000} {
		for to := range c.Size() {
			must(c.Send(to, 0, Payload(0, length)))
		}
		if c.Rank() == 0 {
			must(c.Bcast(Payload(0, length)))
		}
	}
}

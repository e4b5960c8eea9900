package local

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/internal/commtest"
)

func TestConformance(t *testing.T) {
	for _, scenario := range commtest.Scenarios {
		for _, size := range []int{1, 2, 5} {
			t.Run(fmt.Sprint(scenario.Name, "/", size), func(t *testing.T) {
				var group sync.WaitGroup
				for _, rank := range New(size) {
					if rank.Rank() != 1 {
						rank.SetDelay(1, 100*time.Microsecond)
					}
					group.Go(func() {
						if err := scenario.Run(rank); err != nil {
							t.Error(err)
							rank.Abort(1)
						}
					})
				}
				group.Wait()
			})
		}
	}
}

func send(t *testing.T, from *Comm, to int, text string) {
	t.Helper()
	if err := from.Send(to, 0, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestDelayHoldsBackOneLinkAndKeepsItsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ranks, start := New(3), time.Now()
		ranks[1].SetDelay(0, time.Second)
		send(t, ranks[1], 0, "slow")
		ranks[1].SetDelay(0, 0)
		send(t, ranks[1], 0, "behind")
		send(t, ranks[2], 0, "fast")
		for _, want := range []string{"fast 0s", "slow 1s", "behind 1s"} {
			message, err := ranks[0].Recv(comm.AnyRank, comm.AnyTag, comm.Wait{})
			if got := fmt.Sprintf("%s %v", message.Data, time.Since(start)); err != nil || got != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	})
}

func TestKillFailsOneRankSilently(t *testing.T) {
	ranks := New(2)
	send(t, ranks[1], 0, "last words")
	time.AfterFunc(time.Millisecond, ranks[1].Kill)
	if _, err := ranks[1].Recv(0, 0, comm.Wait{}); !errors.Is(err, ErrKilled) {
		t.Errorf("Recv on the killed rank: %v", err)
	}
	if err := ranks[1].Send(0, 0, nil); !errors.Is(err, ErrKilled) {
		t.Errorf("Send on the killed rank: %v", err)
	}
	ranks[1].Abort(1)
	send(t, ranks[0], 1, "unheard")
	if message, err := ranks[0].Recv(1, 0, comm.Wait{}); err != nil || string(message.Data) != "last words" {
		t.Errorf("the survivor got %q, %v", message.Data, err)
	}
}

func TestAbortFailsEveryRank(t *testing.T) {
	ranks := New(3)
	time.AfterFunc(time.Millisecond, func() { ranks[2].Abort(7) })
	for _, rank := range ranks {
		if _, err := rank.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{}); !errors.Is(err, ErrAborted) {
			t.Errorf("Recv on rank %d: %v", rank.Rank(), err)
		}
	}
	if err := ranks[0].Bcast(nil); !errors.Is(err, ErrAborted) {
		t.Errorf("Bcast: %v", err)
	}
}

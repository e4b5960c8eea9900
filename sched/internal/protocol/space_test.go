package protocol

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// readers counts the verdicts that each worker has been sent. Worker i has the rank i+1.
type readers struct {
	Effects
	t             *testing.T
	served, asked []int
}

func (r *readers) Send(to int, m Message) {
	if i := to - 1; m.Round != r.served[i] || m.Round >= r.asked[i] {
		r.t.Fatalf("rank %d gets verdict %d after %d verdicts and %d reads", to, m.Round, r.served[i], r.asked[i])
	}
	r.served[to-1]++
}

func TestTheSpaceHoldsOnlyWhatItsSlowestWorkerHasNotRead(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		workers := 1 + random.IntN(5)
		r := &readers{t: t, served: make([]int, workers), asked: make([]int, workers)}
		s := newSpace(&Endpoint{Position: Position{Ranks: 1 + workers}, effects: r}).(*space)
		announced := 0
		for range 300 {
			if i := random.IntN(workers + 1); i == workers {
				s.announce(Message{Kind: Verdict, Round: announced}, nil)
				announced++
			} else if r.asked[i] == r.served[i] {
				r.asked[i]++
				if err := s.receive(i+1, Message{Kind: Read, Round: r.served[i]}); err != nil {
					t.Fatal(err)
				}
			}
			if behind := announced - slices.Min(r.served); len(s.verdicts) != behind {
				t.Fatalf("seed %d: %d verdicts are held for a worker that is %d behind", seed, len(s.verdicts), behind)
			}
			for i, served := range r.served {
				if served < min(r.asked[i], announced) {
					t.Fatalf("seed %d: rank %d waits for a verdict that was announced", seed, i+1)
				}
			}
		}
	}
}

package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
)

// Ranks of different builds must understand each other, so these numbers stay as they are.
const (
	tagFacts comm.Tag = 9000 + iota
	tagPing
	tagStandBy
	tagDone
)

const (
	pings = 5
	// pingNap keeps the polling out of a round trip, without spinning on a core that the peer may need.
	pingNap = 50 * time.Microsecond
)

// Rank is what rank 0 has learnt about a rank.
type Rank struct {
	Rank int `json:"rank"`
	Facts
	Site string `json:"site"`
	// RoundTrip is null for rank 0, and for a silent rank.
	RoundTrip *RoundTrip `json:"round_trip"`
	Silent    bool       `json:"mute"`
}

// RoundTrip is the time of an empty message from rank 0 and its answer, in seconds.
type RoundTrip struct {
	Least  float64 `json:"least_s"`
	Median float64 `json:"median_s"`
}

// Answer is the part of every rank but 0 in Survey.
func Answer(c comm.Comm, own Facts, timeout time.Duration) error {
	encoded, err := json.Marshal(own)
	if err == nil {
		err = c.Send(0, tagFacts, encoded)
	}
	var nap time.Duration
	for err == nil {
		var message comm.Message
		// Rank 0 may itself spend a timeout on a silent rank, half a timeout after its last sign of life.
		message, err = c.Recv(0, comm.AnyTag, comm.Wait{Deadline: time.Now().Add(2 * timeout), Nap: nap})
		switch nap = 0; {
		case errors.Is(err, comm.ErrDeadline):
			return fmt.Errorf("rank %d on %s has heard nothing from rank 0 for %v", c.Rank(), own.Host, 2*timeout)
		case message.Tag == tagDone:
			return nil
		case message.Tag == tagPing:
			nap, err = pingNap, c.Send(0, tagPing, nil)
		}
	}
	return err
}

// surveyor is rank 0 during a survey.
type surveyor struct {
	comm        comm.Comm
	timeout     time.Duration
	ranks       []Rank
	lastStandBy time.Time // is when all ranks were last told to stand by
}

// Survey collects every rank's facts on rank 0, and times them one after the other.
// A rank that keeps it waiting for timeout is marked as silent.
func Survey(c comm.Comm, own Facts, timeout time.Duration) ([]Rank, error) {
	s := surveyor{comm: c, timeout: timeout, ranks: []Rank{{Facts: own}}, lastStandBy: time.Now()}
	if err := s.collect(); err != nil {
		return nil, err
	}
	for rank := 1; rank < len(s.ranks); rank++ {
		if s.ranks[rank].Silent {
			continue
		}
		trip, err := s.timeRoundTrip(rank)
		if err != nil && !errors.Is(err, comm.ErrDeadline) {
			return nil, err
		}
		s.ranks[rank].RoundTrip, s.ranks[rank].Silent = trip, trip == nil
	}
	return s.ranks, s.sendToAll(tagDone)
}

func (s *surveyor) collect() error {
	wait := comm.Wait{Deadline: time.Now().Add(s.timeout)}
	for rank := 1; rank < s.comm.Size(); rank++ {
		found := Rank{Rank: rank}
		message, err := s.comm.Recv(rank, tagFacts, wait)
		if err == nil {
			err = json.Unmarshal(message.Data, &found.Facts)
		}
		if found.Silent = errors.Is(err, comm.ErrDeadline); err != nil && !found.Silent {
			return fmt.Errorf("asking rank %d: %w", rank, err)
		}
		s.ranks = append(s.ranks, found)
	}
	return nil
}

func (s *surveyor) timeRoundTrip(rank int) (*RoundTrip, error) {
	var seconds []float64
	for range 1 + pings {
		if time.Since(s.lastStandBy) > s.timeout/2 {
			if err := s.sendToAll(tagStandBy); err != nil {
				return nil, err
			}
		}
		sent := time.Now()
		if err := s.comm.Send(rank, tagPing, nil); err != nil {
			return nil, err
		}
		if _, err := s.comm.Recv(rank, tagPing, comm.Wait{Deadline: sent.Add(s.timeout), Nap: pingNap}); err != nil {
			return nil, err
		}
		seconds = append(seconds, time.Since(sent).Seconds())
	}
	seconds = seconds[1:] // The first ping only wakes the rank up.
	slices.Sort(seconds)
	return &RoundTrip{Least: seconds[0], Median: seconds[pings/2]}, nil
}

// sendToAll does not broadcast, since a silent rank would hold up those that it relays to.
func (s *surveyor) sendToAll(tag comm.Tag) error {
	s.lastStandBy = time.Now()
	for rank := 1; rank < len(s.ranks); rank++ {
		if err := s.comm.Send(rank, tag, nil); err != nil {
			return err
		}
	}
	return nil
}

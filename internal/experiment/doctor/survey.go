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
	tagProbe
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
	// Network is measured only on request.
	Network *Network `json:"network,omitempty"`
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
	var wait comm.Wait
	for err == nil {
		var message comm.Message
		// Rank 0 may itself spend a timeout on a silent rank, half a timeout after its last sign of life.
		wait.Deadline = time.Now().Add(2 * timeout)
		message, err = c.Recv(0, comm.AnyTag, wait)
		switch wait = (comm.Wait{}); {
		case errors.Is(err, comm.ErrDeadline):
			return fmt.Errorf("rank %d on %s has heard nothing from rank 0 for %v", c.Rank(), own.Host, 2*timeout)
		case message.Tag == tagDone:
			return nil
		case message.Tag == tagPing:
			wait.Nap, err = pingNap, c.Send(0, tagPing, nil)
		case message.Tag == tagProbe:
			wait.Spin, wait.Nap, err = probeSpin, pingNap, c.Send(0, tagProbe, nil)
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
// A rank that keeps it waiting for timeout is marked as silent. With network it measures that too, for a platform.
func Survey(c comm.Comm, own Facts, timeout time.Duration, network bool) ([]Rank, error) {
	s := surveyor{comm: c, timeout: timeout, ranks: []Rank{{Facts: own}}, lastStandBy: time.Now()}
	if err := s.collect(); err != nil {
		return nil, err
	}
	for rank := 1; rank < len(s.ranks); rank++ {
		if s.ranks[rank].Silent {
			continue
		}
		trip, err := s.timeRoundTrip(rank)
		if err == nil && network && s.ranks[rank].Build == own.Build { // Another build may not know the probe.
			s.ranks[rank].Network, err = s.measureNetwork(rank)
		}
		if err != nil && !errors.Is(err, comm.ErrDeadline) {
			return nil, err
		}
		s.ranks[rank].RoundTrip, s.ranks[rank].Silent = trip, err != nil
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
		_, trip, err := s.exchange(rank, tagPing, nil, comm.Wait{Nap: pingNap})
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, trip)
	}
	seconds = seconds[1:] // The first ping only wakes the rank up.
	slices.Sort(seconds)
	return &RoundTrip{Least: seconds[0], Median: seconds[pings/2]}, nil
}

// exchange returns the seconds that it takes to send the data, and to have the rank's answer.
func (s *surveyor) exchange(rank int, tag comm.Tag, data []byte, wait comm.Wait) (send, trip float64, err error) {
	if time.Since(s.lastStandBy) > s.timeout/2 {
		if err := s.sendToAll(tagStandBy); err != nil {
			return 0, 0, err
		}
	}
	began := time.Now()
	if err := s.comm.Send(rank, tag, data); err != nil {
		return 0, 0, err
	}
	send, wait.Deadline = time.Since(began).Seconds(), began.Add(s.timeout)
	_, err = s.comm.Recv(rank, tag, wait)
	return send, time.Since(began).Seconds(), err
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

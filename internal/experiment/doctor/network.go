package doctor

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/sim"
)

// Network is the way between rank 0 and another rank, in the terms of a sim.Platform.
type Network struct {
	Latency   float64 `json:"latency_s"`
	Message   float64 `json:"message_s"`
	Bandwidth float64 `json:"bytes_per_s"`
}

// probeSpin is how long both ends poll without a nap, which would take longer than a fast network does.
const probeSpin = 20 * time.Millisecond

// measureNetwork fits the simulator's model, in which a round trip is two latencies, two sends and two receives.
func (s *surveyor) measureNetwork(rank int) (*Network, error) {
	const small, large = 64, 1 << 20
	send, trip, err := s.probe(rank, make([]byte, small))
	if err != nil {
		return nil, err
	}
	_, longTrip, err := s.probe(rank, make([]byte, large))
	network := &Network{Latency: max(0, trip/2-2*send), Message: min(send, trip/4)}
	if longTrip > trip {
		network.Bandwidth = large / (longTrip - trip)
	}
	return network, err
}

// probe returns the median seconds that it takes to send the data, and to have an empty answer.
func (s *surveyor) probe(rank int, data []byte) (send, trip float64, err error) {
	const fewest, most, enough = 5, 200, 10 * time.Millisecond
	var sends, trips []float64
	for began := time.Now(); len(trips) < fewest || len(trips) < most && time.Since(began) < enough; {
		send, trip, err := s.exchange(rank, tagProbe, data, comm.Wait{Spin: probeSpin, Nap: pingNap})
		if err != nil {
			return 0, 0, err
		}
		sends, trips = append(sends, send), append(trips, trip)
	}
	return median(sends), median(trips), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// typical takes the medians over the ranks that are not on rank 0's host, or else over all.
func (r *Report) typical(ranks []Rank) Network {
	if remote := filter(ranks, func(rank Rank) bool { return rank.Host != r.Ranks[0].Host }); len(remote) > 0 {
		ranks = remote
	}
	var latencies, messages, bandwidths []float64
	for _, rank := range ranks {
		n := rank.Network
		latencies, messages = append(latencies, n.Latency), append(messages, n.Message)
		bandwidths = append(bandwidths, n.Bandwidth)
	}
	return Network{median(latencies), median(messages), median(bandwidths)}
}

// Platform describes the job's workers and network, from a survey that measured it.
// Only the ways from rank 0 are known, so two other sites are taken to be as far apart as the farthest is from it.
func (r *Report) Platform() (sim.Platform, error) {
	workers := r.Ranks[1:]
	if len(workers) == 0 || slices.ContainsFunc(workers, func(rank Rank) bool { return rank.Network == nil }) {
		return sim.Platform{}, errors.New("no platform is written, as not every rank could be measured")
	}
	siteOf := func(rank Rank) string { return cmp.Or(rank.Site, "local") }
	p := sim.Platform{MasterSite: siteOf(r.Ranks[0])}
	nearest := r.typical(workers)
	// This guess stands only if rank 0 is alone at its site, so that no way within a site was measured.
	nearest.Latency = min(nearest.Latency, sim.ReferencePlatform(1).Latency)
	sites, members := group(workers, siteOf)
	for i, site := range sites {
		p.Groups = append(p.Groups, sim.Group{Site: site, Workers: len(members[i]), Speed: 1})
		if network := r.typical(members[i]); site == p.MasterSite {
			nearest = network
		} else {
			p.Links = append(p.Links, sim.Link{From: p.MasterSite, To: site, Latency: network.Latency})
			p.SiteLatency = max(p.SiteLatency, network.Latency)
		}
	}
	p.Latency, p.Message, p.Bandwidth = nearest.Latency, nearest.Message, nearest.Bandwidth
	return p, nil
}

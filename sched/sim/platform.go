package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/sched/farm"
)

// MaxWorkers is the size of the largest platform.
const MaxWorkers = 100_000

// Platform is the machines and the network. Rank 0 is the master, and the groups' workers follow in order.
// Times are in seconds.
type Platform struct {
	Groups []Group `json:"groups"`
	// MasterSite is that of the first group if empty.
	MasterSite string `json:"master_site"`
	// Latency holds within a site, and SiteLatency between two that have no Link. Both are one way.
	Latency     float64 `json:"latency_s"`
	SiteLatency float64 `json:"site_latency_s"`
	Links       []Link  `json:"links"`
	// Bandwidth is the bytes that a rank can send in a second; zero means no limit.
	Bandwidth float64 `json:"bytes_per_s"`
	// Message is a rank's time for each message that it sends or receives.
	Message float64 `json:"message_s"`
	// Noise is the standard deviation of a worker's time from round to round, over its mean.
	Noise float64         `json:"noise"`
	Slow  []farm.Slowdown `json:"slow"`
}

// Group is equal workers at one site.
type Group struct {
	Site    string `json:"site"`
	Workers int    `json:"workers"`
	// Speed divides the workload's times; zero means 1. Policies are not told of it.
	Speed float64 `json:"speed"`
}

// Link is the latency between two sites.
type Link struct {
	From    string  `json:"from"`
	To      string  `json:"to"`
	Latency float64 `json:"latency_s"`
}

// ReferencePlatform is one cluster of equal workers, with 0.1 ms of latency and 0.05 ms for a message.
func ReferencePlatform(workers int) Platform {
	return Platform{Groups: []Group{{Workers: workers}}, Latency: 100e-6, Message: 50e-6}
}

// InfiniBandPlatform is one cluster of equal workers, with 2 µs of latency, 1 µs for a message and 12 GB/s.
func InfiniBandPlatform(workers int) Platform {
	return Platform{Groups: []Group{{Workers: workers}}, Latency: 2e-6, Message: 1e-6, Bandwidth: 12e9}
}

// Workers counts the workers of all groups, without the master.
func (p Platform) Workers() (workers int) {
	for _, g := range p.Groups {
		workers += g.Workers
	}
	return workers
}

// Resized returns a copy with 1 to MaxWorkers workers, in the same proportions. p must have some.
func (p Platform) Resized(workers int) Platform {
	total, passed, given := p.Workers(), 0, 0
	p.Groups = slices.Clone(p.Groups)
	for i := range p.Groups {
		passed += p.Groups[i].Workers
		p.Groups[i].Workers = (passed*workers+total-1)/total - given
		given += p.Groups[i].Workers
	}
	return p
}

// ranks returns the group of each rank, with its speed filled in.
func (p Platform) ranks() []Group {
	ranks := []Group{{Site: cmp.Or(p.MasterSite, p.Groups[0].Site), Speed: 1}}
	for _, g := range p.Groups {
		g.Speed = cmp.Or(g.Speed, 1)
		ranks = append(ranks, slices.Repeat([]Group{g}, g.Workers)...)
	}
	return ranks
}

func (p Platform) latency(from, to string) float64 {
	if from == to {
		return p.Latency
	}
	for _, l := range slices.Backward(p.Links) {
		if l.From == from && l.To == to || l.From == to && l.To == from {
			return l.Latency
		}
	}
	return max(p.SiteLatency, p.Latency)
}

func (p Platform) check() error {
	sites := map[string]bool{p.MasterSite: p.MasterSite != ""}
	for i, g := range p.Groups {
		sites[g.Site] = true
		speed := cmp.Or(g.Speed, 1)
		if err := cmp.Or(within("workers", g.Workers, 0, MaxWorkers), within("speed", speed, 1e-6, 1e6)); err != nil {
			return fmt.Errorf("group %d: %w", i+1, err)
		}
	}
	workers := p.Workers()
	if workers < 1 || workers > MaxWorkers {
		return fmt.Errorf(`the "groups" have %d workers: give 1 to %d`, workers, MaxWorkers)
	}
	for i, l := range p.Links {
		if !sites[l.From] || !sites[l.To] || l.From == l.To {
			return fmt.Errorf("link %d: %q and %q are not two of the platform's sites", i+1, l.From, l.To)
		}
		if err := within("latency_s", l.Latency, 0, maxSeconds); err != nil {
			return fmt.Errorf("link %d: %w", i+1, err)
		}
	}
	for i, s := range p.Slow {
		if s.Rank < 0 || s.Rank > workers {
			return fmt.Errorf("rank %d cannot be slowed: the ranks are 0 to %d", s.Rank, workers)
		}
		if err := cmp.Or(within("factor", s.Factor, 1, 1000), within("from_round", s.From, 0, maxRounds)); err != nil {
			return fmt.Errorf("slowdown %d: %w", i+1, err)
		}
	}
	if p.Bandwidth != 0 && !(p.Bandwidth >= 1) {
		return errors.New(`"bytes_per_s" must be at least 1, or 0 for no limit`)
	}
	return cmp.Or(within("latency_s", p.Latency, 0, maxSeconds), within("site_latency_s", p.SiteLatency, 0, maxSeconds),
		within("message_s", p.Message, 0, maxSeconds), within("noise", p.Noise, 0, 10))
}

// maxSeconds bounds every time, so that no sum of them overflows.
const maxSeconds = 1e12

func within[T int | float64](field string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%q is %v: give %v to %v", field, value, least, most)
}

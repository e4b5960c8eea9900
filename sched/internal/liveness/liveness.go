// Package liveness tells when a peer is due a heartbeat, and when it has been silent for too long.
// Any message counts as a heartbeat. They come from the loop that passes messages, so a rank
// that computes slowly still gives them.
package liveness

import (
	"maps"
	"slices"
)

// Monitor watches some ranks. Times are in seconds.
type Monitor struct {
	Timeout float64
	peers   map[int]*peer
	checked float64
}

type peer struct {
	heard, told float64
	// A silent peer still gets heartbeats, or one that is only cut off for a while would leave.
	silent bool
}

// New returns a monitor that watches nobody yet.
func New(timeout float64) *Monitor { return &Monitor{Timeout: timeout, peers: map[int]*peer{}} }

// Add starts to watch a rank.
func (m *Monitor) Add(rank int, now float64) { m.peers[rank] = &peer{heard: now, told: now} }

// Remove stops watching a rank.
func (m *Monitor) Remove(rank int) { delete(m.peers, rank) }

// Watches reports whether a rank is among the peers.
func (m *Monitor) Watches(rank int) bool { return m.peers[rank] != nil }

// Peers lists the watched ranks in ascending order.
func (m *Monitor) Peers() []int { return slices.Sorted(maps.Keys(m.peers)) }

// Heard takes note of a message from a rank.
func (m *Monitor) Heard(rank int, now float64) {
	if p := m.peers[rank]; p != nil {
		p.heard, p.silent = now, false
	}
}

// Told takes note of a message to a rank.
func (m *Monitor) Told(rank int, now float64) {
	if p := m.peers[rank]; p != nil {
		p.told = now
	}
}

// Excuse starts every peer's time afresh, as this rank has not been listening.
func (m *Monitor) Excuse(now float64) {
	for _, p := range m.peers {
		p.heard = max(p.heard, now)
	}
}

// Due is the time of the next Check.
func (m *Monitor) Due() float64 { return m.checked + min(m.Timeout/16, 0.5) }

// Check returns the peers to send a heartbeat to, and those that have just fallen silent.
func (m *Monitor) Check(now float64) (heartbeats, silent []int) {
	if now < m.Due() {
		return nil, nil
	}
	// After a gap this rank was itself suspended, likely with the whole job, and cannot judge.
	if now-m.checked > m.Timeout/2 {
		m.Excuse(now)
	}
	m.checked = now
	for _, rank := range m.Peers() {
		switch p := m.peers[rank]; {
		case now-p.heard > m.Timeout && !p.silent:
			silent, p.silent = append(silent, rank), true
		case now-p.told > m.Timeout/4:
			heartbeats = append(heartbeats, rank)
		}
	}
	return heartbeats, silent
}

package farm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/journal"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/transfer"
)

// assignAll tells each rank that has said hello its part in the job.
func (m *master) assignAll() (err error) {
	if m.assignments, err = assign(m.config, m.hosts); err != nil {
		return err
	}
	if err := checkSites(m.config.Sites, m.places()); err != nil {
		return err
	}
	for rank, info := range m.hosts {
		if info.HostMemory > 0 && m.config.Memory > info.Memory {
			m.warnOfMemory(fmt.Sprintf("a ulimit leaves rank %d on %s only %v of its budget of %v, so it may run out",
				rank, info.Name, host.Bytes(info.Memory), host.Bytes(m.config.Memory)))
		}
	}
	m.warnOfBinding()
	m.assignment = m.assignments[0]
	m.joinHost()
	m.startTrace()
	for rank := 1; rank < len(m.hosts); rank++ {
		if m.hosts[rank].Name != "" {
			m.send(rank, tagAssignment, encode(m.assignments[rank]))
			m.converters = append(m.converters, rank)
		}
	}
	return nil
}

func (m *master) places() []Place {
	places := make([]Place, len(m.assignments))
	for rank, a := range m.assignments {
		places[rank] = a.Place
		places[rank].driver = m.driver
	}
	return places
}

// payload is the sizes and the pieces that a rank needs: the data, and as its last part the results so far.
func (m *master) payload() (sizes []byte, pieces [][]byte) {
	lengths, pieces := transfer.Split(append(slices.Clip(m.data), journal.AppendLog(nil, m.journal.Log())))
	return encode(lengths), pieces
}

// distribute sends the data to all ranks, after which rank 0 watches only its own workers.
func (m *master) distribute(data [][]byte) {
	if m.data = append([][]byte{}, data...); m.sharesMemory() {
		m.data = [][]byte{encode(sizesOf(data))}
	}
	for rank := 1; rank < len(m.hosts); rank++ {
		// A broadcast would be lost with any rank that relays it.
		if m.config.Elastic() && m.hosts[rank].Name != "" {
			m.supply(rank)
		}
		isChild := func(child protocol.Subtree) bool { return child.Rank == rank }
		if m.assignment.Position.Nested && !slices.ContainsFunc(m.assignment.Position.Children, isChild) {
			m.monitor.Remove(rank)
			delete(m.lostEarly, rank)
		}
	}
	if !m.config.Elastic() {
		sizes, pieces := m.payload()
		m.broadcast(tagSizes, sizes)
		for _, piece := range pieces {
			m.fault = cmp.Or(m.fault, m.comm.Bcast(piece))
		}
	}
}

func (m *master) supply(rank int) {
	sizes, pieces := m.payload()
	m.send(rank, tagSizes, sizes)
	for _, piece := range pieces {
		m.send(rank, tagPiece, piece)
	}
}

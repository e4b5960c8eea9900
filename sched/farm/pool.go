package farm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// maxWorkers is far above any job's ranks.
const maxWorkers = 1 << 20

// pool is what rank 0 knows of workers that go and come.
type pool struct {
	// lost has the ranks that were given up, and left those of them that will not return.
	lost, left map[int]bool
	// initial is the number of ranks at the start.
	initial int
	// request is the content of the workers file when it was last acted on.
	request  string
	lookedAt float64
}

func (m *master) silent(rank int) error {
	if !m.config.Survive {
		m.lost[rank] = true
		return rankError{rank, m.hosts[rank].Name, fmt.Errorf("%w for %g s", ErrSilent, m.monitor.Timeout)}
	}
	return m.lose(rank, fmt.Sprintf("has given no sign of life for %g s", m.monitor.Timeout))
}

func (m *master) lose(rank int, reason string) error {
	where := cmp.Or(m.hosts[rank].Name, "an unknown host") // It may never have said hello.
	m.config.Warn(WarnWorkerLost, fmt.Sprintf("rank %d on %s %s; going on without it", rank, where, reason))
	m.lost[rank] = true
	m.calls.lose(rank)
	delete(m.awaited, rank)
	if !m.monitor.Watches(rank) {
		return nil // Its sub-master deals with it.
	}
	return m.giveUpNeighbour(rank)
}

// heard takes back a rank that was given up too soon.
func (m *master) heard(rank int) error {
	if !m.lost[rank] || m.left[rank] || m.done() {
		return nil
	}
	m.config.notice(fmt.Sprintf("rank %d on %s is back", rank, m.hosts[rank].Name))
	delete(m.lost, rank)
	if m.assignments == nil || m.assignments[rank].Place.Host == "" {
		delete(m.lostEarly, rank)
		return nil // Its hello is yet to be read.
	}
	return m.admit(rank)
}

func (m *master) admit(rank int) error {
	if m.awaited[rank] = true; !m.monitor.Watches(rank) {
		return nil
	}
	return m.takeBack(rank, float64(m.assignments[rank].Place.Threads))
}

func (*master) joined(int) {}

func (m *master) register(msg comm.Message) error {
	if err := json.Unmarshal(msg.Data, &m.hosts[msg.From]); err != nil || m.assignments == nil {
		delete(m.awaited, msg.From)
		return err
	}
	if m.done() {
		return nil
	}
	// It is new or late, and answers to rank 0. The others keep their places.
	flat := m.config
	flat.Topology = Master
	fresh, err := assign(flat, m.hosts)
	if err != nil {
		return err
	}
	m.assignments[msg.From] = fresh[msg.From]
	if m.send(msg.From, tagAssignment, encode(fresh[msg.From])); m.data != nil {
		m.supply(msg.From)
	}
	if msg.From >= m.initial {
		m.config.notice(fmt.Sprintf("rank %d on %s has joined", msg.From, m.hosts[msg.From].Name))
	}
	return m.admit(msg.From)
}

// begin follows the start of the state machines.
func (m *master) begin() {
	if m.config.Workers > 0 && m.running() {
		m.resize(m.config.Workers)
	}
}

// tick looks at the workers file now and then. It may be missing, or empty while it is being written.
func (m *master) tick() {
	const interval = 0.2
	if m.config.WorkersFile == "" || !m.running() || m.now() < m.lookedAt+interval {
		return
	}
	m.lookedAt = m.now()
	content, _ := os.ReadFile(m.config.WorkersFile)
	request := strings.TrimSpace(string(infile.Decode(content)))
	if request == "" || request == m.request {
		return
	}
	m.request = request
	if workers, err := strconv.Atoi(request); err == nil && workers >= 1 && workers <= maxWorkers {
		m.config.notice(fmt.Sprintf("%s sets the number of workers to %d", m.config.WorkersFile, workers))
		m.resize(workers)
	} else {
		m.config.Warn(WarnPool, fmt.Sprintf("%s: %.40q is not a number of workers; the pool stays as it is",
			m.config.WorkersFile, request))
	}
}

// resize lets workers rest or wakes them, and starts new ones if that is not enough.
func (m *master) resize(target int) {
	m.node.Pool().Target = target
	present := len(m.hosts) - len(m.lost)
	if present > 1 && !m.config.MasterWorks {
		present--
	}
	if target <= present {
		return
	}
	wanted := target - present
	if len(m.hosts)-len(m.lost) == 1 && !m.config.MasterWorks {
		wanted++ // Rank 0 works only while it is alone.
	}
	elastic, can := m.comm.(comm.Elastic)
	if !can || !m.config.Elastic() {
		m.config.Warn(WarnPool, fmt.Sprintf("%d workers are wanted, and there are %d", target, present))
		return
	}
	for _, rank := range m.monitor.Peers() {
		m.send(rank, tagPause, nil)
	}
	if err := elastic.Spawn(wanted); err != nil {
		m.config.Warn(WarnPool, fmt.Sprintf("%d workers are wanted, and no more than %d can be had: %v",
			target, present, err))
	}
	m.monitor.Excuse(m.now())
	for rank := len(m.hosts); rank < m.comm.Size(); rank++ {
		m.hosts = append(m.hosts, host.Info{})
		m.assignments = append(m.assignments, assignment{})
		m.monitor.Add(rank, m.now())
	}
}

// failedRank is a rank that will not take part in closing the job.
type failedRank struct {
	Rank int
	Host host.Info
}

func (m *master) failedRanks() (lost []failedRank) {
	for rank, info := range m.hosts {
		if m.lost[rank] {
			if m.left[rank] {
				info = host.Info{} // It ends by itself.
			}
			lost = append(lost, failedRank{rank, info})
		}
	}
	return lost
}

// abandon lets the job close without the failed ranks. The launcher would wait for a stopped one for ever.
func (d *driver) abandon(lost []failedRank) {
	elastic, is := d.comm.(comm.Elastic)
	if !is {
		return
	}
	for _, c := range lost {
		// Any other launcher would end the job before its results are written.
		if elastic.Abandon(c.Rank); elastic.Recovers() {
			host.EndSibling(c.Host)
		}
	}
}

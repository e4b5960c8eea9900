package farm

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// maxWorkers is far above any job's ranks.
const maxWorkers = 1 << 20

// pool is what rank 0 knows of workers that go and come.
type pool struct {
	lost     map[int]bool
	parted   map[int]bool // lost for good
	welcomed int          // the ranks below this were there from the start
	wish     string       // the content of the workers file when it was last acted on
	lookedAt float64
}

func (l *leader) silent(rank int) error {
	if !l.config.Survive {
		l.lost[rank] = true
		return rankError{rank, l.hosts[rank].Name, fmt.Errorf("%w for %g s", ErrSilent, l.watch.timeout)}
	}
	return l.lose(rank, fmt.Sprintf("has given no sign of life for %g s", l.watch.timeout))
}

func (l *leader) lose(rank int, reason string) error {
	l.config.Warn(WarnWorkerLost, fmt.Sprintf("rank %d on %s %s; going on without it", rank, l.hosts[rank].Name, reason))
	l.lost[rank] = true
	delete(l.awaited, rank)
	if !l.running() {
		return nil
	}
	return l.node.Lose(l.now(), rank)
}

// heard takes back a rank that was given up too soon.
func (l *leader) heard(rank int) error {
	if !l.lost[rank] || l.parted[rank] || l.done() {
		return nil
	}
	l.config.notice(fmt.Sprintf("rank %d on %s is back", rank, l.hosts[rank].Name))
	delete(l.lost, rank)
	if l.header == nil || l.header.Places[rank].Host == "" {
		return nil // its introduction is yet to be read
	}
	return l.admit(rank)
}

func (l *leader) admit(rank int) error {
	if l.awaited[rank] = true; !l.running() {
		return nil
	}
	return l.node.Admit(l.now(), rank, float64(l.header.Places[rank].Threads))
}

func (l *leader) introduce(m comm.Message) error {
	if err := json.Unmarshal(m.Data, &l.hosts[m.From]); err != nil || l.header == nil {
		delete(l.awaited, m.From)
		return err
	}
	if l.done() {
		return nil
	}
	// It is new or late. The others keep their places.
	fresh := place(l.config, l.hosts)
	l.header.Places[m.From], l.header.Sites[m.From] = fresh.Places[m.From], fresh.Sites[m.From]
	l.header.Processors = fresh.Processors
	if l.data != nil {
		l.supply(m.From)
	}
	if m.From >= l.welcomed {
		l.config.notice(fmt.Sprintf("rank %d on %s has joined", m.From, l.hosts[m.From].Name))
	}
	return l.admit(m.From)
}

// begin follows the start of the state machines.
func (l *leader) begin() error {
	for rank := range l.hosts {
		if l.lost[rank] && l.running() {
			if err := l.node.Lose(l.now(), rank); err != nil {
				return err
			}
		}
	}
	if l.config.Workers > 0 && l.running() {
		l.resize(l.config.Workers)
	}
	return nil
}

// tick looks at the workers file now and then. It may be missing, or empty while it is being written.
func (l *leader) tick() {
	const interval = 0.2
	if l.config.WorkersFile == "" || !l.running() || l.now() < l.lookedAt+interval {
		return
	}
	l.lookedAt = l.now()
	content, _ := os.ReadFile(l.config.WorkersFile)
	wish := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if wish == "" || wish == l.wish {
		return
	}
	l.wish = wish
	if workers, err := strconv.Atoi(wish); err == nil && workers >= 1 && workers <= maxWorkers {
		l.config.notice(fmt.Sprintf("%s sets the number of workers to %d", l.config.WorkersFile, workers))
		l.resize(workers)
	} else {
		l.config.Warn(WarnPool, fmt.Sprintf("%s: %.40q is not a number of workers; the pool stays as it is", l.config.WorkersFile, wish))
	}
}

// resize lets workers rest or wakes them, and starts new ones if that is not enough.
func (l *leader) resize(target int) {
	l.node.SetPool(target)
	present := len(l.hosts) - len(l.lost)
	if present > 1 && !l.config.MasterWorks {
		present--
	}
	if target <= present {
		return
	}
	wanted := target - present
	if len(l.hosts)-len(l.lost) == 1 && !l.config.MasterWorks {
		wanted++ // rank 0 works only while it is alone
	}
	elastic, can := l.comm.(comm.Elastic)
	if !can || !l.config.Elastic() {
		l.config.Warn(WarnPool, fmt.Sprintf("%d workers are wanted, and there are %d", target, present))
		return
	}
	for rank := range l.watch.peers {
		l.send(rank, tagPause, nil)
	}
	if err := elastic.Spawn(wanted); err != nil {
		l.config.Warn(WarnPool, fmt.Sprintf("%d workers are wanted, and no more than %d can be had: %v", target, present, err))
	}
	l.watch.excuse(l.now())
	for rank := len(l.hosts); rank < l.comm.Size(); rank++ {
		l.hosts = append(l.hosts, host.Info{})
		l.header.Places, l.header.Sites = append(l.header.Places, Place{Rank: rank}), append(l.header.Sites, "")
		l.watch.add(rank, l.now())
	}
}

// casualty is a rank that will not take part in closing the job.
type casualty struct {
	Rank int
	Host host.Info
}

func (l *leader) casualties() (lost []casualty) {
	for rank, info := range l.hosts {
		if l.lost[rank] {
			if l.parted[rank] {
				info = host.Info{} // it leaves by itself
			}
			lost = append(lost, casualty{rank, info})
		}
	}
	return lost
}

// abandon lets the job close without the casualties. The launcher would wait for a stopped one for ever.
func (d *driver) abandon(lost []casualty) {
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

package farm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/panics"
	"github.com/gridboost/gridboost/sched/internal/journal"
	"github.com/gridboost/gridboost/sched/internal/trace"
)

// master is the role of rank 0.
type master struct {
	*driver
	pool
	hosts []host.Info
	// awaited has the ranks that still owe their hello, or at the end their record.
	awaited map[int]bool
	// assignments is nil until the ranks have said hello.
	assignments []assignment
	// data is nil until the ranks have been sent it. Of data in shared memory, it has only the sizes.
	data    [][]byte
	journal *journal.Journal
	result  Record
	// ownTrace is rank 0's part of the trace, and traces has the workers' as they sent them.
	ownTrace trace.Rank
	traces   [][]byte
	// idle is the number of idle workers in the latest round, and toldIdle the most that the user was told of.
	idle, toldIdle int
	warnedOfMemory bool
}

// rankError is an error that names its rank already.
type rankError struct {
	rank  int
	host  string
	cause error
}

func (e rankError) Error() string { return fmt.Sprintf("rank %d on %s: %v", e.rank, e.host, e.cause) }
func (e rankError) Unwrap() error { return e.cause }

func (d *driver) runMaster() (*Record, error) {
	m := &master{
		driver: d, hosts: make([]host.Info, d.comm.Size()), awaited: map[int]bool{},
		pool: pool{lost: map[int]bool{}, left: map[int]bool{}, initial: d.comm.Size()},
		journal: &journal.Journal{
			Path: d.config.Checkpoints.Path, Every: d.config.Checkpoints.Every,
			Warn: func(text string) { d.config.Warn(WarnCheckpoint, text) },
		},
	}
	d.role, m.hosts[0] = m, d.probeHost()
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.monitor.Add(rank, d.now())
		m.awaited[rank] = true
	}
	err := m.run()
	if errors.Is(err, ErrInterrupted) {
		err = recordedError{err, &m.result}
	}
	if err = m.saveAtEnd(err); RecordSoFar(err) != nil {
		m.recordStop()
	}
	end := ending{Failed: err != nil, Lost: m.failedRanks()}
	// A broadcast could be stuck behind the data, or at a rank that has stalled.
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.send(rank, tagExit, encode(end))
	}
	if d.abandon(end.Lost); err != nil {
		return nil, err
	}
	for _, c := range end.Lost {
		m.result.Lost = append(m.result.Lost, c.Rank)
	}
	if err := m.deliverTrace(); err != nil {
		return nil, err
	}
	return &m.result, nil
}

func (m *master) run() error {
	allIn := func() bool { return len(m.awaited) == 0 }
	if err := m.until(allIn); err != nil {
		return err
	}
	m.setup.joined = m.now()
	for _, rank := range m.monitor.Peers() {
		if !m.lost[rank] {
			m.awaited[rank] = true
		}
	}
	if err := m.assignAll(); err != nil {
		return err
	}
	data, err := m.load()
	if err != nil {
		return err
	}
	m.setup.read = m.now()
	m.distribute(data)
	if err := m.open(data, m.journal.Log()); err != nil {
		return m.withRank(err)
	}
	m.result.Began, m.result.Setup, m.result.Resumed = m.start, m.meter.began, len(m.replayed)
	m.result.SetupParts = m.setupParts()
	if m.virtual != nil {
		m.result.Began, m.result.Simulated = time.Now().Add(-duration(m.now())), true
	}
	if len(m.replayed) > 0 {
		m.config.notice(fmt.Sprintf("resuming after round %d, from %s", len(m.replayed), m.journal.Path))
	}
	if m.queueJob != nil {
		m.journal.Snapshot = m.queueJob.snapshot
	}
	m.node.Pool().Target = m.config.Workers
	if err := m.rounds(); err != nil {
		return m.withRank(err)
	}
	m.ownTrace, m.result.Master = m.endTrace(), m.record()
	m.result.Worthwhile, m.result.Message = m.node.Pool().Advice(), m.meter.messageCost()
	if m.result.Idle > 0 {
		m.result.Worthwhile = m.assignment.Place.Workers - m.result.Idle
	}
	for rank := range m.awaited {
		if !m.monitor.Watches(rank) {
			m.monitor.Add(rank, m.now())
			m.send(rank, tagWatch, nil)
		}
	}
	err = m.untilUncancelled(allIn)
	m.finishRecord()
	return err
}

// load gets the job's data, and its checkpoint.
func (m *master) load() ([][]byte, error) {
	var data [][]byte
	// The work gets copies, as it may outlast an interruption.
	places, resumed := m.places(), *m.journal
	err := m.await(func() (err error) {
		if data, err = m.app.Load(places); err != nil {
			return err
		}
		if err = resumed.Resume(m.identity(data)); err != nil {
			return InputError{err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.journal = &resumed
	return data, nil
}

func (m *master) identity(data [][]byte) map[string]string {
	if m.app.Identity != nil {
		return m.app.Identity()
	}
	if !m.config.Checkpoints.possible() {
		return nil
	}
	hash := sha256.New()
	for _, part := range data {
		fmt.Fprintln(hash, len(part))
		hash.Write(part)
	}
	return map[string]string{"the data": fmt.Sprintf("%x", hash.Sum(nil))}
}

// running reports whether the state machines have started and not finished.
func (m *master) running() bool { return m.started && !m.node.Done() }

// done reports whether the last result is in.
func (m *master) done() bool { return m.started && m.node.Done() }

// withRank names this rank in an error that arose here, if there are others.
func (m *master) withRank(err error) error {
	interrupted := errors.Is(err, ErrInterrupted) || m.ctx.Err() != nil
	if interrupted || errors.As(err, new(rankError)) || m.comm.Size() == 1 {
		return err
	}
	return rankError{0, m.hosts[0].Name, err}
}

func (m *master) control(msg comm.Message) error {
	switch msg.Tag {
	case tagHello:
		return m.register(msg)
	case tagFailure, tagBadInput, tagInterrupt:
		if m.done() { // The results are in, and only the rank's record is missing.
			delete(m.awaited, msg.From)
			return nil
		}
		if msg.Tag == tagInterrupt {
			return interruption(msg.Data)
		}
		cause := errors.New(string(msg.Data))
		if msg.Tag == tagBadInput {
			cause = InputError{cause}
		}
		return rankError{msg.From, m.hosts[msg.From].Name, cause}
	case tagQuit:
		defer m.monitor.Remove(msg.From)
		m.left[msg.From] = true
		return m.lose(msg.From, "was "+string(msg.Data))
	case tagUnshared:
		m.warnOfMemory(string(msg.Data))
	case tagWatch:
		m.monitor.Add(msg.From, m.now())
	case tagSilent, tagBack:
		return m.reported(msg)
	case tagRecord:
		delete(m.awaited, msg.From)
		var report finalReport
		err := json.Unmarshal(msg.Data, &report)
		m.result.Workers, m.traces = append(m.result.Workers, report.Record), append(m.traces, report.Trace)
		return err
	}
	return nil
}

// interruption is another rank's ErrInterrupted.
type interruption string

func (i interruption) Error() string { return string(i) }
func (interruption) Unwrap() error   { return ErrInterrupted }

func (m *master) applied(result []byte, seconds float64) {
	m.result.Rounds = append(m.result.Rounds, seconds)
	if rounds := len(m.result.Rounds); rounds < 16 || rounds%16 == 0 || seconds > 1e-3 { // The median takes a while.
		m.node.Pool().MessageSeconds = m.meter.messageCost()
	}
	if compactor, compacts := m.job.(Compactor); compacts {
		err := panics.Catch(func() (err error) { result, err = compactor.Compact(result); return err })
		if m.fault = cmp.Or(m.fault, err); err != nil {
			return
		}
	}
	m.journal.Add(result, seconds)
	m.tellIdle()
	switch {
	case m.app.Progress == nil:
	case m.needsHeartbeats():
		m.fault = cmp.Or(m.fault, m.withHeartbeats(func() error { return m.app.Progress(seconds) }))
	default:
		m.fault = cmp.Or(m.fault, panics.Catch(func() error { return m.app.Progress(seconds) }))
	}
}

// tellIdle tells the user of workers that the auto topology has left without items for two rounds in a row.
func (m *master) tellIdle() {
	pool, before := m.node.Pool(), m.idle
	if m.idle = pool.Idle; m.idle != before || m.config.topology() != Auto || pool.Target > 0 || pool.Working == 0 {
		return
	}
	if m.result.Idle = m.idle; m.idle > m.toldIdle {
		m.toldIdle = m.idle
		m.config.notice(fmt.Sprintf("%d of %d workers are idle: more than %d would not make the rounds shorter",
			m.idle, m.idle+pool.Working, pool.Working))
	}
}

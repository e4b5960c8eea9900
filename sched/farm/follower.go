package farm

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// follower is the role of every rank but 0.
type follower struct {
	*driver
	header *header
	data   [][]byte // each part has the capacity of its final size
}

// errDismissed ends a follower's part in a job that has gone well.
var errDismissed = errors.New("dismissed")

func never() bool { return false }

func (d *driver) follow() error {
	f := &follower{driver: d}
	d.role = f
	d.watch.add(0, d.now())
	err := f.run()
	if !f.isOver(err) {
		err = f.giveUp(err)
	}
	if errors.Is(err, ErrSilent) {
		d.abandon([]casualty{{Rank: 0}})
	}
	if errors.Is(err, errDismissed) {
		return nil
	}
	return err
}

func (f *follower) isOver(err error) bool {
	return errors.Is(err, errDismissed) || errors.Is(err, ErrElsewhere) || errors.Is(err, ErrSilent) || f.fault != nil
}

// giveUp tells rank 0 why this rank cannot go on. Rank 0 prints the one message, and then ends the job.
func (f *follower) giveUp(cause error) error {
	f.node, f.started, f.finished = nil, false, make(chan func() error, 1)
	interrupted := errors.Is(cause, ErrInterrupted)
	switch {
	case interrupted && f.config.Survive:
		// If the whole job was interrupted, rank 0 is about to say so. If not, it can do without this rank.
		const patience = 1
		limit := f.now() + patience
		if err := f.untilRegardless(func() bool { return f.now() > limit }); err != nil {
			return err
		}
		f.send(0, tagParting, []byte(cause.Error()))
		f.abandon([]casualty{{Rank: f.comm.Rank()}})
		return errDismissed
	case interrupted:
		f.send(0, tagInterrupt, []byte(cause.Error()))
	case errors.As(cause, new(InputError)):
		f.send(0, tagBadInput, []byte(cause.Error()))
	default:
		f.send(0, tagFailure, []byte(cause.Error()))
	}
	if err := f.untilRegardless(never); errors.Is(err, ErrElsewhere) || errors.Is(err, errDismissed) {
		return err
	}
	return cause
}

func (f *follower) run() error {
	f.send(0, tagIntro, encode(host.Probe()))
	if err := f.until(func() bool { return f.header != nil && f.unfilled() == nil }); err != nil {
		return err
	}
	last := len(f.data) - 1
	log, err := decodeLog(f.data[last])
	if err != nil {
		return err
	}
	if err := f.open(f.header, f.data[:last], log); err != nil {
		return err
	}
	if err := f.rounds(); err != nil {
		return err
	}
	f.send(0, tagFarewell, encode(f.record(f.header)))
	return f.untilRegardless(never)
}

// unfilled returns the part of the data that the next piece belongs to, if any.
func (f *follower) unfilled() *[]byte {
	for i, part := range f.data {
		if len(part) < cap(part) {
			return &f.data[i]
		}
	}
	return nil
}

func (f *follower) control(m comm.Message) error {
	switch m.Tag {
	case tagHeader:
		if err := json.Unmarshal(m.Data, &f.header); err != nil {
			return err
		}
		for _, size := range f.header.Sizes {
			f.data = append(f.data, make([]byte, 0, size))
		}
	case tagPiece:
		part := f.unfilled()
		*part = append(*part, m.Data...)
	case tagPause:
		const longestSpawn = 120
		f.watch.heard(0, f.now()+longestSpawn)
	case tagExit:
		var end ending
		if err := json.Unmarshal(m.Data, &end); err != nil {
			return err
		}
		if f.abandon(end.Lost); end.Failed {
			return ErrElsewhere
		}
		return errDismissed
	}
	return nil
}

// expectsPiece reports whether the next broadcast is data, which has no tag so as not to be copied.
func (f *follower) expectsPiece() bool { return f.unfilled() != nil }

func (f *follower) silent(int) error {
	return fmt.Errorf("rank %d: %w from rank 0 for %g s", f.comm.Rank(), ErrSilent, f.watch.timeout)
}

func (*follower) begin() error            { return nil }
func (*follower) tick()                   {}
func (*follower) heard(int) error         { return nil }
func (*follower) applied([]byte, float64) {}

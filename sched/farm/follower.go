package farm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/host"
)

// follower is the role of every rank but 0.
type follower struct {
	*driver
	header *header
	data   [][]byte // each part has the capacity of its final size
	left   bool     // rank 0 has said that the job is done
}

func (d *driver) follow() error {
	f := &follower{driver: d}
	d.role = f
	d.watch.add(0, d.now())
	err := f.run()
	if err == nil || errors.Is(err, ErrElsewhere) || errors.Is(err, ErrSilent) || d.fault != nil {
		return err
	}
	// Rank 0 prints the one message, and then ends the job.
	d.send(0, tagFailure, []byte(err.Error()))
	d.ctx, d.node, d.finished = context.WithoutCancel(d.ctx), nil, make(chan func() error, 1)
	if ending := d.until(func() bool { return f.left }); errors.Is(ending, ErrElsewhere) {
		return ending
	}
	return err
}

func (f *follower) run() error {
	f.send(0, tagIntro, encode(host.Probe()))
	if err := f.until(func() bool { return f.header != nil && f.unfilled() == nil }); err != nil {
		return err
	}
	if err := f.open(f.header, f.data); err != nil {
		return err
	}
	if err := f.rounds(); err != nil {
		return err
	}
	f.send(0, tagFarewell, encode(f.record(f.header)))
	return f.until(func() bool { return f.left })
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
	case tagExit:
		if m.Data[0] != exitDone {
			return ErrElsewhere
		}
		f.left = true
	}
	return nil
}

// expectsPiece reports whether the next broadcast is data, which has no tag so as not to be copied.
func (f *follower) expectsPiece() bool { return f.unfilled() != nil }

func (f *follower) silent(int) error {
	return fmt.Errorf("rank %d: %w from rank 0 for %g s", f.comm.Rank(), ErrSilent, f.watch.timeout)
}

func (*follower) applied([]byte, float64) {}

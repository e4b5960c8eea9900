package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/sys/supervise"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

// onFarm runs a job on the master-worker runtime, which a signal or a time limit can stop.
func (p *process) onFarm(ctx context.Context, f *farmFlags, job func(context.Context, comm.Comm) error) error {
	ctx = p.interruptible(ctx, time.Duration(f.timeLimit))
	start := mpi.Init
	if f.config.Elastic() {
		start = mpi.InitElastic
	}
	if f.config.Survive && p.launched && !mpi.Recovers() {
		p.warn("this launcher will end the job if a rank dies; " +
			"--survive needs mpirun --enable-recovery (Open MPI 4) or --with-ft ulfm (5)")
	}
	ranks := func(job func(comm.Comm) error) error { return p.runInWorld(start, job) }
	if platform := f.virtual.platform; platform != nil {
		p.notice(f.virtual.describe())
		ranks = func(job func(comm.Comm) error) error { return sim.Execute(*platform, job) }
	}
	return ranks(func(c comm.Comm) error {
		if err := f.config.Check(c.Size()); err != nil && c.Rank() == 0 {
			return badInput(err)
		}
		// Every rank handles signals before it starts MPI, and MPI_Init has waited for them all.
		if c.Rank() == 0 {
			if err := p.statusFile.Write(supervise.Running); err != nil {
				p.warn(err.Error())
			}
		}
		err := job(ctx, c)
		if c.Rank() == 0 && f.traced != nil {
			err = cmp.Or(err, p.write(f.trace, f.traced.Write))
		}
		saved, isSaved := errors.AsType[*farm.SavedError](err)
		if isSaved && saved.Rounds > 0 && f.config.Checkpoints.Path == "" {
			err = fmt.Errorf("%w: add --checkpoint %s to go on", err, saved.Path)
		}
		return err
	})
}

// together runs a job on all ranks. Without a launcher there is one rank, and MPI is not started.
// The job saves its results before it returns, as leaving MPI can fail.
func (p *process) together(job func(c comm.Comm) error) error { return p.runInWorld(mpi.Init, job) }

func (p *process) runInWorld(start func() (*mpi.World, error), job func(c comm.Comm) error) error {
	if !p.launched {
		return job(local.New(1)[0])
	}
	if err := claimRank(); err != nil {
		return badInput(err)
	}
	world, err := start()
	if err != nil && p.launch.Launcher == "srun" { // A shell from srun --pty looks like a rank.
		return badInput(fmt.Errorf("%w; or %s", err, aloneHint))
	} else if err != nil {
		return badInput(err)
	}
	err = job(world)
	orderly := err == nil || errors.Is(err, farm.ErrElsewhere) || world.Rank() == 0 && !errors.Is(err, farm.ErrSilent)
	if orderly {
		status := p.conclude(err)
		if errors.Is(err, farm.ErrInterrupted) && p.launch.ForgetsStatus() {
			world.Abort(status)
		}
		if closing := world.Close(); errors.Is(closing, comm.ErrAbandoned) {
			world.Abort(status)
		} else if closing != nil && err == nil {
			p.warn("the job is done, but MPI did not close in good order: " + closing.Error())
		}
		return err
	}
	// Only this rank knows what went wrong. If all workers have lost rank 0, only the first reports it.
	if world.Rank() > 1 {
		awaitAbort(world, time.Second+time.Duration(min(world.Rank(), 20))*time.Second/2)
	}
	p.stderr = p.ownStderr
	world.Abort(p.conclude(err))
	return err
}

// awaitAbort passes time in a way that lets another rank's Abort arrive, which under recovery is a message.
func awaitAbort(c comm.Comm, length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(time.Millisecond) {
		_, _ = c.Recv(comm.AnyRank, comm.AnyTag, comm.Wait{Deadline: end}) // The job has failed already.
	}
}

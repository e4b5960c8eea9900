package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/internal/sys/host"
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
	start = p.limitStart(start, startLimit(f.config.StallTimeout, p.launch.Size), "--stall-timeout")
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

// startMPI joins the job, as mpi.Init does.
type startMPI func() (*mpi.World, error)

// startLimit is the time that MPI may take to start, which grows with the number of ranks.
func startLimit(stallTimeout time.Duration, ranks int) time.Duration {
	const least, perRank = 5 * time.Second, time.Second / 4
	return max(stallTimeout, least) + time.Duration(ranks)*perRank
}

// limitStart makes start end the process if it takes too long, as MPI_Init waits for ever for a missing rank.
// The message names the flag that raises the limit.
func (p *process) limitStart(start startMPI, limit time.Duration, flag string) startMPI {
	return func() (*mpi.World, error) {
		// The lowest rank that is there reports first, and the launcher then ends the others.
		turn := time.Duration(min(p.launch.Rank, 10)) * time.Second
		defer time.AfterFunc(limit+turn, func() {
			p.stderr = p.ownStderr
			os.Exit(p.conclude(fmt.Errorf("rank %d on %s: MPI did not start within %v: "+
				"a rank is missing or cannot be reached, or the job needs a longer %s",
				p.launch.Rank, host.Probe().Name, limit, flag)))
		}).Stop()
		return start()
	}
}

// runInWorld runs a job on all ranks. Without a launcher there is one rank, and MPI is not started.
// The job saves its results before it returns, as leaving MPI can fail.
func (p *process) runInWorld(start startMPI, job func(c comm.Comm) error) error {
	if !p.launched {
		return job(local.New(1)[0])
	}
	if err := claimRank(); err != nil {
		return badInput(err)
	}
	world, err := start()
	if err != nil && (p.launch.Launcher == "srun" || p.launch.Size == 0) {
		// Rank 0 may not report this: it may be running another command, or not know that it has peers.
		p.stderr = p.ownStderr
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

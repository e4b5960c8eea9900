package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/comm/mpi"
	"github.com/gridboost/gridboost/sched/farm"
)

// together runs a job on all ranks. Without a launcher there is one, and MPI is not started.
// The job saves its results before it returns, as leaving MPI can fail.
func (p *process) together(job func(c comm.Comm) error) error {
	if !p.launched {
		return job(local.New(1)[0])
	}
	world, err := mpi.Init()
	if err != nil {
		return badInput(err)
	}
	err = job(world)
	orderly := err == nil || errors.Is(err, farm.ErrElsewhere) || world.Rank() == 0 && !errors.Is(err, farm.ErrSilent)
	if orderly {
		if closing := world.Close(); err == nil {
			return closing
		}
		return err
	}
	// Only this rank knows what went wrong. If all workers have lost rank 0, let one speak for them.
	if world.Rank() > 1 {
		time.Sleep(2 * time.Second)
	}
	fmt.Fprintf(p.ownStderr, "gridboost: %v\n", err)
	world.Abort(statusFailed)
	return err
}

// jobID is the batch system's name for this job, if there is one.
func jobID() string {
	return cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("OAR_JOB_ID"), os.Getenv("PBS_JOBID"))
}

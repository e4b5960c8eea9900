#!/bin/bash
# One single-threaded rank per core; rank 0 only hands out work.
#
#   sbatch --ntasks=64 scripts/slurm/rank-per-core.sbatch train --data x.npy --labels y.npy --out model.json
#
# The arguments are any gridboost command; flags alone mean train.
# GRIDBOOST names the binary (default: ./gridboost, or else the one on PATH).
# For a build with MPICH, set SLURM_MPI_TYPE=pmi2.
# Two minutes before its time limit the job saves and requeues itself, up to GRIDBOOST_MAX_RESTARTS
# times (default 20). The checkpoint is gridboost-JOBID.checkpoint, unless --checkpoint is given.
#
#SBATCH --job-name=gridboost
#SBATCH --ntasks=16
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --output=gridboost-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
set -euo pipefail

: "${SLURM_JOB_ID:?submit this script with sbatch}"
if ! GRIDBOOST=${GRIDBOOST:-$(PATH=.:$PATH type -P gridboost)}; then
	echo "there is no gridboost here or on PATH: set GRIDBOOST" >&2
	exit 2
fi

exec "$GRIDBOOST" supervise --slurm --default threads=1 --arguments $# -- \
	srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=1 "$GRIDBOOST" "$@"

#!/bin/bash
# One rank per node with a thread per processor; rank 0 searches too.
#
#   sbatch --nodes=8 scripts/slurm/rank-per-node.sbatch train --data x.npy --labels y.npy --out model.json
#
# The arguments are any gridboost command; flags alone mean train.
# GRIDBOOST names the binary (default: ./gridboost, or else the one on PATH).
# For a build with MPICH, set SLURM_MPI_TYPE=pmi2.
# Two minutes before its time limit the job saves and requeues itself, up to GRIDBOOST_MAX_RESTARTS
# times (default 20). The checkpoint is gridboost-JOBID.checkpoint, unless --checkpoint is given.
#
#SBATCH --job-name=gridboost
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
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

# Unbound, each rank sees all its node's processors, even where the nodes differ.
exec "$GRIDBOOST" supervise --slurm --default master-works --arguments $# -- \
	srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=1 --whole --cpu-bind=none \
	"$GRIDBOOST" "$@"

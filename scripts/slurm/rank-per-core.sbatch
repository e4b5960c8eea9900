#!/bin/bash
# One single-threaded rank per core; rank 0 only hands out work.
#
#   sbatch --ntasks=64 scripts/slurm/rank-per-core.sbatch --data x.npy --labels y.npy --out model.json
#
# The arguments go to gridboost train. GRIDBOOST names the binary (default ./gridboost).
# For a build with MPICH, set SLURM_MPI_TYPE=pmi2.
#
#SBATCH --job-name=gridboost
#SBATCH --ntasks=16
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --output=gridboost-%j.log
set -euo pipefail

: "${SLURM_JOB_ID:?submit this script with sbatch}"

exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=1 \
	"${GRIDBOOST:-./gridboost}" train --threads 1 "$@"

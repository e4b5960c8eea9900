#!/bin/bash
# One rank per node with a thread per processor; rank 0 searches too.
#
#   sbatch --nodes=8 scripts/slurm/rank-per-node.sbatch --data x.npy --labels y.npy --out model.json
#
# The arguments go to gridboost train. GRIDBOOST names the binary (default ./gridboost).
# For a build with MPICH, set SLURM_MPI_TYPE=pmi2.
#
#SBATCH --job-name=gridboost
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=01:00:00
#SBATCH --output=gridboost-%j.log
set -euo pipefail

: "${SLURM_JOB_ID:?submit this script with sbatch}"

# Unbound, each rank sees all its node's processors, even where the nodes differ.
exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=1 --whole --cpu-bind=none \
	"${GRIDBOOST:-./gridboost}" train --master-works "$@"

#!/bin/bash
# One point of the study as a Slurm job. Add your partition, account and modules here.
#
#   sbatch-job.sh LIBRARY PROGRAM ARGUMENT...
#
#SBATCH --job-name=gridboost-study
set -eo pipefail

case $1 in
openmpi) plugin=pmix ;;
mpich) plugin=pmi2 ;;
none) plugin=none ;;
esac
shift

exec srun --mpi="${SLURM_MPI_TYPE:-$plugin}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit=1 "$@"

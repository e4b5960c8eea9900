#!/bin/bash
# Runs one point of the study. Edit it freely: gridboost never writes it again.
#
#   mpirun.sh start LIBRARY RANKS FOLDER [OPTION...] -- PROGRAM ARGUMENT...
#
# LIBRARY is what PROGRAM is built with: openmpi, mpich or none. The options are the --launcher-option values.
set -eo pipefail

library=$2 ranks=$3
shift 4
options=()
while [ "$1" != -- ]; do options+=("$1"); shift; done
shift

# Debian installs both libraries' launchers, and gives the plain names to one of them.
case $library in
openmpi) launcher=("$(command -v mpirun.openmpi || echo mpirun)" --bind-to none) ;;
mpich) launcher=("$(command -v mpiexec.mpich || echo mpiexec)" -bind-to none) ;;
none) exec "$@" ;;
esac

exec "${launcher[@]}" "${options[@]}" -n "$ranks" "$@"

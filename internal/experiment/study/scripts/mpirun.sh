#!/bin/bash
# Runs one point of the study. Edit it freely: gridboost never writes it again.
#
#   mpirun.sh start LIBRARY RANKS FOLDER [OPTION...] -- PROGRAM ARGUMENT...
#
# LIBRARY is what PROGRAM is built with: openmpi, mpich or none. The options are the --launcher-option values.
# The study sets STUDY_RANKS_PER_NODE if the point has such a number.
set -eo pipefail

library=$2 ranks=$3
shift 4
options=()
while [ "$1" != -- ]; do options+=("$1"); shift; done
shift

per_node=$STUDY_RANKS_PER_NODE
case $library in
openmpi) launcher=("${MPIRUN:-mpirun}" --bind-to none ${per_node:+--map-by "ppr:$per_node:node"}) ;;
mpich) launcher=("${MPIRUN:-mpirun}" -bind-to none ${per_node:+-ppn "$per_node"}) ;;
none) exec "$@" ;;
esac

exec "${launcher[@]}" "${options[@]}" -n "$ranks" "$@"

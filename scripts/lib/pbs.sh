# shellcheck shell=bash
# The body of the PBS jobs: run a command, and have it save before the walltime ends.
# shellcheck source=scripts/lib/batch.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/batch.sh"

# limit_time: PBS sends no warning, so the command stops itself two minutes early, or halfway through a short job.
limit_time() {
	local seconds walltime='Resource_List\.walltime = ([0-9]+):([0-9]+):([0-9]+)'
	if [[ $(qstat -f "${PBS_JOBID:-}" 2>/dev/null) =~ $walltime ]]; then
		seconds=$((10#${BASH_REMATCH[1]} * 3600 + 10#${BASH_REMATCH[2]} * 60 + 10#${BASH_REMATCH[3]}))
		defaults+=("time-limit=$((seconds > 240 ? seconds - 120 : seconds / 2))s")
	else
		say "qstat does not show the job's walltime: give --time-limit to have the job save in time"
	fi
}

# pbs_job ARGUMENT...: without any, they are the words of GRIDBOOST_ARGS, as qsub passes none to a script.
pbs_job() {
	local arguments=("$@")
	[[ -n ${PBS_NODEFILE:-} ]] || refuse "submit this script with qsub"
	(($# > 0)) || read -ra arguments <<<"${GRIDBOOST_ARGS:-}"
	((${#arguments[@]} > 0)) || refuse "name a command: qsub -v GRIDBOOST_ARGS='train --flags-file FILE' SCRIPT"
	limit_time
	run_job pbs "$PBS_NODEFILE" "${PBS_ARRAY_INDEX:-${PBS_ARRAYID:-}}" "${arguments[@]}"
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Counts the instructions of a process, and of the kernel workers that do the module's part for it.

# run_times [PID]: a line for it and for each unbound worker, with the pid and the time so far
run_times()
{
	local pid time

	for pid in "$@" $(pgrep '^kworker/u'); do
		read -r time _ <"/proc/$pid/schedstat" && echo "$pid $time"
	done 2>/dev/null
}

# meter_start [PID]
meter_start()
{
	metered=("$@")
	run_times "$@" >"$TMP/metered"
}

# Prints millions of instructions since meter_start. Only a worker that has long been idle exits.
meter_read()
{
	run_times "${metered[@]}" |
		awk 'FILENAME != "-" { before[$1] = $2; next }
		     { sum += $2 - before[$1] }
		     END { printf "%.1f\n", sum / 1e6 }' "$TMP/metered" -
}

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The longest time for which the module keeps interrupts off, under loads that are made to use up
# its budgets. The function graph tracer times each way in, and adds some hundred instructions.
# guest: -k 6.12 -i -c 1
. scripts/figure.sh

TRACING=/sys/kernel/tracing
ways_in=(switch_with_waits on_wakeup exchange_here on_kick book_closed note_if_ongoing
	 after_throttle on_unthrottle)

# longest NAME COMMAND...
longest()
{
	echo >$TRACING/trace
	echo 1 >$TRACING/tracing_on
	"${@:2}" >/dev/null
	echo 0 >$TRACING/tracing_on
	figure "$1" "$(grep -oE '[0-9.]+ us' $TRACING/trace | sort -g | tail -n 1 |
		       awk '{ print $1 * 1000 }')" instructions '<=' 20000
}

# throttled SPINNERS: in a container and a pod that both have quotas with short periods
throttled()
{
	local i

	cgroup_make pod/app
	echo +cpu | tee "$CG"/{,pod/}cgroup.subtree_control >/dev/null
	for ((i = 0; i < $1; i++)); do
		cgroup_start pod/app "$LOAD/profiled" nested 100000000
	done
	disown -a
	echo '4000 7000' >"$CG/pod/cpu.max"
	echo '2000 5000' >"$CG/pod/app/cpu.max"
	sleep 3
	echo 1 >"$CG/pod/cgroup.kill"
}

ulimit -n 65536
mount -o remount,favordynmods "$CG"
module_load
cgperf export --textfile "$TMP/cgperf.prom" -I 1000 &
cgperf log --history "$TMP/history.db" &
cgperf stalls >/dev/null &
observers=$(jobs -p)
wait_for test -s "$TMP/cgperf.prom"

printf '%s:mod:cgperf\n' "${ways_in[@]}" >$TRACING/set_ftrace_filter || exit
echo 2 >$TRACING/tracing_thresh
echo function_graph >$TRACING/current_tracer
mapfile -t crowd < <(seq -f crowd/%.0f 1000)
cgroup_make "${crowd[@]}"
longest "1,000 cgroups in a flood of stalls" "$LOAD/crowded" 1 "${crowd[@]/#/$CG/}"
longest "64 threads under two quotas, of 5 and 7 ms" throttled 64
# shellcheck disable=SC2086
kill $observers
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The quota that cgperf why advises, against bursts of known size. The guest's clock counts
# instructions, so that a busy host cannot lengthen a burst.
#
# guest: -k 6.12 -i -c 2
# guest: -k newest -i -c 2

. selftests/tap.sh
. selftests/tool/support/logger.sh
. selftests/tool/support/why.sh

WATCH_MS=2500

has_run() { (($(cgroup_stat "$1" nr_periods) >= $2)); }

# advises CPU_MAX BURST_MS ARGUMENT_OF_BURSTS...
advises()
{
	local advised throttles

	cgroup_make "burst$2"
	cgroup_start "burst$2" "$LOAD/bursts" "${@:3}"
	disown
	wait_for is_named $! bursts
	echo "$1" >"$CG/burst$2/cpu.max"
	ask "burst$2"
	equal "$(answer '.verdict, .causes[0].at_least')" 'quota false'
	advised=$(answer .causes[0].cpu_max)
	holds "${advised% *}" '>=' "$2e3"
	# The advice has a margin of 10% by design, and rests on samples of cpu.stat that lag by a tick.
	holds "${advised% *}" '<=' $(($2 * 1250))
	equal "$(answer .causes[0].kubernetes_limit)" "$((${advised% *} * 1000 / ${1#* }))m"
	echo "$advised" >"$CG/burst$2/cpu.max"
	wait_for has_run "burst$2" $(($(cgroup_stat "burst$2" nr_periods) + 3))
	throttles=$(cgroup_stat "burst$2" nr_throttled)
	wait_for has_run "burst$2" $(($(cgroup_stat "burst$2" nr_periods) + 15))
	equal "$(cgroup_stat "burst$2" nr_throttled)" "$throttles"
	cgroup_kill "burst$2"
}

# is_lowered_from CPU_MAX: while the logger samples its bursts, which it does from 1 s to 6 s
is_lowered_from()
{
	cgroup_make lowered
	echo "$1" >"$CG/lowered/cpu.max"
	cgroup_start lowered "$LOAD/bursts" 40 730
	disown
	log_start -I 1s --no-stalls
	sleep 3
	echo '10000 100000' >"$CG/lowered/cpu.max"
	sleep 6
	log_stop
	cgroup_remove lowered
	cgperf why lowered --history "$DB" -j | tee "$TMP/answer"
	rm "$DB"
	holds "$(answer .causes[0].demand_msec)" '<=' 50
}

check "a burst of four times the quota" advises '10000 100000' 40 40 730
check "a burst a little over the quota" advises '25000 100000' 30 30 310
# The guest's CPUs take turns, so a burst on two of them overshoots by up to 9 ms.
WATCH_MS=4000 check "two processes, and a longer period" advises '100000 200000' 240 120 1130 2
check "a new quota is no demand" is_lowered_from max
check "nor is one that was lowered" is_lowered_from '90000 100000'
module_unload
check "without the module" advises '20000 100000' 50 50 570
finish

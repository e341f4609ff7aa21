#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The limits that cgperf size advises, against bursts of known size. The guest's clock counts
# instructions, and it has one CPU, so that neither the host nor another CPU lengthens a burst.
#
# guest: -k 6.12 -I -c 1

. selftests/tap.sh
. selftests/tool/support/logger.sh

has_run() { (($(cgroup_stat "$1" nr_periods) >= $2)); }

# answer NAME FILTER
answer()
{
	jq -r "select(.cgroup == \"/$1\") | $2" "$TMP/sizes"
}

# start_bursts NAME CPU_MAX ARGUMENT_OF_BURSTS...
start_bursts()
{
	cgroup_make "$1"
	cgroup_start "$1" "$LOAD/bursts" "${@:3}"
	disown
	wait_for grep -qx bursts "/proc/$!/comm"
	echo "$2" >"$CG/$1/cpu.max"
}

logs()
{
	echo +cpu >"$CG/cgroup.subtree_control"
	start_bursts tight '10000 100000' 40 730
	start_bursts roomy '200000 100000' 18 670
	log_start -I 1s --no-stalls
	sleep 12
	log_stop
	cgperf size --history "$DB" -j >"$TMP/sizes"
	cgperf size --history "$DB"
	cgperf why --history "$DB"
}

# fits NAME BURST_MS: the advice has a margin of 10%, and rests on samples that lag by a tick
fits()
{
	local advised throttles

	advised=$(answer "$1" .cpu_max)
	equal "$(answer "$1" .at_least)" false
	holds "${advised% *}" '>=' "$2e3"
	holds "${advised% *}" '<=' $(($2 * 1250))
	sh -c "$(answer "$1" .command)"
	equal "$(<"$CG/$1/cpu.max")" "$advised"
	wait_for has_run "$1" $(($(cgroup_stat "$1" nr_periods) + 3))
	throttles=$(cgroup_stat "$1" nr_throttled)
	wait_for has_run "$1" $(($(cgroup_stat "$1" nr_periods) + 12))
	equal "$(cgroup_stat "$1" nr_throttled)" "$throttles"
}

is_told_so()
{
	matches "$(answer roomy .advice)" '^It has (9|10|11) times the limit that it needs'
	fits roomy 18
}

check "the logger runs beside two loads" logs
check "a throttled burst gets a limit that ends the throttling" fits tight 40
check "a load with ten times the limit that it needs is told so" is_told_so
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The rarer options that stat and top share with perf, which is the witness.
# guest: -k newest -c 2
# timeout: 900
. selftests/tap.sh

# places PROGRAM OPTION
places()
{
	"$1" stat -a -x, -e page-faults "$2" -o "$TMP/counts" true
	grep page-faults "$TMP/counts" | cut -d, -f1,2
}

same_places()
{
	local ours

	ours=$(places cgperf "$1")
	matches "$ours" '^S0-D0'
	equal "$ours" "$(places "$NEWEST_PERF" "$1")"
}

only_the_time()
{
	matches "$(cgperf stat --null --no-merge true 2>&1)" 'elapsed'
	lacks "$(cgperf stat -n -r 2 true 2>&1)" 'task-clock|page-faults'
}

# Only roughly: the frame shows a number of samples, but not for how long they were taken.
top_samples_at_that_rate()
{
	local few many

	cgroup_make web
	trap 'cgroup_kill web' EXIT
	cgroup_start web "$LOAD/profiled" split 1000000
	few=$(cgperf top -b -n 1 -G web -F 20 | awk '/heavy/ { print $2 }')
	many=$(cgperf top -b -n 1 -G web -F 1000 | awk '/heavy/ { print $2 }')
	holds "$many" '>' $((5 * few))
}

for option in --per-die --per-cluster --per-cache --per-cache=L1; do
	check "stat $option has perf's places" same_places $option
done
check "stat --null counts nothing" only_the_time
check "top -G -F shows a cgroup's functions at that rate" top_samples_at_that_rate
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The processes and threads inside a cgroup.

. selftests/tap.sh
. selftests/tool/support/counting.sh

cgroup_make pod/web other
mkfifo "$TMP"/{ready,go}

sleeps() { [[ $(<"/proc/$1/stat") == *') S '* ]]; }

# total EVENT: of all its records
total()
{
	jq -s "map(select(.event == \"$1\")[\"counter-value\"] | tonumber) | add" "$TMP/counts"
}

# They stay on one CPU, since cpu.stat charges a task for the time that an idle one takes to wake.
short_lived_ones_add_up()
{
	local steps=()

	for _ in {1..300}; do
		steps+=(fork join)
	done
	cgperf stat -x, -o "$TMP/whole" --cgroup pod -e task-clock -- \
		cgperf stat -j -o "$TMP/counts" --cgroup pod --per-process -e task-clock -- \
		taskset -c 1 sh -c "echo 0 >$CG/pod/web/cgroup.procs && exec \"\$@\"" - \
		"$STEPS" "${steps[@]}" name=main thread name=worker spin=300 join
	equal "$(grep -c '"process" : "steps-' "$TMP/counts")" 300
	matches "$(head -1 "$TMP/counts")" '"process" : "main-.*"cgroup" : "pod"'
	lacks "$(<"$TMP/counts")" worker
	echo "processes $(total task-clock), cgroup $(<"$TMP/whole"), $(cgroup_stat pod usage_usec)"
	near "$(total task-clock)" "$(cut -d, -f1 "$TMP/whole")" 1
	near "$(total task-clock)" "$(cgroup_stat pod usage_usec)e-3" 5
}

threads_of_two_cgroups()
{
	local sleeper

	cgroup_start other "$STEPS" name=sleeper "meet=$TMP/ready" "meet=$TMP/go"
	sleeper=$!
	meet ready
	wait_for sleeps "$sleeper"
	count_start --cgroup pod,other --per-thread -e page-faults,wait-time
	cgroup_run pod "$STEPS" thread name=worker faults=700 join
	count_stop
	near "$(grep 'worker-.*"page-faults", "cgroup" : "pod"' "$TMP/counts" |
		jq -r '.["counter-value"]')" 700 0 20
	equal "$(value page-faults "thread=sleeper-$sleeper" cgroup=other)" 0.000000
	matches "$(cgperf stat -x, --log-fd 1 --per-thread -e task-clock -p "$sleeper" true)" \
		"^sleeper-$sleeper,0.00,msec,task-clock"
	meet go
}

check "a cgroup's processes add up to its time, 300 short-lived ones among them" \
	short_lived_ones_add_up
check "threads go by their cgroup, and one that sleeps has 0" threads_of_two_cgroups
finish

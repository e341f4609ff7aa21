#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Voluntary and involuntary switches, against /proc/PID/status.

. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh

EVENTS=voluntary-switches,involuntary-switches

is_stopped()
{
	[[ $(<"/proc/$load/stat") == *') T '* && $(<"/proc/$load/syscall") != running ]]
}

# Sets $slept and $preempted to the kernel's counts, once the load is off its CPU.
stop_load()
{
	kill -STOP "$load"
	wait_for is_stopped
	slept=$(awk '$1 == "voluntary_ctxt_switches:" { print $2 }' "/proc/$load/status")
	preempted=$(awk '$1 == "nonvoluntary_ctxt_switches:" { print $2 }' "/proc/$load/status")
}

agree_with_the_kernel()
{
	local load slept preempted slept_before preempted_before by_pid

	cgroup_make load hog
	mkfifo "$TMP"/{ready,go,done,end,counting,counted}
	cgroup_start hog "$STEPS" pin=1 spin=60000
	cgroup_start load "$STEPS" pin=1 "meet=$TMP/"{ready,go} naps=50 spin=200 \
		"meet=$TMP/"{done,end}
	load=$!
	meet ready
	stop_load
	slept_before=$slept preempted_before=$preempted

	export_start
	cgperf stat -x, -o "$TMP/by_pid" -e "$EVENTS" -p "$load" -- \
		sh -c "echo >$TMP/counting; read -r line <$TMP/counted" &
	by_pid=$!
	: "$(<"$TMP/counting")"
	count_start --cgroup load -e "$EVENTS"
	kill -CONT "$load"
	meet go
	meet "done"
	stop_load
	slept=$((slept - slept_before)) preempted=$((preempted - preempted_before))
	count_stop
	scrape
	meet counted
	wait "$by_pid"
	cgroup_kill load
	cgroup_kill hog

	holds "$slept" '>=' 40
	holds "$preempted" '>' 0
	equal "$(value voluntary-switches)" "$slept.000000"
	equal "$(value involuntary-switches)" "$preempted.000000"
	equal "$(series 'voluntary_switches_total{id="/load"}')" "$slept"
	equal "$(series 'involuntary_switches_total{id="/load"}')" "$preempted"
	matches "$(<"$TMP/by_pid")" "^$slept,,voluntary-switches.*"$'\n'"$preempted,,involuntary"
}

top_tells_a_sleeper()
{
	local frame

	cgroup_make sleeper
	cgroup_start sleeper "$STEPS" pin=2 naps=1000000
	frame=$(cgperf top -n 1 --cgroup sleeper --sort voluntary-switches)
	cgroup_kill sleeper
	matches "$frame" ' VOL/s INVOL/s '
	awk '$NF == "CGROUP" { while ($(++at) != "VOL/s"); }
	     $NF == "/sleeper" { found = $at > $(at + 1) } END { exit !found }' <<<"$frame" ||
		fail "$frame"
}

are_not_made_up()
{
	module_unload
	count -e "$EVENTS" true
	equal "$(value voluntary-switches) $(value involuntary-switches)" \
		'<not supported> <not supported>'
	lacks "$(cgperf top -n 1 -I 10)" 'VOL/s'
}

check "stat and export agree with /proc/PID/status" agree_with_the_kernel
check "top tells sleeping from preemption" top_tells_a_sleeper
check "list has them" matches "$(cgperf list software)" $'\nvoluntary-switches.*\ninvoluntary-'
check "without the module they are not made up" are_not_made_up
finish

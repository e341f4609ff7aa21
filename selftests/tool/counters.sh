#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Events for cgroups: lent to the module, and on stock events where the two must agree.

. selftests/tap.sh
. selftests/tool/support/counting.sh

echo +cpu >"$CG/cgroup.subtree_control"
cgroup_make a b

faults_match_perf()
{
	local load="$STEPS pin=1 faults=2000 pin=2 faults=2000" theirs

	cgroup_start b "$STEPS" faults=3000 faults=3000
	count --cgroup a -e '{page-faults,minor-faults},exceptions:page_fault_user,faults:k' -- \
		perf stat -x, -o "$TMP/perf" -a -e page-faults -G a -- \
		sh -c "echo 0 >$CG/a/cgroup.procs; exec $load"
	theirs=$(sed -n 's/,,page-faults.*//p' "$TMP/perf")
	equal "$(pick source event=page-faults)" module
	holds "$theirs" '>' 4000
	near "$(value page-faults)" "$theirs" 1
	near "$(value minor-faults)" "$theirs" 1 20
	near "$(value exceptions:page_fault_user)" "$theirs" 1 20
	holds "$(value faults:k)" '<' 50
}

many_events()
{
	local i events=cpu-clock

	for ((i = 0; i < 40; i++)); do
		events+=",page-faults/name=f$i/"
	done
	count --cgroup a --enter -e "$events,task-clock" -- "$STEPS" faults=2000
	near "$(value f0)" 2100 0 100
	equal "$(value f39)" "$(value f0)"
	equal "$(value cpu-clock)" "$(value task-clock)"
}

unsupported_events()
{
	cgperf stat --cgroup a,b -A -e cycles,msr/tsc/,page-faults -- true 2>"$TMP/table"
	equal "$(grep -c 'cycles.*no PMU' "$TMP/table")" 1
	count --cgroup a --enter -e '{cycles,page-faults},msr/tsc/' -- "$STEPS" faults=2000
	equal "$(value cycles)" '<not supported>'
	near "$(value page-faults)" 2100 0 100
}

# cpu_comes_and_goes SOURCE
cpu_comes_and_goes()
{
	local online=/sys/devices/system/cpu/cpu1/online

	echo 0 >"$online"
	count_start --cgroup a -A -e page-faults
	cgroup_run a "$STEPS" pin=2 faults=3000
	for _ in 1 2; do
		echo 0 >"$online"
		echo 1 >"$online"
		wait_for listener_sleeps
		cgroup_run a "$STEPS" pin=1 faults=1000
	done
	count_stop
	equal "$(pick source cpu=1)" "$1"
	near "$(value page-faults cpu=1)" 2200 0 200
	near "$(value page-faults cpu=2)" 3250 0 250
}

# The thread that reopens counters has nothing left to do once it is back in poll().
# 7 and 271 are poll and ppoll on x86-64; Linux 5.10 names no function in wchan.
listener_sleeps()
{
	local task

	for task in /proc/"$counter"/task/*; do
		[[ $(<"$task/syscall") == @(7|271)\ * ]] || return
	done
}

late_cgroups()
{
	count_start --cgroup a --tree -e page-faults
	cgroup_make a/late/deep a/brief a/idle
	cgroup_run a/late "$STEPS" faults=1000
	cgroup_run a/late/deep "$STEPS" faults=2000
	cgroup_run a/brief "$STEPS" faults=1000
	rmdir "$CG/a/brief"
	count_stop
	near "$(value page-faults cgroup-path=/a/late)" 3200 0 200
	near "$(pick own-value cgroup-path=/a/late)" 1100 0 100
	near "$(value page-faults cgroup-path=/a/brief)" 1100 0 100
	equal "$(pick removed cgroup-path=/a/brief)" true
	near "$(value page-faults cgroup-path=/a/idle)" 0 0
	near "$(value page-faults cgroup-path=/a)" 4300 0 300
	near "$(pick own-value cgroup-path=/a)" 0 0
}

late_matches()
{
	count_start --for-each-cgroup 'b/x.*' -e page-faults
	cgroup_make b/x1 b/y
	cgroup_run b/x1 "$STEPS" faults=1000
	cgroup_run b/y "$STEPS" faults=1000
	count_stop
	near "$(value page-faults)" 1100 0 100
}

# descriptors EVENTS
descriptors()
{
	local events=page-faults

	for ((i = 1; i < $1; i++)); do
		events+=,page-faults
	done
	ulimit -Sn 30
	cgperf stat --cgroup a,b -e "$events" -o /dev/null -- true
	ulimit -Hn 30
	refuses '[0-9]+ descriptors are needed.*ulimit -n' \
		cgperf stat --cgroup a,b -e "$events" true
}

stock_tree()
{
	count_start --cgroup a --tree -e page-faults,task-clock
	cgroup_run a/late "$STEPS" faults=1000
	cgroup_run a/late/deep "$STEPS" faults=2000
	rmdir "$CG/a/late/deep"
	count_stop
	near "$(value page-faults cgroup-path=/a)" 3200 0 200
	near "$(pick own-value event=page-faults cgroup-path=/a/late)" 1100 0 100
	equal "$(pick removed event=page-faults cgroup-path=/a/late/deep)" true
}

lists_what_counts()
{
	local list

	list=$(cgperf list hw sw pmu)
	matches "$list" 'page-faults +software'
	matches "$list" 'msr/tsc/'
	lacks "$list" 'instructions'
	equal "$(cgperf list -j sched:sched_switch)" \
		'{"event": "sched:sched_switch", "kind": "tracepoint", "note": ""}'
}

counts_itself()
{
	local out

	echo 2 >/proc/sys/kernel/perf_event_paranoid
	out=$(setpriv --reuid=65534 "$BUILD/examples/self")
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	matches "$out" 'page-faults 100[0-9] '
	refuses 'perf_event_paranoid from 3 to 2' setpriv --reuid=65534 "$BUILD/examples/self"
}

check "page faults match stock perf's" faults_match_perf
check "41 events are counted at once" many_events
check "an event that cannot be counted leaves the others alone" unsupported_events
check "counting resumes on a CPU that comes online" cpu_comes_and_goes module
check "--tree has cgroups that came later, and went" late_cgroups
check "--for-each-cgroup has cgroups that came later" late_matches
check "the descriptor limit is raised, or the need named" descriptors 40
check "list shows what can be counted" lists_what_counts
module_unload
check "stock: counting resumes on a CPU that comes online" cpu_comes_and_goes stock
check "stock: --tree has own shares and removed cgroups" stock_tree
check "stock: the descriptor limit is raised, or the need named" descriptors 5
check "a program counts itself without module or privilege" counts_itself
check "regions are harmless without the module" "$BUILD/examples/regions"
finish

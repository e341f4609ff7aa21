#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cgperf why on loads whose cause is known.
#
# guest: -k 6.12 -c 2
# guest: -k newest -c 2

. selftests/tap.sh
. selftests/tool/support/why.sh

WATCH_MS=3000

# scene NAME FUNCTION: a check that leaves no cgroup behind
scene()
{
	local left

	[[ $2 =~ ${ONLY-} ]] || return
	check "$@"
	for left in "$CG"/*/; do
		[[ ! -d $left ]] || cgroup_remove "${left#"$CG/"}"
	done
}

nothing()
{
	spin web 1 server
	ask web
	equal "$(answer '.verdict, .culprit, .causes')" 'none null []'
	near "$(answer .run_msec)" "$(answer .elapsed_msec)" 10
	tells '^web was held back by nothing\.' web
}

# Redis has no network here but its socket. The busier process on the other CPU is not to blame.
redis()
{
	local hog

	cgroup_make redis client
	cgroup_start redis taskset -c 1 redis-server --port 0 --unixsocket "$TMP/redis" --save '' \
		--dir "$TMP" >/dev/null
	wait_for redis-cli -s "$TMP/redis" ping
	cgroup_start client taskset -c 0 redis-benchmark -s "$TMP/redis" -l -q -P 16 -t set \
		>/dev/null
	wait_for eval "redis-cli -s $TMP/redis dbsize | grep -qv ^0"
	spin batch 0 bystander
	spin batch 1 hog
	hog=$!
	echo 10 >"$CG/redis/cpu.weight"
	ask redis
	equal "$(answer '.verdict, .culprit, .causes[0].process.pid')" "neighbor /batch $hog"
	tells 'a neighbour, batch\..*was hog.*cpu.weight of redis to [0-9]+ \(now 10\)' redis
	cgroup_kill batch
	echo '5000 100000' >"$CG/redis/cpu.max"
	ask redis
	equal "$(answer '.verdict, .culprit, .causes[0].process.comm')" 'quota /redis redis-server'
}

short_lived_neighbors()
{
	spin web 1 server
	cgroup_make ci
	cgroup_start ci taskset -c 1 sh -c "while :; do $STEPS name=cc1 spin=100; done"
	tells 'a neighbour, ci\..*was cc1 \([0-9]+ short-lived ones\)' web
}

starved()
{
	spin web 1 server
	spin batch 1 hog
	echo 1 >"$CG/web/cpu.idle"
	echo 10000 >"$CG/batch/cpu.weight"
	ask web
	equal "$(answer .verdict)" neighbor
}

shared_quota()
{
	cgroup_make pod/web pod/sidecar
	echo +cpu >"$CG/pod/cgroup.subtree_control"
	cgroup_start pod/web taskset -c 0 "$LOAD/bursts" 2 30
	spin pod/sidecar 1 shipper
	echo '20000 100000' >"$CG/pod/cpu.max"
	ask pod/web
	equal "$(answer '.verdict, .culprit, (.causes[0] | .spent_by[0].cgroup, .at_least)')" \
		'quota /pod /pod/sidecar true'
	tells 'cpu.max of pod\..*spent by pod/sidecar.*to at least "[0-9]+ 100000"' pod/web
	[[ ! -d /sys/module/cgperf ]] || equal "$(answer .causes[0].process.comm)" shipper
}

itself()
{
	for _ in 1 2 3; do
		spin web 1 worker
	done
	ask web
	equal "$(answer '.verdict, .culprit, (.causes | length)')" 'itself null 1'
	tells 'its own threads\..*more CPUs' web
}

memory()
{
	cgroup_make pod/web
	stall_on_memory pod/web pod
	ask pod/web
	equal "$(answer '.verdict, .culprit')" 'memory /pod'
	tells 'the memory.high of pod, which is 8.0 MiB' pod/web
}

io()
{
	has_disk
	cgroup_make db
	stall_on_io db
	ask db
	equal "$(answer '.verdict, .culprit')" 'io /db'
	tells 'its own io.max, 1:0 riops=50' db
}

# It reads 4 MiB over and over, with a page cache that cannot hold them.
thrashing()
{
	has_disk
	cgroup_make db
	exec 3</dev/ram0
	echo 3M >"$CG/db/memory.max"
	echo "$(</sys/block/ram0/dev) rbps=8000000" >"$CG/db/io.max"
	cgroup_start db sh -c 'while :; do dd if=/dev/ram0 of=/dev/null bs=64k status=none; done'
	wait_for grep -q 'workingset_refault_file [1-9]' "$CG/db/memory.stat"
	ask db
	equal "$(answer '.verdict, .culprit')" 'memory /db'
}

command_sets_the_time()
{
	local status=0

	spin batch 1 hog
	cgroup_make job
	cgperf why job -j --enter -- sh -c "$STEPS pin=1 spin=800; exit 3" >"$TMP/answer" ||
		status=$?
	equal "$status $(answer '.verdict, .culprit')" '3 neighbor /batch'
	cgroup_make brief
	tells 'nothing that could be measured.*removed meanwhile' brief -- \
		sh -c "rmdir $CG/brief; sleep 0.2"
}

pressure_is_off()
{
	cgroup_make web
	echo 0 >"$CG/web/cgroup.pressure"
	WATCH_MS=100 tells 'nothing that could be measured.*write 1 to its cgroup.pressure' web
}

real_time_neighbor()
{
	spin web 1 server
	chrt -f 1 taskset -c 1 "$LOAD/bursts" 30 50 &
	disown
	trap 'kill $!' EXIT
	tells 'a neighbour, the root cgroup\..*was bursts .*real-time process' web
}

unnamed_neighbor()
{
	spin web 1 server
	spin batch 1 hog
	ask web
	equal "$(answer '.verdict, .culprit, .wait_msec, .source')" 'neighbor null null cgroupfs'
	tells 'the module would name the neighbours' web
	matches "$(setpriv --reuid=65534 cgperf why --timeout 500 web)" 'by a neighbour\.'
}

scene "nothing holds back a cgroup that has a CPU to itself" nothing
scene "redis is held back by a neighbour, then by its quota" redis
scene "short-lived processes are named together" short_lived_neighbors
scene "a cgroup that hardly ever runs is not taken for idle" starved
scene "a sibling spends a shared quota" shared_quota
scene "its own threads crowd its CPU" itself
scene "an ancestor's memory.high" memory
scene "a throttled disk" io
scene "to read back evicted pages is a stall on memory" thrashing
scene "a command sets the time and the status" command_sets_the_time
scene "no weight is advised against a real-time process in the root" real_time_neighbor
scene "a cgroup whose pressure is off is not called healthy" pressure_is_off
module_unload
scene "without the module, a neighbour has no name" unnamed_neighbor
scene "without the module, a shared quota" shared_quota
scene "without the module, its own threads" itself
scene "without the module, memory" memory
scene "without the module, I/O" io
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Who kept a cgroup waiting.
#
# guest: -k 6.12 -I -c 2

. selftests/tap.sh
. selftests/tool/support/counting.sh

echo +cpu >"$CG/cgroup.subtree_control"
cgroup_make victim hog bystander capped
mkfifo "$TMP"/{ready,go}
taskset -pc 0 $$ >/dev/null

sleeps() { [[ $(<"/proc/$1/stat") == *') S '* ]]; }
ms() { awk "BEGIN { print ($1) / 1e6 }"; }

# waits_of CGROUP STEP...: counts just those steps, and sets $witness to schedstat's wait in ms.
# If $BY_PID is set, it counts the process instead of its cgroup.
waits_of()
{
	local pause=("meet=$TMP/ready" "meet=$TMP/go") load before after

	cgroup_start "$1" "$STEPS" pin=1 "${pause[@]}" "${@:2}" "${pause[@]}"
	load=$!
	meet ready
	wait_for sleeps "$load"
	if [[ ${BY_PID-} ]]; then
		count_start --neighbors -p "$load"
	else
		count_start --neighbors --cgroup "$1,bystander"
	fi
	read -r _ before _ <"/proc/$load/schedstat"
	meet go
	meet ready
	wait_for sleeps "$load"
	read -r _ after _ <"/proc/$load/schedstat"
	count_stop
	meet go
	witness=$(ms "$after - $before")
}

# The victim sleeps and is woken, and as a batch task never preempts.
hog_is_named()
{
	cgroup_start hog "$STEPS" pin=1 spin=60000
	cgroup_start bystander "$STEPS" pin=0 naps=1000000
	chrt --batch --pid 0 "$BASHPID"
	waits_of victim naps=30
	cgroup_kill hog
	cgroup_kill bystander
	holds "$witness" '>' 1
	near "$(value wait-time cgroup=victim)" "$witness" 2
	near "$(value neighbor-wait cgroup=victim neighbor=/hog)" "$witness" 5
	equal "$(value throttled-time cgroup=victim)" 0.000000
	# The longest of some 30 waits is at least their mean; a percentile is known to a factor of 2.
	holds "$(value wait-p99 cgroup=victim)" '>' "$(ms "$witness * 1e6 / 60")"
	lacks "$(grep '"cgroup" : "victim"' "$TMP/counts")" bystander
}

quota_is_no_neighbour()
{
	local throttled blame

	cgroup_start hog "$STEPS" pin=1 spin=60000
	echo 10000 >"$CG/capped/cpu.weight"
	echo '20000 200000' >"$CG/capped/cpu.max"
	waits_of capped spin=150
	cgroup_kill hog
	near "$(value wait-time cgroup=capped)" "$witness" 2
	throttled=$(ms "$(cgroup_stat capped throttled_usec) * 1000")
	holds "$(value throttled-time cgroup=capped)" '<=' "$throttled"
	near "$(value throttled-time cgroup=capped)" "$witness" 5
	blame=$(value neighbor-wait cgroup=capped neighbor=/hog) || blame=0
	holds "$blame" '<' "$(ms "$witness * 5e4")"
}

neighbors_of_tasks()
{
	cgroup_start hog "$STEPS" pin=1 spin=60000
	BY_PID=1 waits_of bystander spin=100
	near "$(value wait-time)" "$witness" 2
	near "$(value neighbor-wait neighbor=/hog)" "$witness" 5
	matches "$(cgperf stat --neighbors -e cs "$STEPS" pin=1 spin=50 2>&1)" \
		'waited behind.* [0-9.]+ m?s .*% hog'
	cgroup_kill hog
}

check "wait agrees with schedstat; the hog is named, the bystander is not" hog_is_named
check "time behind cpu.max is throttling, not a neighbour's fault" quota_is_no_neighbour
check "--neighbors names what a process or a command waited behind" neighbors_of_tasks
finish

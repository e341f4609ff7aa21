#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Replies and locks in stat, export, top, stalls and the history. web does nothing but ask db, which
# is throttled, and counts its answers. So it waits for replies for all of the wall time.
#
# guest: -k 6.12 -i -c 1
. selftests/tap.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/logger.sh

set_up()
{
	cgroup_make web db holder waiter
	echo +cpu +memory >"$CG/cgroup.subtree_control"
	echo 2000 100000 >"$CG/db/cpu.max"
	ip link set lo up
	"$LOAD/worker" cgroup="$CG/db" serve=127.0.0.1:7000 cpu=1000 >"$TMP/db" &
	wait_for test -s "$TMP/db"
	"$LOAD/worker" cgroup="$CG/web" ask=127.0.0.1:7000 >"$TMP/answers" &
	disown -a
	wait_for test -s "$TMP/answers"
}

# value EVENT [NEIGHBOR [KEY]]: from the JSON in $TMP/out
value()
{
	jq -r --arg event "$1" --arg neighbor "${2-}" --arg key "${3:-counter-value}" \
		'select(.event == $event and (.neighbor // "") == $neighbor)[$key]' "$TMP/out"
}

# is_all_the_time MSEC SLEPT START: a count lasted for the seconds that were SLEPT, and for some of
# the rest since START. A request is open at each of its ends, and takes up to 100 ms.
is_all_the_time()
{
	holds "$1" '>=' $(($2 * 1000 - 200))
	holds "$1" '<=' $(((${EPOCHREALTIME/./} - ${3/./}) / 1000 + 100))
}

# web asks only while the command runs, so it does not matter how long stat takes to start and stop.
stat_has_replies()
{
	local before after start=$EPOCHREALTIME freeze=$CG/web/cgroup.freeze

	freeze web
	before=$(wc -c <"$TMP/answers")
	cgperf stat -j -o "$TMP/out" --cgroup web --dependencies --neighbors -e task-clock -- \
		sh -c "echo 0 >$freeze; sleep 3; echo 1 >$freeze"
	after=$(wc -c <"$TMP/answers")
	echo 0 >"$freeze"
	is_all_the_time "$(value reply-wait /db)" 3 "$start"
	near "$(value reply-wait /db count)" $((after - before)) 0 2
	near "$(value replies)" $((after - before)) 0 2
	holds "$(value wait-max)" '>' 0
}

stat_has_a_table()
{
	cgperf stat -o "$TMP/out" --dependencies --neighbors -e task-clock --timeout 1s
	cat "$TMP/out"
	matches "$(<"$TMP/out")" 'p99 +max +throttled.*reply wait +replies +mean +replies from.* web .* 100% db'
}

export_has_the_peer()
{
	local peer start=$EPOCHREALTIME

	export_start
	sleep 2
	scrape
	peer=$(series 'peer_reply_wait_seconds_total{id="/web",peer="/db"}')
	is_all_the_time "${peer}e3" 2 "$start"
	near "$(series 'reply_wait_seconds_total{id="/web"}')" "$peer" 1
	holds "$(series 'replies_total{id="/web"}')" '>=' 20
}

top_has_verdicts()
{
	local frame

	frame=$(cgperf top -n 1)
	echo "$frame"
	matches "$frame" 'MEMORY +VERDICT  CGROUP.* dependency  /web'
	matches "$frame" ' [0-9.]+[KM] +quota  /db'
	matches "$frame" ' none  /holder'
}

the_history_has_replies()
{
	log_start -I 500
	sleep 2
	log_stop
	cgperf stat -j -o "$TMP/out" --history "$DB" --cgroup web --dependencies -e task-clock
	near "$(value reply-wait /db)" "$(value task-clock '' seconds)e3" 0 200
}

# In each call the waiter sleeps until the holder has slept for what is left of its 200 ms.
a_call_names_the_holder()
{
	local lock=$TMP/lock calls

	cgroup_kill web
	"$LOAD/worker" cgroup="$CG/holder" flock="$lock" sleep=200000 unlock sleep=50000 >"$TMP/held" &
	trap 'kill $(jobs -p)' EXIT
	"$LOAD/worker" cgroup="$CG/waiter" begin=work flock="$lock" end unlock sleep=60000 >"$TMP/got" &
	log_start -I 500
	cgperf stalls -j -o "$TMP/live" --cgroup waiter --region work --over 100 -- sleep 1.5
	cgperf stat -j -o "$TMP/out" --cgroup waiter --dependencies -e task-clock -- sleep 1
	log_stop
	cgperf stalls -j -o "$TMP/past" --history "$DB" --cgroup waiter --region work --over 100
	for calls in live past; do
		cat "$TMP/$calls"
		jq -es 'length > 1 and (.[-1].sleeps[0] | .kind == "lock" and .cgroup == "/holder" and
					(.msec - 190 | fabs) < 10)' "$TMP/$calls"
	done
	near "$(value lock-wait /holder)" $((190 * $(value lock-wait /holder count))) 5
}

set_up
check "stat --dependencies has the load's own number of replies, and their time" stat_has_replies
check "its table has their number and mean, and --neighbors the longest wait" stat_has_a_table
check "export has the wait by peer" export_has_the_peer
check "top says that web waits for a dependency, and db for its quota" top_has_verdicts
check "stat --dependencies works on a history" the_history_has_replies
check "stalls and stat name the holder of a lock" a_call_names_the_holder
cgroup_remove web db holder waiter
finish

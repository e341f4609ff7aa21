#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# A spinner that gets next to no CPU waits for all of the wall time, which is the witness here. Each
# command must show that while it lasts.
# timeout: 600
. selftests/tap.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/logger.sh
. selftests/tool/support/why.sh

RT_RUNTIME=/proc/sys/kernel/sched_rt_runtime_us
FAIR_SERVER=/sys/kernel/debug/sched/fair_server/cpu1/runtime
KSOFTIRQD=$(pgrep -x ksoftirqd/1)

taskset -pc "0,2-$(($(nproc) + 1))" $$ >/dev/null

is_throttled() { (($(cgroup_stat "$1" nr_throttled))); }

# Linux 5.10 has no cpu.idle.
by_weight()
{
	spin victim 1 victim
	spin hog 1 hog
	echo 10000 >"$CG/hog/cpu.weight"
	echo 1 >"$CG/victim/cpu.idle" || echo 1 >"$CG/victim/cpu.weight"
}

# The kernel has two ways of keeping some time back for ordinary tasks. Before Linux 6.5, all
# softirqs wait for ksoftirqd once it is awake, so starving that too would stall RCU.
by_real_time()
{
	chrt --fifo --pid 11 "$KSOFTIRQD"
	spin victim 1 victim
	spin hog 1 hog
	echo -1 >"$RT_RUNTIME"
	[[ -e /sys/kernel/debug/sched ]] || mount -t debugfs none /sys/kernel/debug || :
	[[ ! -e $FAIR_SERVER ]] || { cat "$FAIR_SERVER" >"$TMP/server"; echo 0 >"$FAIR_SERVER"; }
	chrt --fifo --pid 10 $!
}

by_quota()
{
	spin victim 1 victim
	echo '1000 1000000' >"$CG/victim/cpu.max"
	wait_for is_throttled victim
}

restore_real_time() { echo 950000 >"$RT_RUNTIME"; }

# Undoes what an earlier check has left.
release()
{
	local name

	[[ ! -d $CG/victim ]] || echo max >"$CG/victim/cpu.max"
	for name in hog victim; do
		[[ ! -d $CG/$name ]] || cgroup_remove "$name"
	done
	chrt --other --pid 0 "$KSOFTIRQD"
	[[ ! -e $TMP/server ]] || cat "$TMP/server" >"$FAIR_SERVER"
	# Linux 6.12 may refuse at first, after the change to its deadline server.
	wait_for restore_real_time
}

# whole PERCENT: of the wall time. The host can stop a guest's CPU in the middle of a read, which
# moves some milliseconds from one interval to the next.
whole()
{
	near "$1" 100 10
}

# each_interval FILE RECORD CULPRIT: of stat -I -j --neighbors
each_interval()
{
	local share count=0

	for share in $(jq 'select(.event == "wait-time") | 100 * ."metric-value"' "$1"); do
		whole "$share"
		count=$((count + 1))
	done
	holds "$count" '>=' 2
	jq -es --arg record "$2" --arg culprit "$3" --argjson count "$count" '
		map(select(.event == $record and .neighbor == $culprit and ."metric-value" > 90)) |
		length == $count' "$1"
}

# all_show_it HOW VERDICT CULPRIT
all_show_it()
{
	local question=(--cgroup victim -e wait-time --neighbors -j) share pid others=()

	release
	"$1"
	rm -f "$DB"
	log_start -I 500ms
	cgperf top --batch -I 500ms -n 3 >"$TMP/top" &
	others+=($!)
	cgperf export --once -I 1500ms >"$TMP/page" &
	others+=($!)
	cgperf why victim -j --timeout 1500ms >"$TMP/answer" &
	others+=($!)
	cgperf stat "${question[@]}" -I 500ms --interval-count 3 -o "$TMP/live"
	for pid in "${others[@]}"; do
		wait "$pid"
	done
	log_stop
	cgperf stat --history "$DB" "${question[@]}" -I 500ms --interval-count 2 -o "$TMP/past"
	grep -h '"wait-time\|neighbor" :' "$TMP"/{live,past}
	cat "$TMP"/{top,answer}

	each_interval "$TMP/live" "$2-wait" "$3"
	each_interval "$TMP/past" "$2-wait" "$3"
	equal "$(grep -c ' /victim$' "$TMP/top")" 3
	while read -r _ share _; do
		whole "$share"
	done < <(grep ' /victim$' "$TMP/top")
	page=$(<"$TMP/page")
	holds "$(series 'wait_seconds_total{id="/victim"}')" '>' 1.4
	near "$(series "$2_wait_seconds_total{id=\"/victim\",$2=\"$3\"}")" \
	     "$(series 'wait_seconds_total{id="/victim"}')" 10
	equal "$(answer .verdict,.culprit)" "$2 $3"
	near "$(answer .wait_msec)" "$(answer .elapsed_msec)" 3
}

# watch_stalls NAME OPTION...: its standard output and error go to $TMP/NAME
watch_stalls()
{
	cgperf stalls --cgroup victim --over 900ms "${@:2}" >"$TMP/$1" 2>"$TMP/$1.err" &
	wait_for is_polling $!
}

stop()
{
	kill "$1"
	wait "$1" || (($? > 128))
}

stalls_tells_before_the_end()
{
	local text json ongoing early

	release
	by_real_time
	watch_stalls text && text=$!
	watch_stalls json -j --timeline "$TMP/timeline" && json=$!
	watch_stalls ongoing -j --ongoing && ongoing=$!
	watch_stalls early -j && early=$!
	wait_for grep -qs 'victim.* has been waiting .* so far' "$TMP/early.err"
	wait_for grep -q 'victim.* has been waiting .* so far' "$TMP/text"
	wait_for grep -q . "$TMP/ongoing"
	stop "$early"
	cgroup_remove hog
	wait_for grep -q . "$TMP/json"
	stop "$text"
	stop "$json"
	stop "$ongoing"
	tail "$TMP"/{text,json,ongoing,early}{,.err}

	matches "$(<"$TMP/text")" 'so far.*% +behind hog.* waited .*'$'\n''1 wait over'
	lacks "$(<"$TMP/text")" unfinished
	jq -es 'length == 1 and .[0].msec > 1000 and (.[0].ongoing or .[0].unfinished | not)' \
		"$TMP/json"
	jq -e '.traceEvents | map(select(.args.kind == "wait")) | length == 1' "$TMP/timeline"
	jq -es '(.[:-1] | length > 0 and all(.ongoing)) and (last.ongoing | not)' "$TMP/ongoing"
	jq -es 'length == 1 and .[0].unfinished and .[0].behind[0].comm == "hog"' "$TMP/early"
	matches "$(<"$TMP/early.err")" '1 wait over.*1 of them was unfinished'
}

# The hog runs while pod/web is throttled, which a module without kprobes takes for the cause.
without_kprobes()
{
	local pid others=()

	release
	module_unload
	module_load prctl=0
	cgroup_make pod/web
	spin pod/web 1 web
	spin hog 1 hog
	spin free 1 free
	echo '5000 50000' >"$CG/pod/cpu.max"
	wait_for is_throttled pod
	rm -f "$DB"
	log_start -I 1h
	cgperf stalls --cgroup pod -j --timeout 1s >"$TMP/stalls" &
	others+=($!)
	cgperf export --once >"$TMP/page" &
	others+=($!)
	cgperf why pod/web free -j --timeout 1s >"$TMP/answer" &
	others+=($!)
	cgperf stat --cgroup pod,pod/web,free --neighbors -x, --timeout 1s -o "$TMP/live"
	for pid in "${others[@]}"; do
		wait "$pid"
	done
	log_stop
	cat "$TMP"/{live,answer}

	matches "$(<"$TMP/live")" $'\n''[1-9][0-9]{2,}\.[0-9]+,msec,throttled-time,pod,'
	matches "$(<"$TMP/live")" '<not counted>,msec,throttled-time,pod/web,'
	matches "$(<"$TMP/live")" 'neighbor-wait,free,'
	lacks "$(<"$TMP/live")" 'neighbor-wait,pod'
	lacks "$(<"$TMP/page")" '(neighbor_wait|throttled)_seconds_total\{id="/pod/web'
	equal "$(jq -j '.verdict, " "' "$TMP/answer")" 'quota neighbor '
	equal "$(cgperf why pod/web --history "$DB" -j | jq -j '.verdict, .culprit')" quota/pod
	jq -es 'length > 0 and all(.behind == [] and .throttled_msec == null)' "$TMP/stalls"
}

check "starved by a weight, it waits all the time" all_show_it by_weight neighbor /hog
check "and by a real-time task" all_show_it by_real_time neighbor /hog
check "and by its quota" all_show_it by_quota quota /victim
check "stalls tells of a wait before it ends, and counts it once" stalls_tells_before_the_end
check "without kprobes, a throttle is blamed on no neighbour" without_kprobes
finish

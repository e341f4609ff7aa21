#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cgperf log on a running kernel. selftests/host/history_*.sh test the file and the answers.
# timeout: 600
. selftests/tap.sh
. selftests/tool/support/logger.sh

EVENTS=task-clock,wait-time,context-switches,involuntary-switches,page-faults
QUESTION=(--cgroup web -e "$EVENTS" --neighbors -j)

# use_a_second CGROUP: the load starts elsewhere. An exec sleeps often here, and cpu.stat on Linux
# 5.10 counts the time that an idle CPU takes to wake after each.
use_a_second()
{
	local pid

	spin . "$LAST_CPU"
	pid=$!
	disown
	kill -STOP "$pid"
	wait_for grep -q '^State:.T' "/proc/$pid/status"
	echo "$pid" >"$CG/$1/cgroup.procs"
	kill -CONT "$pid"
	run_for "$1" 1000
	cgroup_kill "$1"
}

# web and a hog share a CPU for a while, under the logger, a live stat and a live stalls.
crowd_a_cpu()
{
	local watcher

	cgroup_make web batch/hog
	echo +cpu >"$CG/cgroup.subtree_control"
	echo 4 >"$CG/web/cpu.weight"
	log_start -I 200 -e page-faults --over 40
	cgperf stalls --cgroup web --over 40 -j -o "$TMP/stalls" &
	watcher=$!
	wait_for is_polling "$watcher"
	stat_start "${QUESTION[@]}"
	spin batch/hog "$LAST_CPU"
	cgroup_run web taskset -c "$LAST_CPU" "$LOAD/steps" faults=500 begin=get spin=50 end
	cgroup_remove batch
	stat_stop
	kill "$watcher"
	wait "$watcher" || :
	cgroup_remove web
	log_stop
}

# total FILE EVENT
total()
{
	awk -F'"' -v event="$2" '$12 == event { sum += $4 } END { printf "%f", sum }' "$1"
}

# Each interval rounds its times to microseconds. stat reads at its end, when the hog's cgroup is
# gone and its share has fallen to an ancestor, so only the sum of the shares is the same.
past_equals_live()
{
	local live past event

	cgperf stat --history "$DB" "${QUESTION[@]}" -o "$TMP/past"
	cat "$OUT" "$TMP/past"
	for event in ${EVENTS//,/ } neighbor-wait; do
		live=$(total "$OUT" "$event") past=$(total "$TMP/past" "$event")
		holds "$live" '>' 0
		near "$past" "$live" 0 0.1
	done
	matches "$(grep -m1 neighbor-wait "$TMP/past")" '"neighbor" : "/?batch/hog"'
}

why_names_the_hog()
{
	matches "$(cgperf why web --history "$DB" -j)" '"verdict": "neighbor", "culprit": "/batch/hog"'
}

stalls_equal_live()
{
	local form='[.tid, .cgroup, .behind[0].cgroup, .msec] | @tsv' live past

	jq -r "$form" "$TMP/stalls" >"$TMP/live"
	cgperf stalls --history "$DB" --cgroup web -j | jq -r "$form" >"$TMP/past"
	cat "$TMP"/{live,past}
	matches "$(<"$TMP/past")" $'/web\t/batch/hog'
	equal "$(cut -f1-3 "$TMP/past")" "$(cut -f1-3 "$TMP/live")"
	while read -r live past; do
		near "$past" "$live" 0 0.001
	done < <(paste "$TMP"/{live,past} | cut -f4,8)
	matches "$(cgperf stalls --history "$DB" --region get)" 'steps.* in web took .* for get'
}

sigterm_loses_nothing()
{
	rm "$DB"
	cgroup_make job
	log_start -I 3600000
	refuses "another 'cgperf log' is writing" cgperf log --history "$DB"
	use_a_second job
	log_stop
	recall --cgroup job -e task-clock
	near "$(field job)" "$(used job)" 10
}

has_intervals()
{
	cgperf stat --history "$DB" -a -e task-clock -I 100ms -j -o "$OUT" 2>/dev/null &&
		(($(grep -c '"counter-value" : "[0-9]' "$OUT") >= $1))
}

# The logger is throttled in the middle of its readings. Dates are printed in milliseconds.
slow_readings_leave_no_gap()
{
	local since until seconds

	rm "$DB"
	cgroup_make slow
	log_start -I 200
	echo "$LOGGER" >"$CG/slow/cgroup.procs"
	echo '20000 100000' >"$CG/slow/cpu.max"
	wait_for has_intervals 5
	echo max >"$CG/slow/cpu.max"
	log_stop
	cgperf stat --history "$DB" -a -e task-clock -I 100ms -j -o "$OUT" --strict
	jq -r '"\(.since) \(.until) \(.seconds)"' "$OUT" >"$TMP/intervals"
	while read -r since until seconds; do
		near $(($(date -d "$until" +%s%3N) - $(date -d "$since" +%s%3N))) "${seconds}e3" 0 2
	done <"$TMP/intervals"
}

has_module_waits()
{
	cgperf stat --history "$DB" --neighbors -o /dev/null 2>/dev/null
}

logs_without_the_module_until_it_comes()
{
	rm "$DB"
	module_unload
	cgroup_make early
	log_start -I 200
	burst early 200
	wait_for recall --cgroup early -e task-clock,wait-time
	lacks "$(<"$OUT")" '[0-9],msec,wait-time'
	module_load
	wait_for has_module_waits
	log_stop
	recall --cgroup early -e task-clock
	near "$(field early)" "$(used early)" 5
}

said()
{
	grep -q "$1" "$TMP/said"
}

# has_logged CGROUP: some of its time
has_logged()
{
	recall --cgroup "$1" -e task-clock 2>/dev/null && [[ $(field "$1") == *[1-9]* ]]
}

fill_disk()
{
	cat /dev/zero >"$TMP/small/filler" 2>/dev/null || :
}

# The disk is full when the logger starts, again while it runs, and again when it is restarted.
outlasts_a_full_disk()
{
	local DB=$TMP/small/history.db round

	mkdir "$TMP/small"
	mount -t tmpfs -o size=4m small "$TMP/small"
	trap 'umount -l "$TMP/small"' EXIT
	cgroup_make full{1,2,3}
	for round in 1 2 3; do
		((round != 3)) || log_stop
		fill_disk
		((round == 2)) || log_start -I 50ms 2>>"$TMP/said"
		wait_for said 'the disk is full'
		((round == 1)) || has_logged full1
		use_a_second "full$round"
		rm "$TMP/small/filler"
		wait_for said 'is being written again'
		: >"$TMP/said"
	done
	log_stop
	for round in 1 2 3; do
		recall --cgroup "full$round" -e task-clock
		near "$(field "full$round")" "$(used "full$round")" 5 5
	done
}

follows_its_path()
{
	rm "$DB"
	cgroup_make later
	log_start -I 100ms 2>"$TMP/said"
	rm "$DB"
	wait_for said 'was deleted; starting a new history'
	use_a_second later
	log_stop
	recall --cgroup later -e task-clock
	near "$(field later)" "$(used later)" 5 5
}

flaky_start()
{
	rm -f "$DB"
	"$LOAD/flaky_log" "$TMP" --history "$DB" -I 100ms 2>"$TMP/said" &
	LOGGER=$!
	wait_for is_polling "$LOGGER"
}

has_failed()
{
	(($(wc -l <"$TMP/$1") >= 3))
}

# fails REQUEST: three times or more, and then works. $SINCE is when that was.
fails()
{
	touch "$TMP/$1"
	wait_for has_failed "$1"
	rm "$TMP/$1"
	SINCE=@$(date +%s.%N)
}

all_is_taken_up()
{
	wait_for cgperf stalls --history "$DB" --since "$SINCE" -o /dev/null 2>/dev/null
	wait_for cgperf stat --history "$DB" --since "$SINCE" --neighbors -o /dev/null 2>/dev/null
	log_stop
	cat "$TMP/said"
}

# is_taken_up_again REQUEST REGEX: the failure is said once
is_taken_up_again()
{
	flaky_start
	fails "$1"
	all_is_taken_up
	equal "$(grep -c "$2" "$TMP/said")" 1
}

a_module_that_refuses_at_first()
{
	touch "$TMP/observe"
	flaky_start
	fails observe
	all_is_taken_up
}

counts_each_event_once()
{
	local event

	rm "$DB"
	cgroup_make twice
	log_start -I 1h -e cpu-clock,cpu-clock,task-clock -e '{cpu-clock,task-clock},faults,page-faults'
	use_a_second twice
	cgroup_run twice "$LOAD/steps" faults=5000
	log_stop
	for event in cpu-clock task-clock; do
		recall --cgroup twice -e "$event"
		near "$(field twice)" "$(used twice)" 10
	done
	for event in faults page-faults; do
		recall --cgroup twice -e "$event"
		near "$(field twice)" 5250 5
	done
}

check "the logger runs beside a crowded CPU" crowd_a_cpu
check "the past has the figures that a live stat gave" past_equals_live
check "and the stalls that a live stalls gave" stalls_equal_live
check "why names the hog, whose cgroup is gone" why_names_the_hog
check "SIGTERM loses nothing, and a second logger is refused" sigterm_loses_nothing
check "a logger that is short of CPU dates each interval rightly" slow_readings_leave_no_gap
check "it logs without the module, and uses it once it comes" logs_without_the_module_until_it_comes
check "it outlasts a full disk, and loses nothing" outlasts_a_full_disk
check "a deleted file is started anew" follows_its_path
check "stalls are taken up after failed reads" is_taken_up_again read-stalls 'has no stalls'
check "so is a module that failed" is_taken_up_again read 'has a gap'
check "and one that refused at first" a_module_that_refuses_at_first
check "an event that is named twice is counted once" counts_each_event_once
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cgperf log on a running kernel. selftests/host/history_*.sh test the file and the answers.
. selftests/tap.sh
. selftests/tool/support/logger.sh

EVENTS=task-clock,wait-time,context-switches,involuntary-switches,page-faults
QUESTION=(--cgroup web -e "$EVENTS" --neighbors -j)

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
	burst job 200
	log_stop
	recall --cgroup job -e task-clock
	near "$(field job)" "$(used job)" 20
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
	near "$(field early)" "$(used early)" 20
}

a_full_disk()
{
	local DB=$TMP/small/history.db

	mkdir "$TMP/small"
	mount -t tmpfs -o size=200k small "$TMP/small"
	trap 'umount "$TMP/small"' EXIT
	refuses 'the disk is full' "$LOAD/made_up_log" "$DB" active=50 intervals=1000
	refuses 'the disk is full' cgperf log --history "$DB" -I 10 --keep 100y
	recall --cgroup web -e task-clock --until @1798254005
	holds "$(tail -1 "$OUT" | cut -d, -f1)" '>=' 1000
}

check "the logger runs beside a crowded CPU" crowd_a_cpu
check "the past has the figures that a live stat gave" past_equals_live
check "and the stalls that a live stalls gave" stalls_equal_live
check "why names the hog, whose cgroup is gone" why_names_the_hog
check "SIGTERM loses nothing, and a second logger is refused" sigterm_loses_nothing
check "it logs without the module, and uses it once it comes" logs_without_the_module_until_it_comes
check "a full disk is said, and what was stored stays" a_full_disk
finish

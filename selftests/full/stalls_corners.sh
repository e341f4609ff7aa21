#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The targets and limits of stalls, and regions in stat's table and in the exporter.
#
# timeout: 900
# guest: -k 6.12 -c 2
. selftests/tap.sh
. selftests/tool/support/stalls.sh
. selftests/tool/support/exporter.sh

BURSTS='map(select(.comm == "victim" and .behind[0].comm == "burst"))'

# watch_start ARGUMENT...: in the background, as $watcher. It is watching when this returns.
watch_start()
{
	rm -f "$TMP/ready"
	cgperf stalls -j -o "$TMP/stalls" "$@" -- sh -c ": >$TMP/ready; exec sleep 1000" \
		2>"$TMP/summary" &
	watcher=$!
	wait_for test -e "$TMP/ready"
}

watch_stop()
{
	kill "$watcher"
	wait "$watcher" || equal $? 143
	cat "$TMP/summary"
}

command_as_text()
{
	local text

	cgroup_make batch
	text=$(cgperf stalls --over 30ms "$REQUESTS" bursts 2 "$CG/batch")
	echo "$text"
	matches "$text" 'victim\[[0-9]+\] in / waited [0-9.]+ ms on CPU 1
 +[0-9.]+ ms +[0-9]+%  behind burst\[[0-9]+\] in batch/job0'
	matches "$text" 'waits over 30 ms took .* burst +batch/job1'
	lacks "$(cgperf stalls -i --over 30 "$REQUESTS" bursts 1 "$CG/batch")" 'victim\['
	cgperf stalls sh -c 'exit 7' || equal $? 7
	equal "$(cgperf stalls --over 3600s --timeout 100)" 'No wait took over 3600000 ms'
}

only_the_target()
{
	local name

	cgroup_make a/below b c batch
	watch_start --over 30 --cgroup a,b
	for name in a/below b c; do
		cgroup_run "$name" "$REQUESTS" bursts 1 "$CG/batch"
	done
	watch_stop
	expect "$BURSTS"' | map(.cgroup) == ["/a/below", "/b"]'
	cgperf stalls -j -o "$TMP/stalls" --over 30 -C 0 "$REQUESTS" bursts 1 "$CG/batch"
	expect 'all(.cpu == 0)'
}

# Two spinners share a CPU, and each waits behind the other.
one_process()
{
	local first second

	cgroup_make pair
	cgroup_start pair taskset -c 1 "$STEPS" spin=600000
	first=$!
	cgroup_start pair taskset -c 1 "$STEPS" spin=600000
	second=$!
	watch_start --over 0.5 -p "$first"
	wait_for grep -q "\"tid\": $second," "$TMP/stalls"
	watch_stop
	cgroup_kill pair
	expect "all(.tid == $first) and $ADDS_UP"
}

# The limit is the parent's, and its cpu.stat is the witness.
quota_is_named()
{
	local ours theirs

	cgroup_make limited/web
	echo '10000 100000' >"$CG/limited/cpu.max"
	watch_start --over 20 --cgroup limited/web
	cgroup_run limited/web taskset -c 1 "$STEPS" spin=200
	watch_stop
	ours=$(jq -s 'map(.throttled_msec) | add' "$TMP/stalls")
	theirs=$(($(cgroup_stat limited throttled_usec) / 1000))
	echo "ours: $ours; cpu.stat: $theirs"
	near "$ours" "$theirs" 10
	expect "$ADDS_UP"' and ([.[].quotas[].cgroup] | unique) == ["/limited"]'
	matches "$(sed -n 4p "$TMP/summary")" '\(cpu.max\) +limited$'
}

# A call that ends just before the command does must not be missed, however many came before.
last_call_is_there()
{
	local steps=() i

	for ((i = 0; i < 60; i++)); do
		steps+=(begin=early end)
	done
	cgperf stalls -j -o "$TMP/stalls" --region '' --over 0 "$STEPS" "${steps[@]}" naps=2 \
		begin=last end
	expect 'length == 61 and .[-1].region == "last"'
}

# The reader is stopped while there are 400 calls, of which the load knows the 20 slow ones.
longest_are_kept()
{
	watch_start --region 'GET /orders' --over 1 -a
	kill -STOP "$watcher"
	"$REQUESTS" tail 400
	kill -CONT "$watcher"
	watch_stop
	expect 'length < 400 and length + .[-1].dropped == 400 and
		(map(select(.msec >= 60)) | length) >= 20'
	matches "$(<"$TMP/summary")" "$((400 - $(wc -l <"$TMP/stalls"))) more, of [0-9.]+ ms in all"
}

# A real-time task naps more often than the module keeps turns, while another holds the victim up.
too_old_is_unexplained()
{
	cgroup_make victim hogs
	cgroup_start victim taskset -c 1 "$STEPS" spin=600000
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
	echo 0 >/sys/kernel/debug/sched/fair_server/cpu1/runtime
	taskset -pc 0 "$BASHPID"
	watch_start --cgroup victim --over 2000
	cgroup_start hogs chrt -f 1 taskset -c 1 "$STEPS" spin=600000
	chrt -f 2 taskset -c 1 "$STEPS" naps=8000
	cgroup_kill hogs
	wait_for test -s "$TMP/stalls"
	watch_stop
	cgroup_kill victim
	cat "$TMP/stalls"
	# Some of it, but not all: the share depends on how many turns the module keeps.
	expect "$ADDS_UP"' and (.[0] | .unexplained_msec / .msec | . > 0.2 and . < 0.8)'
	matches "$(<"$TMP/summary")" '\(unexplained\)'
}

bad_options()
{
	refuses '--over takes milliseconds.*10,5' cgperf stalls --over 10,5
	refuses '--over takes milliseconds' cgperf stalls --over -1
	refuses 'cannot write /none/t.json' cgperf stalls --timeline /none/t.json true
	refuses 'cannot write /dev/full: No space' cgperf stalls --timeline /dev/full true
	refuses 'cannot write /dev/full: No space' cgperf stalls -o /dev/full true
	refuses CAP_PERFMON setpriv --reuid=65534 cgperf stalls true
}

table_and_intervals()
{
	local table

	table=$(cgperf stat --per-region -e task-clock "$STEPS" begin=outer begin=inner naps=20 end \
		end begin=open 2>&1)
	echo "$table"
	matches "$table" 'region +wall +p50 +p99 +max +running +queued +throttled +asleep
 +outer +[0-9.]+ ms .*
 +outer/inner +[0-9.]+ ms '
	count --per-region -e duration_time "$STEPS" begin=outer begin=inner naps=20 end end begin=open
	equal "$(value duration_time region=outer)" '<not counted>'
	equal "$(value wall-time region=open)" '<not counted>'

	count --per-region --per-thread -I 100 --summary -e task-clock "$REQUESTS" tail 100 >/dev/null
	jq -es 'map(select(.thread) | ."counter-value" = (."counter-value" | tonumber? // 0)) |
		def of($event; $parts): map(select(.event == $event and has("interval") == $parts) |
					    ."counter-value");
		((of("wall-time"; true) | add) - of("wall-time"; false)[0] | fabs) < 0.001 and
		(of("wall-max"; true) | max) == of("wall-max"; false)[0]' "$TMP/counts"
}

# region_ms FAMILY CGROUP REGION
region_ms()
{
	awk "BEGIN { printf \"%.6f\", 1000 * $(series "region_$1{id=\"$2\",region=\"$3\"}") }"
}

exporter()
{
	local own part parts=()

	cgroup_make pod/web api
	echo +cpu >"$CG/pod/cgroup.subtree_control"
	export_start --regions
	cgroup_run pod/web "$REQUESTS" mixed 3 "$CG/pod/web" >"$TMP/own"
	read -ra own < <(cgroup_run api "$REQUESTS" tail 100)
	scrape
	scrape
	"$PROMETHEUS/root/usr/bin/promtool" check metrics <<<"$page"
	for part in wall_seconds_sum {run,wait,throttled,sleep}_seconds_total; do
		parts+=("$(region_ms "$part" /pod/web mixed)")
	done
	divides_like_the_load "${parts[@]}"
	lacks "$page" 'id="(/|/pod)",region'
	between "$(region_ms wall_p50_seconds /api 'GET %2Forders')" "${own[@]:0:2}" "$BUCKET_PERCENT"
	between "$(region_ms wall_p99_seconds /api 'GET %2Forders')" "${own[@]:2:2}" "$BUCKET_PERCENT"
	between "$(region_ms wall_max_seconds /api 'GET %2Forders')" "${own[@]:4:2}" 5
	equal "$(grep -c 'region="mixed"' <<<"$page")" 30

	cgroup_run pod/web "$STEPS" begin=mixed end
	cgroup_remove pod/web
	wait_for has_no_series /pod/web
	equal "$(series 'region_wall_seconds_count{id="/pod",region="mixed"}')" 1
}

has_no_series()
{
	scrape
	[[ $page != *"id=\"$1\""* ]]
}

series_are_bounded()
{
	local steps=() i calls

	for ((i = 0; i < 150; i++)); do
		steps+=("begin=r$i" end)
	done
	export_start --regions
	for ((i = 0; i < 12; i++)); do
		cgroup_make "many$i"
		cgroup_run "many$i" "$STEPS" "${steps[@]}"
	done
	scrape
	grep '^cgperf_region_wall_seconds_count' <<<"$page" >"$TMP/series"
	holds "$(grep -vc others "$TMP/series")" '<=' 1000
	holds "$(grep -c 'many0"' "$TMP/series")" '<=' 101
	calls=$(awk '{ sum += $2 } END { print sum }' "$TMP/series")
	holds "$calls" '<=' 1800
	# So many new regions at once can outrun the module's stock of memory, and it says so.
	holds "$((calls + $(series degradations_total)))" '>=' 1800
}

check "a command's stalls as text, and its status" command_as_text
check "only the named cgroups and CPUs" only_the_target
check "only the named process" one_process
check "a throttled wait names whose quota it was" quota_is_named
check "the last stall before the end is there" last_call_is_there
check "a slow reader gets the longest, and the rest are counted" longest_are_kept
check "bad options and files are refused" bad_options
check "stat's table of calls, and intervals that add up" table_and_intervals
check "export --regions has each cgroup's own calls" exporter
check "its series are bounded, and no call is lost silently" series_are_bounded
check "what is older than the kept turns is unexplained" too_old_is_unexplained
finish

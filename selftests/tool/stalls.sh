#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# Single calls of regions are timed and divided, and each stall is explained. The witnesses are
# the load's own clocks, schedstat, cpu.stat and ftrace.
#
# guest: -k 6.12 -I -c 2
. selftests/tap.sh
. selftests/tool/support/stalls.sh

TRACING=/sys/kernel/tracing

# One call in twenty is slow.
tail_is_seen()
{
	local own record i=0

	count --per-region -e task-clock "$REQUESTS" tail 100 >"$TMP/own"
	read -ra own <"$TMP/own"
	echo "its own: ${own[*]}"
	for record in {p50,p99}:"$BUCKET_PERCENT" max:1 time:1; do
		between "$(value "wall-${record%:*}" 'region=GET %2Forders')" "${own[@]:i:2}" \
			"${record#*:}"
		i=$((i + 2))
	done
}

# Nothing but the inner region happens in the outer one.
nested_calls_are_timed()
{
	count --per-region -e task-clock "$STEPS" begin=outer begin=inner naps=20 end end
	near "$(value wall-time region=outer/inner)" "$(value wall-time region=outer)" 2
}

calls_are_divided()
{
	local part parts=()

	cgroup_make web
	count --per-region -e task-clock --cgroup web --enter "$REQUESTS" mixed 3 "$CG/web" >"$TMP/own"
	for part in wall run wait throttled sleep; do
		parts+=("$(value "$part-time" region=mixed)")
	done
	divides_like_the_load "${parts[@]}"
}

slow_calls_are_explained()
{
	local parts

	cgroup_make web
	cgperf stalls -j -o "$TMP/stalls" --region mixed --over 50 --cgroup web --enter -- \
		"$REQUESTS" mixed 3 "$CG/web" >"$TMP/own"
	cat "$TMP/stalls"
	read -ra parts < <(jq -rs 'map([.msec, .run_msec, .wait_msec, .throttled_msec, .sleep_msec]) |
				   transpose | map(add) | join(" ")' "$TMP/stalls")
	divides_like_the_load "${parts[@]}"
	expect "length == 3 and $ADDS_UP"' and
		all(.kind == "call" and .region == "mixed" and .behind[0].comm == "burst" and
		    [.quotas[].cgroup] == ["/web"])'
}

trace_start()
{
	echo mono >"$TRACING/trace_clock"
	echo 2 >"$TRACING/tracing_cpumask"
	echo 1 >"$TRACING/events/sched/sched_switch/enable"
	echo 1 >"$TRACING/tracing_on"
	trap 'echo 0 >$TRACING/events/enable; echo local >$TRACING/trace_clock
	      printf %x $(((1 << $(nproc)) - 1)) >$TRACING/tracing_cpumask' EXIT
}

# traced_waits PID: as JSON, each time that it lost CPU 1, with each thread's milliseconds there
traced_waits()
{
	awk -v victim="$1" '/sched_switch:/ {
		match($0, /[0-9.]+: sched_switch/); now = substr($0, RSTART) + 0
		match($0, /prev_pid=[0-9]+/); from = substr($0, RSTART + 9) + 0
		match($0, /next_pid=[0-9]+/); to = substr($0, RSTART + 9) + 0
		if (from == victim)
			since = now
		else if (since)
			held[from] += 1000 * (now - last)
		if (to == victim && since) {
			printf "{\"end\": %.6f, \"msec\": %f", now, 1000 * (now - since)
			for (tid in held)
				printf ", \"%s\": %f", tid, held[tid]
			print "}"
			delete held
		}
		last = now
	}' "$TRACING/trace"
}

# Each has the trace's end, length and culprit's time to within 2%.
ten_stalls()
{
	local victim bursts

	cgroup_make web batch
	trace_start
	cgperf stalls -j -o "$TMP/stalls" --over 30 --timeline "$TMP/timeline" --cgroup web --enter \
		-- "$REQUESTS" bursts 10 "$CG/batch" >"$TMP/own" 2>"$TMP/summary"
	read -r victim bursts <"$TMP/own"
	traced_waits "$victim" >"$TMP/traced"
	cat "$TMP/stalls" "$TMP/summary"
	jq -cs --slurpfile traced "$TMP/traced" "
		.[] | select(.tid == $victim and any(.behind[]; .comm == \"burst\")) |
		(.behind[0].tid | tostring) as \$tid | .trace = (\$traced[] | select(.[\$tid] > 30)) |
		.errors = [.msec - .trace.msec, .behind[0].msec - .trace[\$tid],
			   1000 * (.monotonic - .trace.end)]" "$TMP/stalls" >"$TMP/caused"
	mv "$TMP/caused" "$TMP/stalls"
	jq -c '[.msec, .errors]' "$TMP/stalls"
	expect "map(.behind[0] | [.tid, .comm, .cgroup]) ==
		([${bursts// /,}] | to_entries | map([.value, \"burst\", \"/batch/job\\(.key)\"])) and
		all(.cgroup == \"/web\" and .comm == \"victim\" and .cpu == 1 and .dropped == 0) and
		all(now - .time | . > 0 and . < 3600 * ${PATIENCE:-1}) and $ADDS_UP and
		all((.errors | map(fabs) | max) < .msec * 0.02)"
	# The load also waits for the kernel's workers, while they read its files from the host, and
	# for a cgperf that sanitizers slow down.
	matches "$(tail -n +4 "$TMP/summary" | grep -m1 -Ev 'kworker|cgperf')" ' burst +batch/'
	# A burst starts on another CPU, and a kernel thread can cut its turn in two.
	jq -c '.traceEvents | (.[] | select(.args.name == "CPU 1") | .tid) as $track |
	       map(select(.ph == "X" and .tid == $track and .name == "burst")) |
	       group_by(.args.tid)[] | [.[0].args.tid, map(.dur)]' "$TMP/timeline" |
		tee "$TMP/turns"
	jq -es "map(select(.[1] | add > 47500)[0]) == ([${bursts// /,}] | sort)" "$TMP/turns"
}

check "with one slow call in twenty, stat has the percentiles and the maximum" tail_is_seen
check "a call's time includes the calls inside it" nested_calls_are_timed
check "stat divides calls into running, waiting, throttled and asleep" calls_are_divided
check "stalls explains each slow call" slow_calls_are_explained
check "ten stalls name their short-lived cause, as a trace of the scheduler does" ten_stalls
finish

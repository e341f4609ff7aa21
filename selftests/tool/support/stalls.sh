# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2016
#
# The checks of single calls and stalls that run both in CI and, more strictly, in guests that count
# instructions. The witnesses are the load's own clocks, schedstat, cpu.stat and ftrace.

. selftests/tool/support/counting.sh

REQUESTS=$LOAD/requests TRACING=/sys/kernel/tracing

echo +cpu >"$CG/cgroup.subtree_control"

# between GOT LOW HIGH PERCENT
between()
{
	awk "BEGIN { exit !($1 >= $2 * (1 - $4 / 100) && $1 <= $3 * (1 + $4 / 100)) }" ||
		fail "$1 is not within $4% of $2 to $3"
}

# One call in twenty is slow.
tail_is_seen()
{
	local own record i=0

	count --per-region -e task-clock "$REQUESTS" tail 100 >"$TMP/own"
	read -ra own <"$TMP/own"
	echo "its own: ${own[*]}"
	for record in p50:25 p99:25 max:5 time:1; do
		between "$(value "wall-${record%:*}" 'region=GET %2Forders')" "${own[@]:i:2}" \
			"${record#*:}"
		i=$((i + 2))
	done
}

# divides_like_the_load WALL RUN WAIT THROTTLED SLEEP: each is within 5% of the wall time
divides_like_the_load()
{
	local wall run wait throttled

	read -r wall run wait throttled <"$TMP/own"
	echo "ours: $*; its own: $wall $run $wait $throttled"
	awk "function far(a, b) { return (a - b) ^ 2 > ($wall * 0.05) ^ 2 }
	     BEGIN { exit far($1, $wall) || far($2, $run) || far($3, $wait) || far($4, $throttled) ||
			  far($5, $wall - $run - $wait) || ($2 + $3 + $5 - $1) ^ 2 > 1e-6 ||
			  !($2 && $3 > $4 && $4 && $5) }" || fail "they differ"
}

calls_are_divided()
{
	local part parts=()

	cgroup_make web
	count --per-region -e task-clock --cgroup web --enter "$REQUESTS" mixed 3 "$CG/web" >"$TMP/own"
	for part in wall run wait throttled sleep; do
		parts+=("$(value $part-time region=mixed)")
	done
	divides_like_the_load "${parts[@]}"
}

# expect FILTER: what it gives for the array of all stalls is true
expect()
{
	jq -es "$1" "$TMP/stalls" >/dev/null || fail "untrue: $1"
}

# Each stall's parts add up to it.
ADDS_UP='all(([.run_msec, .sleep_msec, .others_msec, .idle_msec, .unexplained_msec, .behind[].msec,
	       .quotas[].msec] | add) - .msec | fabs < 0.01)'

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
	echo mono >$TRACING/trace_clock
	echo 2 >$TRACING/tracing_cpumask
	echo 1 >$TRACING/events/sched/sched_switch/enable
	echo 1 >$TRACING/tracing_on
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
	}' $TRACING/trace
}

# ten_stalls AGREEING: so many have the trace's end, length and culprit's time to within 2%. The
# scheduler, ftrace and the module each read the clock, and a guest can lose its CPU in between.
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
		(map(select((.errors | map(fabs) | max) < .msec * 0.02)) | length) >= $1"
	# The load also waits for the kernel's workers, while they read its files from the host.
	matches "$(tail -n +4 "$TMP/summary" | grep -m1 -v kworker)" ' burst +batch/'
	# A burst starts on another CPU, and a kernel thread can cut its turn in two.
	jq -c '.traceEvents | (.[] | select(.args.name == "CPU 1") | .tid) as $track |
	       map(select(.ph == "X" and .tid == $track and .name == "burst")) |
	       group_by(.args.tid)[] | [.[0].args.tid, map(.dur)]' "$TMP/timeline" |
		tee "$TMP/turns"
	jq -es "map(select(.[1] | add > 30000)[0]) == ([${bursts// /,}] | sort)" "$TMP/turns"
}

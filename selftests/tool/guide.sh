#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
. selftests/tap.sh
. selftests/tool/support/guide.sh
. selftests/tool/support/logger.sh

export PERF_BUILDID_DIR=$TMP/cache

# shows TITLE REGEX
shows()
{
	task "$1"
	matches "$OUTPUT" "$2"
}

section()
{
	printf '#!/bin/sh\nexec %s gate 20\n' "$LOAD/profiled" >"$TMP/server"
	chmod +x "$TMP/server"
	shows "One section of a program" 'left out.* enabled'
	lacks "$OUTPUT" ' (disabled|unlabelled)'$'\n'
}

slow_request()
{
	printf '#!/bin/sh\nexec taskset -c 1 %s tail 40\n' "$LOAD/requests" >"$TMP/server"
	chmod +x "$TMP/server"
	shows "One slow request" 'p99.*GET %2Forders.* for GET %2Forders.*asleep.*behind .* in batch'
	jq -e '.traceEvents | any(.cat == "stall")' slow.json
}

has_an_interval()
{
	cgperf stat --since -10min -o /dev/null 2>/dev/null
}

last_night()
{
	DB=/var/lib/cgperf/history.db log_start -I 1000 --over 1
	wait_for has_an_interval
	log_stop
	shows "What happened last night" \
		'web .* a neighbour, batch.*NEEDS.*wait-time.* in web waited'
	rm -r /var/lib/cgperf
}

flame_graph()
{
	task "A flame graph"
	matches "$(<web.svg)" '<svg.*framed_leaf'
}

check "the guide has these nine tasks" equal "$(grep -c '^===' "$GUIDE")" $((2 + 9))
check "why it is slow" shows "Why a container is slow" '^web .* a neighbour, batch\..*profiled'
check "last night" last_night
check "which process" shows "Which process it is" 'profiled-[0-9]+ +[1-9]'
check "CPU by core" shows "One container's CPU, by core" 'web.*[1-9][0-9,]*\.[0-9]'
check "instructions per cycle, without a PMU" \
	shows "Every cgroup's instructions per cycle" 'web.*not supported|not supported.*web'
check "a noisy neighbour" shows "A noisy neighbour" 'web.*batch.*WAIT%'
check "a slow request" slow_request
cgroup_kill batch
check "a flame graph" flame_graph
cgroup_kill lxc.payload.web
check "a section" section
finish

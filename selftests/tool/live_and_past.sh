#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# stat, top, why and stalls watch a steady load, and are then asked about the same seconds of the
# history. The live answer is the witness.
. selftests/tap.sh
. selftests/tool/support/logger.sh
. selftests/tool/support/why.sh

STAT_OPTIONS=(--cgroup 'web,hog' -e 'task-clock,wait-time' --neighbors -j)

# The live commands run one after the other. Each leaves the options for its time in $TMP/NAME.when.
live()
{
	local since=$EPOCHREALTIME

	cgperf "$@" >"$TMP/$1.live"
	echo "--history $DB --since @$since --until @$EPOCHREALTIME" >"$TMP/$1.when"
}

past()
{
	# shellcheck disable=SC2046
	cgperf "$@" $(<"$TMP/$1.when") >"$TMP/$1.past"
	cat "$TMP/$1".{live,past}
}

watch_a_crowded_cpu()
{
	spin web 1 web
	spin hog 1 hog
	echo 4 >"$CG/web/cpu.weight"
	log_start -I 200ms --over 40ms
	live stat "${STAT_OPTIONS[@]}" --log-fd 1 --timeout 2s
	live top --batch -n 1 -I 2s
	live why web -j --timeout 2s
	live stalls --cgroup web --over 40ms -j --timeout 2s
	log_stop
	cgroup_remove web hog
}

# same COMMAND FILTER: of jq. The two cover slightly different moments, so they are rates.
same()
{
	near "$(jq "$2" "$TMP/$1.past")" "$(jq "$2" "$TMP/$1.live")" 5
}

stat_agrees()
{
	past stat "${STAT_OPTIONS[@]}" --log-fd 1
	same stat 'select(.cgroup == "hog" and .event == "task-clock") | ."metric-value"'
	same stat 'select(.cgroup == "web" and .event == "wait-time") | ."metric-value"'
	same stat 'select(.cgroup == "web" and .neighbor == "/hog") | ."metric-value"'
}

# top_field WHEN CGROUP NUMBER
top_field()
{
	awk -v name="$2" -v field="$3" '$NF == name { print $field }' "$TMP/top.$1"
}

top_agrees()
{
	past top --batch -n 1 -I 2s
	near "$(top_field past /hog 1)" "$(top_field live /hog 1)" 5
	near "$(top_field past /web 2)" "$(top_field live /web 2)" 5
}

why_agrees()
{
	local words='.verdict, .culprit, (.advice | gsub("now|then|to [0-9]+"; "")), (.relations | keys[])'

	past why web -j
	equal "$(jq -r "$words" "$TMP/why.past")" "$(jq -r "$words" "$TMP/why.live")"
	matches "$(jq -r .advice "$TMP/why.past")" 'web to [0-9]+ \(then 4\)'
	# It ran for only some twenty slices, so one more or less moves the weight by 5%. What must
	# agree is the weight for a given wait and running time, but for its rounding to tens.
	same why '(.advice | capture("to (?<weight>[0-9]+)").weight | tonumber) *
		.account.running / .causes[0].msec'
	same why .lost_percent
}

# The history also has those from while the live command started. It rounds to microseconds.
stalls_agree()
{
	past stalls --cgroup web -j
	jq -es --slurpfile past "$TMP/stalls.past" '
		map(select(.unfinished | not)) | length > 0 and all(. as $live | any($past[];
			.tid == $live.tid and .behind[0].cgroup == $live.behind[0].cgroup and
			(.time - $live.time | fabs) < 0.001 and (.msec - $live.msec | fabs) < 0.01))
	' "$TMP/stalls.live"
}

check "four commands watch a crowded CPU, beside the logger" watch_a_crowded_cpu
check "stat gives the same figures from the history" stat_agrees
check "so does top" top_agrees
check "why gives the same verdict and advice" why_agrees
check "stalls gives the same stalls" stalls_agree
finish

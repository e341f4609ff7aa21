#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Files that releases wrote open whole. In stored/, each is named after its release, and beside it
# is a transcript of what that release printed from it, with TZ=UTC. Never make these again.
. selftests/tap.sh
. selftests/tool/support/logger.sh

export TZ=UTC PERF_BUILDID_DIR=$TMP/cache
cp selftests/release/stored/* "$TMP/"

# Prints the lines that differ, but for JSON keys that were added and CSV fields at the end.
# shellcheck disable=SC2016
DIFFERENCES='
	def keeps($old):
		if type == "object" or type == "array" then
			. as $new | (type == "object" or length == ($old | length)) and
			all($old | keys[]; . as $key | $new[$key] | keeps($old[$key]))
		else . == $old end;

	[$old, $new | split("\n")] | transpose[] | . as [$was, $is] |
	select($was and $is and ($was == $is or
	       if $was | startswith("{") then $is | fromjson | keeps($was | fromjson)
	       else $is | startswith($was + ",") end) | not) |
	"was: \($was)\nis:  \($is)"'

# replays TRANSCRIPT
replays()
{
	local command

	cd "$TMP"
	sed -n 's/^\$ //p' "$1" | while read -ra command; do
		echo "\$ ${command[*]}"
		"${command[@]}"
	done >today
	equal "$(jq -nr --rawfile old "$1" --rawfile new today "$DIFFERENCES")" ''
}

# time_of CGROUP
time_of()
{
	cgperf stat --history "$DB" --log-fd 1 -x, --cgroup "$1" -e task-clock | cut -d, -f1
}

# Advice may improve, so no transcript has it.
incidents_remain()
{
	equal "$(cgperf why --history "$TMP/0.3.0.db" -j limited client |
		jq -r '[.verdict, .culprit, (.episodes[0].since | floor)] | join(" ")')" \
		$'quota /limited 1798701575\ndependency /limited 1798701575'
}

# history_goes_on FILE
history_goes_on()
{
	local web all

	cp "$TMP/$1" "$DB"
	web=$(time_of web) all=$(time_of /)
	log_start --keep 100y
	"$LOAD/steps" spin=100
	log_stop
	equal "$(time_of web)" "$web"
	holds "$(time_of /)" '>' "$all"
}

check "a recording of 0.1.0 gives what it gave then" replays 0.1.0.txt
check "a history of 0.2.0 gives what it gave then" replays 0.2.0.txt
check "today's logger adds to that history" history_goes_on 0.2.0.db
check "a history of 0.3.0 gives what it gave then" replays 0.3.0.txt
check "and still has its incidents" incidents_remain
check "today's logger adds to that history too" history_goes_on 0.3.0.db
finish

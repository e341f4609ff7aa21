#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What live commands write is safe to open and to believe.
. selftests/tap.sh

files_are_private()
{
	umask 022
	cgperf stalls -a --timeout 0.1s -o "$TMP/stalls" --timeline "$TMP/timeline"
	touch "$TMP/recording"
	cgperf record -e cpu-clock -N -D 1ms -o "$TMP/recording" true
	equal "$(stat -c %a "$TMP"/{stalls,timeline,recording} | xargs)" '600 600 600'
}

a_thread_is_no_formula()
{
	ln -s /bin/bash "$TMP/=1+1"
	matches "$(cgperf stat --per-thread -e task-clock -x, "$TMP/=1+1" -c : 2>&1)" \
		"^'=1\\+1-[0-9]+,[0-9.]+,msec,"
}

# Whether the command ends within 100 ms is up to the host, so either result must be consistent.
why_needs_time()
{
	local answer

	holds "$(cgperf why -j / --timeout 100ms | jq .elapsed_msec)" '>=' 100
	if answer=$(cgperf why -j / -- true 2>"$TMP/said"); then
		holds "$(jq .elapsed_msec <<<"$answer")" '>=' 100
	else
		equal "$answer" ''
		matches "$(<"$TMP/said")" 'too short to judge'
	fi
}

check "stalls, timelines and recordings have mode 0600" files_are_private
check "a thread's name is text in CSV" a_thread_is_no_formula
check "why answers only after 100 ms or more" why_needs_time
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The options that record shares with perf record, with perf as the witness; and
# --off-cpu with regions.
# guest: -k 6.1
# guest: -k 6.12
# timeout: 900
. selftests/tap.sh
. selftests/tool/support/recording.sh

compressed_and_clocked()
{
	cgroup_make web
	record -q -N -z -k mono -m 64K --all-cgroups -e cpu-clock:uP -a -G web --enter -- \
		"$PROFILED" split 20
	equal "$(<"$TMP/said")" ''
	profile --cgroup web
	holds "$(samples 'heavy$')" '>' 5
	equal "$(perf_samples -i "$DATA")" "$(samples 'heavy$')"
	matches "$(perf report -i "$DATA" --header-only)" 'compressed : Zstd.*clockid: monotonic'
}

filtered()
{
	local write=(-N -c 1 --gate ignore -o "$DATA" -e syscalls:sys_enter_write)

	cgperf record "${write[@]}" --filter 'count == 3' -- \
		sh -c 'printf abc; printf ab; printf def' >/dev/null 2>"$TMP/said"
	matches "$(<"$TMP/said")" 'wrote 2 samples'
	refuses 'refuses the filter' cgperf record "${write[@]}" --filter 'nonesuch == 3' true
	refuses 'for tracepoints' cgperf record -e cpu-clock --filter 'count == 3' true
}

delayed()
{
	record -N "${USER_CLOCK[@]}" -D 100000000 -- "$PROFILED" split 5
	matches "$(<"$TMP/said")" 'wrote 0 samples'
	holds_just heavy '' -N -D 1 -- "$PROFILED" split 50
}

# The two threads differ only in whether they left the region just before they slept.
# shellcheck disable=SC2016
sleeps_that_never_end()
{
	cgperf record -N --off-cpu -a --region stuck -o "$DATA" -- sh -c '"$0" 0 forever &
		until [ "$(grep -ls "side) S" /proc/$!/task/*/stat | wc -l)" = 2 ]; do :; done
		echo $! >"$1"; sleep 0.2' "$LOAD/sleepy" "$TMP/pid" 2>"$TMP/said"
	kill "$(<"$TMP/pid")"
	profile
	holds "$(samples '^inside.*;hang')" '>=' 200000000
	equal "$(samples '^outside.*;hang')" 0
	lacks "$(<"$TMP/said")" dropped
}

check "-q, -z, -k, -m, -G and :P, in a file that perf opens" compressed_and_clocked
check "--filter keeps the tracepoints that match" filtered
check "-D samples nothing before its time, and all after" delayed
check "a sleep that outlasts the recording counts, under its own label" sleeps_that_never_end
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report beside perf report, on recordings that perf makes of selftests/load/maze. It runs on
# the build machine, because an emulated guest is too slow to make ten million samples.
# Both tools have one thread; a time is user plus system time, the best of three.

. scripts/figure.sh

export PERF_BUILDID_DIR=$TMP/cache

# record FILE ROUNDS: prints the number of samples
record()
{
	perf record -q -N -g -e cpu-clock -c 20000 -m 1024 -o "$1" "$LOAD/maze" "$2" &&
		cgperf report -i "$1" -j -s comm 2>/dev/null | jq -s 'map(.samples) | add'
}

# measure COMMAND...: sets $seconds and $megabytes
measure()
{
	rm -f "$TMP/times"
	for _ in 1 2 3; do
		command time -ao "$TMP/times" -f '%U %S %M' "$@" >/dev/null 2>&1 || return
	done
	read -r seconds megabytes < <(awk '{ print $1 + $2, $3 / 1024 }' "$TMP/times" | sort -g)
}

# compare NAME OUR_OPTIONS THEIR_OPTIONS
# shellcheck disable=SC2086
compare()
{
	local their_seconds their_megabytes

	measure perf report -i "$TMP/million" --stdio $3 || exit
	their_seconds=$seconds their_megabytes=$megabytes
	measure cgperf report -i "$TMP/million" $2 || exit
	figure "report, $1: perf" "$their_seconds" s
	figure "report, $1: cgperf" "$seconds" s
	figure "report, $1: faster by" "$(calc "$their_seconds / $seconds" 1)" times '>=' 2
	figure "report, $1: perf's memory" "$(calc "$their_megabytes")" MiB
	figure "report, $1: cgperf's memory" "$(calc "$megabytes")" MiB '<=' \
		"$(calc "$their_megabytes")"
	their_seconds=$seconds
	measure cgperf report -i "$TMP/more" $2 || exit
	figure "report, $1: ten times the samples take" \
		"$(calc "$seconds / $their_seconds * 10 * $million / $more" 1)" times '<=' 12
}

# How many samples a round yields varies with the machine's load.
rounds=20000
while million=$(record "$TMP/million" $rounds) || exit; ((million < 1000000)); do
	rounds=$((rounds * 1100000 / million))
done
more=$(record "$TMP/more" $((10 * rounds))) || exit
figure "report: samples in the smaller file" "$million" samples
figure "report: samples in the larger file" "$more" samples

compare "table" '' '--no-children -g none'
compare "children and callees" --callees --children
finish

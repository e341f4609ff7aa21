#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Recordings by the oldest and the newest perf give that perf's own counts, and both open ours.
# guest: -k newest -c 2
# timeout: 1200

. selftests/tap.sh

export PERF_BUILDID_DIR=$TMP/cache
DATA=$TMP/perf.data
RECORD=(record -q --no-bpf-event -N -e cpu-clock:u -c 1000000 -g)

# same_counts PERF INPUT: of each function of the load
same_counts()
{
	local ours theirs

	ours=$(cgperf report -i "$2" -q -s symbol -d maze <"$DATA" | awk '{ print $2, $4 }' | sort)
	theirs=$("$1" report -i "$2" --stdio -q --no-children -g none -d maze -F sample,sym \
		<"$DATA" | awk 'NF { print $1, $3 }' | sort)
	holds "$(wc -l <<<"$ours")" '>' 10
	equal "$ours" "$theirs"
}

# by PERF OPTION...
by()
{
	"$1" "${RECORD[@]}" "${@:2}" -o "$DATA" -- "$LOAD/maze" 400
	same_counts "$1" "$DATA"
	"$1" "${RECORD[@]}" "${@:2}" -o - -- "$LOAD/maze" 400 | cat >"$DATA"
	same_counts "$1" -
}

ours()
{
	cgperf record -z -e cpu-clock:u -c 1000000 -g -o "$DATA" -- "$LOAD/maze" 400
	same_counts "$1" "$DATA"
	cgperf record -z -e cpu-clock:u -c 1000000 -g -o - -- "$LOAD/maze" 400 | cat >"$DATA"
	same_counts "$1" -
	cgperf record --off-cpu -o "$DATA" -- "$LOAD/sleepy" 1
	matches "$("$1" report -i "$DATA" --stdio 2>&1)" "event 'offcpu-time'.*take_lock"
}

# How often each function of the load is in a stack whose sample was taken in the kernel.
deferred()
{
	local ours theirs

	"$NEWEST_PERF" record -q --no-bpf-event -N -e cpu-clock:k -c 200000 \
		--call-graph fp,defer -o "$DATA" -- "$LOAD/sleepy" 3
	matches "$("$NEWEST_PERF" report -i "$DATA" --stats)" 'CALLCHAIN_DEFERRED events: +[1-9]'
	for name in nap main; do
		ours=$(cgperf report -i "$DATA" --folded |
		       awk "/;$name;/ { sum += \$NF } END { print sum }")
		theirs=$("$NEWEST_PERF" script -i "$DATA" -F ip,sym | grep -c " $name\$")
		equal "$ours" "$theirs"
	done
}

for perf in OLDEST_PERF NEWEST_PERF; do
	version=$("${!perf}" --version)
	check "$version: a file and a pipe" by "${!perf}"
	check "$version: both compressed" by "${!perf}" -z
	check "$version opens our compressed and off-CPU recordings" ours "${!perf}"
done
check "deferred call chains are perf's" deferred
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# record --off-cpu, held against the times that the load measures for itself.
. selftests/tap.sh
. selftests/tool/support/recording.sh

# off_cpu ARGUMENT...: records the load; sets $LOCKED and $NAPPED to its own nanoseconds
off_cpu()
{
	cgperf record -N --off-cpu -o "$DATA" "$@" >"$TMP/own"
	read -r LOCKED NAPPED <"$TMP/own"
	profile
}

true_shares()
{
	local lock nap

	off_cpu -- "$LOAD/sleepy" 4
	lock=$(samples ';take_lock') nap=$(samples ';nap')
	near $((100 * lock / (lock + nap))) $((100 * LOCKED / (LOCKED + NAPPED))) 0 5
	near "$lock" "$LOCKED" 20
	equal "$(perf script -i "$DATA" -F event,period |
		 awk '$2 == "offcpu-time:" { sum += $1 } END { printf "%.0f", sum }')" "$(samples .)"
}

check "a lock and short sleeps get their true shares, and perf agrees" true_shares
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# record --off-cpu, held against the times that the load measures for itself.
#
# guest: -k 6.12 -i -c 1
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
	near "$lock" "$LOCKED" 2
	near "$nap" "$NAPPED" 5
	equal "$(perf script -i "$DATA" -F event,period |
		 awk '$2 == "offcpu-time:" { sum += $1 } END { printf "%.0f", sum }')" "$(samples .)"
}

a_region_of_a_cgroup()
{
	cgroup_make sleeper
	off_cpu --cgroup sleeper --enter --region lock -- "$LOAD/sleepy" 2
	near "$(samples ';take_lock')" "$LOCKED" 2
	equal "$(samples ';nap|^holder')" 0
}

is_napping()
{
	[[ $(<"/proc/$1/stat") == *'(sleep) S '* ]]
}

# The recording lasts longer than the command's second, and not as long as cgperf runs.
a_sleep_from_before()
{
	local target start end

	cgroup_make blocked
	cgroup_start blocked sleep 1000
	trap 'cgroup_kill blocked' EXIT
	wait_for is_napping $!
	for target in "-p $!" '--cgroup blocked' '--cgroup blocked --call-graph dwarf'; do
		start=${EPOCHREALTIME/./}
		# shellcheck disable=SC2086
		cgperf record -N --off-cpu -o "$DATA" $target -- sleep 1
		end=${EPOCHREALTIME/./}
		profile
		holds "$(samples '^sleep;.*nanosleep')" '>=' 1e9
		holds "$(samples .)" '<' $((end - start))000
		equal "$(perf script -i "$DATA" -G -F period | xargs)" "$(samples .)"
	done
}

check "a lock and short sleeps get their true shares, and perf agrees" true_shares
check "--region keeps the sleeps inside it, in a cgroup" a_region_of_a_cgroup
check "a sleep that began before the recording counts from its start" a_sleep_from_before
finish

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Drives cgperf stat and its loads by events, so that a guest that stalls changes no verdict.

. selftests/tool/support/control.sh

OUT=$TMP/counts
LAST_CPU=$(($(nproc --all) - 1))
SPIN=(sh -c 'while :; do :; done')

# stat_start OPTION...: in the background, writing to $OUT; it is counting when this returns
stat_start()
{
	control_start -o "$OUT" "$@"
	STAT=$!
	trap 'kill $STAT' EXIT
	control_tell ping
}

# stat_stop [SIGNAL]: it must die of that signal
stat_stop()
{
	local signal=${1:-INT} status=0

	kill "-$signal" "$STAT"
	wait "$STAT" || status=$?
	trap - EXIT
	equal "$status" $((128 + $(kill -l "$signal")))
}

# field CGROUP [N]: field N, or the value, of its first CSV record in $OUT
field()
{
	local -a fields

	while IFS=, read -ra fields; do
		[[ ${fields[3]} != "$1" ]] || { echo "${fields[${2:-1} - 1]}"; return; }
	done <"$OUT"
	fail "no record for $1 in:" "$(<"$OUT")"
}

# used CGROUP: milliseconds, by cpu.stat
used()
{
	echo "$(cgroup_stat "$1" usage_usec)e-3"
}

is_frozen()
{
	[[ $(<"$CG/$1/cgroup.events") == *'frozen 1'* ]]
}

freeze()
{
	echo 1 >"$CG/$1/cgroup.freeze"
	wait_for is_frozen "$1"
}

has_used()
{
	(($(cgroup_stat "$1" usage_usec) >= $2))
}

# run_for CGROUP MS: waits until it has had that much more time
run_for()
{
	wait_for has_used "$1" $(($(cgroup_stat "$1" usage_usec) + $2 * 1000))
}

is_spinning()
{
	[[ $(<"/proc/$1/comm") == sh ]]
}

# spin CGROUP CPU: when this returns, $! spins there
spin()
{
	cgroup_start "$1" taskset -c "$2" "${SPIN[@]}"
	wait_for is_spinning $!
}

# burst CGROUP MS: a load that starts and ends within the call, on $CG/CGROUP's account
burst()
{
	spin "$1" "$LAST_CPU"
	disown
	run_for "$1" "$2"
	freeze "$1"
	cgroup_kill "$1"
	echo 0 >"$CG/$1/cgroup.freeze"
}

has_ended()
{
	[[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]]
}

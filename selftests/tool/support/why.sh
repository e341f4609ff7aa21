# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Asking cgperf why, and judging its JSON.

. selftests/tool/support/stalling.sh

STEPS=$LOAD/steps

# ask ARGUMENT...
ask()
{
	cgperf why -j --timeout "${WATCH_MS:-2000}" "$@" >"$TMP/answer"
	echo "$(<"$TMP/answer")" >&2
}

# answer FILTER: of jq; a list is joined with spaces
answer()
{
	jq -j "[$1] | map(tostring) | join(\" \")" "$TMP/answer"
}

# tells REGEX ARGUMENT...: the answer for people
tells()
{
	local text

	text=$(cgperf why --timeout "$WATCH_MS" "${@:2}" 2>&1)
	echo "$text"
	matches "$text" "$1"
}

is_named() { [[ $(<"/proc/$1/comm") == "$2" ]]; }

# spin CGROUP CPU NAME: $! spins there when this returns
spin()
{
	cgroup_make "$1"
	cgroup_start "$1" "$STEPS" "pin=$2" "name=$3" spin=600000
	disown
	wait_for is_named $! "$3"
}

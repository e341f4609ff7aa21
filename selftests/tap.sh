# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What test scripts share. A script sources this, calls check once for each behaviour,
# and ends with finish:
#
#	. selftests/tap.sh
#
#	counts_time() { equal "$(...)" 3; }
#	check "time is counted" counts_time
#	finish
#
# It starts at the top of the source tree, with cgperf on its PATH, and in a guest with the
# module loaded and no cgroups. $TMP is an empty folder.

. selftests/guest.sh

TMP=$(mktemp -d)
chmod 755 "$TMP"
trap 'rm -rf "$TMP"' EXIT
tap_count=0 tap_failed=0

# Names the innermost line of the test script that led to a failure.
tap_blame()
{
	local frame

	for ((frame = 1; frame < ${#BASH_SOURCE[@]}; frame++)); do
		[[ ${BASH_SOURCE[frame]} != selftests/@(tap|guest).sh ]] || continue
		echo "${BASH_SOURCE[frame]}:${BASH_LINENO[frame - 1]}: status $1" >&2
		return
	done
}

# check NAME COMMAND...: runs the command in a subshell, which the first failing command ends.
# Its output is shown if it fails. Never call this in a condition: bash would ignore failures.
check()
{
	local name=$1 log=$TMP/.check$((++tap_count)) status

	shift
	(
		set -eE
		trap 'tap_blame $?' ERR
		"$@"
	) >"$log" 2>&1
	status=$?
	if ((status == 0)); then
		echo "ok $tap_count $name"
	else
		echo "not ok $tap_count $name"
		tap_failed=1
	fi
	[[ $status == 0 && -z ${VERBOSE-} ]] || sed 's/^/# /' "$log"
}

# skip NAME WHY
skip()
{
	echo "ok $((++tap_count)) $1 # SKIP $2"
}

finish()
{
	echo "1..$tap_count"
	exit "$tap_failed"
}

fail()
{
	printf '%s\n' "$@" >&2
	return 1
}

# equal GOT WANTED
equal()
{
	[[ $1 == "$2" ]] || fail "got:    $1" "wanted: $2"
}

# matches TEXT REGEX
matches()
{
	[[ $1 =~ $2 ]] || fail "no match for '$2' in:" "$1"
}

# lacks TEXT REGEX
lacks()
{
	[[ ! $1 =~ $2 ]] || fail "a match for '$2' in:" "$1"
}

# holds A OPERATOR B: compares numbers, which may have fractions
holds()
{
	matches "$1 $3" '^-?[0-9][0-9.e+-]* -?[0-9][0-9.e+-]*$' || return
	awk "BEGIN { exit !($1 $2 $3) }" || fail "untrue: $*"
}

# near GOT WANTED PERCENT [SLACK]: they differ by at most PERCENT of WANTED, plus SLACK
near()
{
	matches "$1 $2" '^[0-9][0-9.e+-]* [0-9][0-9.e+-]*$' || return
	echo "line ${BASH_LINENO[0]}: $1 against $2" >&2
	awk "BEGIN { most = $2 * $3 / 100 + ${4:-0}; exit !($1 - $2 <= most && $2 - $1 <= most) }" ||
		fail "$1 is not within $3%${4:+ + $4} of $2"
}

# refuses REGEX COMMAND...: the command fails, with one line on standard error that matches
refuses()
{
	local message status=0

	message=$("${@:2}" 2>&1 >/dev/null) || status=$?
	((status > 0 && status <= 128)) || fail "status $status from: ${*:2}" "$message" || return
	[[ $message != *$'\n'* ]] || fail "more than one line:" "$message" || return
	matches "$message" "$1"
}

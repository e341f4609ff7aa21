# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Running cgperf stat, and picking figures from its JSON without starting a process.

. selftests/tool/support/control.sh

STEPS=$LOAD/steps

# count ARGUMENT...
count()
{
	cgperf stat -j -o "$TMP/counts" "$@"
	echo "$(<"$TMP/counts")" >&2
}

# count_start ARGUMENT...: in the background, as $counter. It is counting when this returns.
count_start()
{
	control_start -j -o "$TMP/counts" "$@"
	counter=$!
	control_tell ping
}

# count_wait: until it ends by itself
count_wait()
{
	wait "$counter" || (($? > 128))
	echo "$(<"$TMP/counts")" >&2
}

count_stop()
{
	kill "$counter"
	count_wait
}

# pick KEY [KEY=VALUE...]: from the one record that has those values
pick()
{
	local line wanted found=()

	while IFS= read -r line; do
		for wanted in "${@:2}"; do
			[[ $line == *"\"${wanted%%=*}\" : \"${wanted#*=}\""* ]] || continue 2
		done
		[[ $line =~ \"$1\"\ :\ \"?([^\",\}]*) ]] && found+=("${BASH_REMATCH[1]}")
	done <"$TMP/counts"
	((${#found[@]} == 1)) || fail "${#found[@]} records for: $*" || return
	echo "${found[0]}"
}

# value EVENT [KEY=VALUE...]
value()
{
	pick counter-value "event=$1" "${@:2}"
}

# meet NAME: lets a load go on that waits at the step meet=$TMP/NAME, once it is there
meet()
{
	echo >"$TMP/$1"
}

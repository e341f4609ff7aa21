# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2119,SC2120
#
# For tests of record and top. Recordings go to $DATA, and stock perf is the witness.

DATA=$TMP/perf.data PROFILED=$LOAD/profiled
export PERF_BUILDID_DIR=$TMP/cache

# Without kernel samples, neither tool spends seconds on the kernel's symbols.
USER_CLOCK=(-e cpu-clock:u)

# record ARGUMENT...: its messages are also left in $TMP/said
record()
{
	local status=0

	cgperf record -F 1000 -o "$DATA" "$@" 2>"$TMP/said" || status=$?
	cat "$TMP/said"
	return $status
}

# profile [OPTION...]: folded stacks, or without call chains "comm;symbol count", into $PROFILE
profile()
{
	PROFILE=$(cgperf report -i "$DATA" --folded "$@")
	sort -k 2nr <<<"$PROFILE" | head -n 6
}

# samples REGEX: how many of $PROFILE have a stack that matches
samples()
{
	local line sum=0

	while read -r line; do
		[[ ! ${line% *} =~ $1 ]] || sum=$((sum + ${line##* }))
	done <<<"$PROFILE"
	echo $sum
}

# three_to_one REGEX REGEX: within 5 points, and of enough samples to say so
three_to_one()
{
	local more less

	more=$(samples "$1") less=$(samples "$2")
	holds $((more + less)) '>' 200
	near $((100 * more / (more + less))) 75 0 5
}

# hold COMMAND...: starts a load that waits for a line, as $HELD. "${RELEASE[@]}" lets it work,
# and ends when it has, with its answer in $TMP/answer.
hold()
{
	rm -f "$TMP"/{in,out}
	mkfifo "$TMP"/{in,out}
	exec 7<>"$TMP/in" 8<>"$TMP/out"
	"$@" <&7 >&8 &
	HELD=$!
	trap 'echo >&7; kill "$HELD" 2>/dev/null || :' EXIT
	wait_to_read -u 8
}

# shellcheck disable=SC2016
RELEASE=(sh -c 'echo >&7; read -r line <&8; echo "$line" >"$0"' "$TMP/answer")

has_grown()
{
	(($(stat -c %s "$DATA" 2>/dev/null || echo 0) > $1))
}

perf_samples()
{
	perf --buildid-dir "$PERF_BUILDID_DIR" script -F ip,sym "$@" | grep -c heavy
}

# holds_just "SYMBOL..." "SYMBOL..." ARGUMENT...: records; has each of the first, none of the second
holds_just()
{
	local symbol

	record "${USER_CLOCK[@]}" "${@:3}"
	profile
	for symbol in $1; do
		holds "$(samples ";$symbol\$")" '>' 5
	done
	for symbol in $2; do
		equal "$(samples ";$symbol\$")" 0
	done
}

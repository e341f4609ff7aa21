#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Records and fields of newer kernels and newer perf, and those that nobody knows yet.

. selftests/tap.sh
. selftests/host/support/recording.sh
trap 'rm -rf "$TMP" "/tmp/perf-$JIT_PID.map"' EXIT

DATA=$TMP/data pid=$JIT_PID

# shows WANTED FIELDS OPTION...
shows()
{
	equal "$(cgperf report -i "$DATA" -j "${@:3}" 2>"$TMP/said" |
		jq -rs "map([$2] | join(\":\")) | join(\" \")")" "$1"
}

# A zstd frame may hold its bytes as they are, in one raw block.
compressed2()
{
	local size

	sample 3 1 >"$TMP/samples"
	size=$(stat -c %s "$TMP/samples")
	put 8 $((size + 9))
	put 4 0xfd2fb528
	put 2 0
	put 3 $((size << 3 | 1))
	body+=$(od -An -v -tx1 "$TMP/samples" | tr -d '\n' | sed 's/ /\\x/g')
	put 7 -1
	emit 83 0 >"$TMP/record"
	{ begin; cat "$TMP/record"; } >"$DATA"
	shows 3 .samples
	{ begin; put 8 9 0; emit 83 0; } >"$DATA"
	refuses 'offset 96 .*compressed' cgperf report -i "$DATA"
}

unknown_records()
{
	local type

	for type in 23 63 99; do
		{ begin; put 8 1 2 3 4; emit "$type" 0; } >"$DATA"
		refuses "no samples that this version can read.*type $type" cgperf report -i "$DATA"
		sample 2 1 >>"$DATA"
		shows 2 .samples
		matches "$(<"$TMP/said")" "skipped 1 records.*type $type"
	done
	{ begin 1 0 $((1 << 40)); put 8 1; put_identity; put 8 1 0 7 0; emit 9 2; } >"$DATA"
	matches "$(cgperf report -i "$DATA" 2>&1)" 'fields that this version does not know'
}

# deferred_sample COOKIE
deferred_sample()
{
	put 8 -4096
	put_identity
	put 8 1 4 -128 -4096 -640 "$1" 0
	emit 9 "$KERNEL"
}

# user_frames COOKIE ADDRESS...
user_frames()
{
	put 8 "$1" $(($# - 1)) "${@:2}"
	put_identity
	emit 22 "$USER"
}

deferred_chains()
{
	{
		begin
		comm app
		compiled main read write
		deferred_sample 7
		deferred_sample 7
		tid=5 deferred_sample 7
		user_frames 7 0x2010 0x1010
		deferred_sample 8
		deferred_sample 9
		user_frames 9 0x3010 0x1010
	} >"$DATA"
	equal "$(cgperf report -i "$DATA" --folded)" "\
:5;[unknown] 1
app;[unknown] 1
app;main;read;[unknown] 2
app;main;write;[unknown] 1"
}

# Two branches with their counters, then a register and a vector, and only then the cgroup.
later_fields()
{
	{
		begin 1 0 $((1 << 11 | 1 << 18)) $((1 << 19))
		cgroup=5 names_cgroup /web
		put 8 1
		put_identity
		put 8 1 0  2 1 1 1 1 1 1 9 9  6 1 1 2 0 0 9 9  5
		emit 9 "$USER"
	} >"$DATA"
	shows /web .cgroup -s cgroup
	lacks "$(<"$TMP/said")" 'does not know'
}

# named TYPE CONFIG NAME
named()
{
	{ begin "$1" "$2"; sample 1 1; } >"$DATA"
	shows "$3" .event
}

nameless_events()
{
	named 0 4 branches
	named 0 $((8 << 32 | 3)) cache-misses
	named 1 2 page-faults
	named 3 0x10002 LLC-load-misses
	named 9 17 9/config=0x11/
}

# The kernel's flag can leak from another profiler's event to one that gets an inode.
inode_flagged_as_build_id()
{
	local major minor inode

	printf 'int main(void) { return 0; }' | cc -xc -shared -o "$TMP/program" -
	read -r major minor inode < <(stat -c '%Hd %Ld %i' "$TMP/program")
	{
		begin
		put 4 "$pid" "$pid"
		put 8 0 0x100000 0
		put 4 "$major" "$minor"
		put 8 "$inode" 0
		put 4 5 2
		put_name "$TMP/program"
		put_identity
		emit 10 $((USER | 1 << 14))
		sample 1 "0x$(nm "$TMP/program" | sed -n 's/ T main//p')"
	} >"$DATA"
	shows main .symbol
}

wrapped_off_cpu()
{
	{
		begin 1 10 $((1 << 10))
		names_event offcpu-time
		compiled main wait
		put 8 0
		pid=1 put_identity
		put 8 1 0
		put 4 60 "$pid" "$pid"
		put 8 5000 3 -512 0x2010 0x1010 0
		put 4 0
		put 8 0
		emit 9 "$KERNEL"
	} >"$DATA"
	equal "$(cgperf report -i "$DATA" --folded -s pid)" "$pid;main;wait 5000"
}

check "perf's second kind of compressed record" compressed2
check "what is not known is never passed over in silence" unknown_records
check "deferred user frames join the samples of their thread and cookie" deferred_chains
check "branch counters and vector registers do not shift the later fields" later_fields
check "events without names get those of their numbers" nameless_events
check "an inode that is flagged as a build id is taken for an inode" inode_flagged_as_build_id
check "perf's off-CPU samples are unwrapped" wrapped_off_cpu
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report on what stock perf records of a running kernel, with perf report as the witness.

. selftests/tap.sh

export PERF_BUILDID_DIR=$TMP/cache
DATA=$TMP/perf.data
RECORD=(perf record -q --no-bpf-event -N -e cpu-clock -c 500000)

hottest()
{
	sort -k1,1nr -k2 | sed -n 1,10p
}

# Where a module has no file, perf puts its symbols down to the kernel itself.
same_as_perf()
{
	local ours theirs

	ours=$(cgperf report -i "$DATA" -s dso,symbol |
	       awk '!/^#/ { print $2, ($4 == "[k]" ? $4 : $3), $5 }' | hottest)
	theirs=$(perf report -i "$DATA" --stdio -q --no-children -g none -F sample,dso,sym |
		 awk 'NF { print $1, ($3 == "[k]" ? $3 : $2), $4 }' | hottest)
	echo "$ours"
	equal "$(wc -l <<<"$ours")" 10
	equal "$ours" "$theirs"
}

# Reading the tree keeps the 9p modules busy.
file_of_perf()
{
	# shellcheck disable=SC2016
	"${RECORD[@]}" -z -g -o "$DATA" -- \
		sh -c 'ls -lR user >/dev/null & "$0" 1500; wait' "$LOAD/maze"
	same_as_perf
	cgperf report -i "$DATA" --children >"$TMP/out"
	matches "$(<"$TMP/out")" '\[kernel.kallsyms\] +\[k\] do_syscall_64'
	matches "$(<"$TMP/out")" '\[9pnet\] +\[k\] p9_client_rpc'
}

# libc has no frame pointers, and the handler's caller is behind a signal frame.
pipe_of_perf()
{
	"${RECORD[@]}" -c 2000000 -m 2048 --call-graph dwarf -o - -- "$LOAD/maze" 1000 signal |
		cgperf report -i - --folded -x -p '^room_|^__vdso_time$' >"$TMP/out"
	matches "$(<"$TMP/out")" ';compare;room_00'
	matches "$(<"$TMP/out")" ';wander;__vdso_time'
	equal "$(grep -Ev '^maze;_start;.*;main;.*;wander;' "$TMP/out")" ''
}

# The program exists only in its own mount namespace, deleted, and nothing was cached.
# shellcheck disable=SC2016
live_container()
{
	local task

	cgroup_make box
	trap 'cgroup_kill box' EXIT
	cgroup_start box unshare -m sh -c 'mount -t tmpfs none /mnt && cp "$0" /mnt/boxed &&
		exec /mnt/boxed 1000000000' "$LOAD/maze"
	task=$!
	wait_for grep -qs boxed "/proc/$task/comm"
	wait_for grep -qs libc.so "/proc/$task/maps"
	rm "/proc/$task/root/mnt/boxed"
	"${RECORD[@]}" -B --all-cgroups -p "$task" -o "$DATA" -- sleep 0.3
	matches "$(cgperf report -i "$DATA" --cgroup "$CG/box/" -s cgroup,dso,symbol)" \
		'/box +boxed +\[\.\] room_'
}

# A runtime writes its map into its own /tmp, under the pid that it knows itself by.
# shellcheck disable=SC2016
jit_in_a_container()
{
	. selftests/host/support/recording.sh

	cgroup_make jit
	trap 'cgroup_kill jit' EXIT
	cgroup_start jit unshare -mpf sh -c 'mount -t tmpfs none /tmp &&
		echo 1000 10 inside >/tmp/perf-$$.map && exec sleep 600'
	wait_for pgrep -xP $! sleep >"$TMP/pid"
	pid=$(tail -n 1 "$TMP/pid")
	{ begin; map 0x1000 0x1000 0 //anon; sample 1 0x1000; } >"$DATA"
	matches "$(cgperf report -i "$DATA")" '\[\.\] inside'
	touch -d '1 hour ago' "$DATA"
	lacks "$(cgperf report -i "$DATA")" inside
}

check "the ten hottest symbols equal perf's; kernel and module resolve" file_of_perf
check "perf's pipe unwinds through libc, the vDSO and a signal frame" pipe_of_perf
check "a deleted program resolves while its container lives" live_container
check "a JIT's map is found inside its container, unless the pid was reused" jit_in_a_container
finish

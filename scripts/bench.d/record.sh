#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Attaching to a process of 2,000 threads: from the recorder's start until its command runs, and
# until it has exited. In CPU time, since the clock skips ahead while a guest waits for its host.
# guest: -k 6.1 -i -c 1
. scripts/figure.sh

export PERF_BUILDID_DIR=$TMP/cache

# attach COMMAND...: both times in millions of instructions, the second time it is run
attach()
{
	local start attached

	for _ in warm measured; do
		start=$(cgroup_stat meter usage_usec)
		cgroup_run meter "$@" -F 100 -o "$TMP/perf.data" -p "$pid" -- \
			cat "$CG/meter/cpu.stat" >"$TMP/attached" 2>"$TMP/said" ||
			{ cat "$TMP/said" >&2; return; }
		rm "$TMP/perf.data"
	done
	read -r _ attached <"$TMP/attached"
	echo "$(calc "($attached - $start) / 1000")" \
		"$(calc "($(cgroup_stat meter usage_usec) - $start) / 1000")"
}

ulimit -n 20000
module_load
cgroup_make meter
coproc LOADED { exec "$LOAD/profiled" -w -i 2000 split 1; }
pid=$!
read -r -u "${LOADED[0]}"
read -r perf_attach perf_all < <(attach perf record --no-bpf-event)
read -r our_attach our_all < <(attach cgperf record)
kill $pid

figure "attaching to 2,000 threads: perf record" "$perf_attach" "M instr."
figure "attaching to 2,000 threads: cgperf record" "$our_attach" "M instr." '<=' "$perf_attach"
figure "the same with detaching: perf record" "$perf_all" "M instr."
figure "the same with detaching: cgperf record" "$our_all" "M instr." '<=' "$perf_all"
finish

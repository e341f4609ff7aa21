#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cgperf beside perf: what each adds to a switch between two of the cgroups that it counts, three
# levels deep. Linux 6.12's verifier refuses the program of --bpf-counters.
# guest: -k 6.1 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/switch.sh

# under TOOL [OPTION]
under()
{
	handover p/q/c1 p/q/c2 "$1" stat -a -o "$TMP/out" -e "$SOFTWARE_EVENTS" "${@:2}" \
		--for-each-cgroup 'p/q/c.*' --
}

ulimit -n 65536
cgroup_make p/q/c{1,2}
plain=$(handover p/q/c1 p/q/c2)
module_load
for count in 2 100 1000; do
	mapfile -t names < <(seq -f p/q/c%.0f "$count")
	cgroup_make "${names[@]}"
	added "$count cgroups, cgperf" "$plain" "$(under cgperf --strict)" '<=' 250
	added "$count cgroups, perf stat --for-each-cgroup" "$plain" "$(under perf)"
	added "$count cgroups, perf stat --bpf-counters" "$plain" \
		"$(under "$BPF_PERF" --bpf-counters)"
done
finish

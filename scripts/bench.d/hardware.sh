#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Hardware events on an emulated PMU: what cgperf and stock cgroup events add to a switch.
# guest: -k arm64 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/switch.sh

# under TOOL EVENTS
under()
{
	handover p/q/a p/q/b "$1" stat -a -o /dev/null -e "$2" --for-each-cgroup p/q/a,p/q/b --
}

cgroup_make p/q/{a,b}
plain=$(handover p/q/a p/q/b)
figure "a switch with its pipe calls" "$plain" instructions
module_load
added "time, cgperf" "$plain" "$(under cgperf task-clock)"
for events in '{cycles,instructions}' cycles,instructions,instructions:u; do
	added "$events, cgperf" "$plain" "$(under cgperf "$events")"
	added "$events, perf" "$plain" "$(under perf "$events")"
done
finish

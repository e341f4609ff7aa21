#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Instructions that cgperf adds to a context switch. The part "peers" sets perf beside it,
# and "busy" measures whole runs on a crowded CPU.
# guest: -k 6.1 -i -c 1
# guest: -k 6.12 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/switch.sh

timed=(cgperf stat --strict -o /dev/null --cgroup / -e 'task-clock,context-switches')
counted=(cgperf stat --strict -o /dev/null --cgroup / -e "$SOFTWARE_EVENTS")
deep=1/2/3/4/5/6/7/8/9/10/11

cgroup_make a b "c/$deep" "d/$deep"
plain=$(handover a b) plain_within=$(handover a a) plain_deep=$(handover "c/$deep" "d/$deep")
figure "a switch with its pipe calls" "$plain" instructions

module_load
added "nobody observing" "$plain" "$(handover a b)" '<=' 0
two=$(handover a b "${timed[@]}" --)
added "time, between cgroups" "$plain" "$two" '<=' 130
added "time, within one cgroup" "$plain_within" "$(handover a a "${timed[@]}" --)" '<=' 130
added "time, at depth 12" "$plain_deep" "$(handover "c/$deep" "d/$deep" "${timed[@]}" --)" '<=' 130
added "time, two observers" "$plain" "$(handover a b "${timed[@]}" -- "${timed[@]}" --)" '<=' 130
added "4 software events" "$plain" "$(handover a b "${counted[@]}" --)" '<=' 250
added "time and waits" "$plain" "$(handover a b "${timed[@]}" --neighbors --)"
added "time, while some task has a label" "$plain" \
	"$(cgperf enable -p 1 && handover a b "${timed[@]}" --)"
module_unload

# A ring gives every cgroup an entry. One lap holds one tick at best, with the module and without.
cgroup_make many/{1..1000}
ring=("${HANDOVERS[@]}" 1 "$CG"/many/{1..1000})
plain_ring=$(median "${ring[@]}")
module_load
added "time, in a ring of 1,000 cgroups" "$plain_ring" "$(median "${timed[@]}" -- "${ring[@]}")"
finish

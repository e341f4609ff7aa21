#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Instructions that cgperf adds to a context switch. The part "peers" sets perf beside it.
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
added "time, between cgroups" "$plain" "$two" '<=' 120
added "time, within one cgroup" "$plain_within" "$(handover a a "${timed[@]}" --)" '<=' 50
added "time, at depth 12" "$plain_deep" "$(handover "c/$deep" "d/$deep" "${timed[@]}" --)" \
	'<=' "$(calc "1.1 * ($two - $plain)")"
added "4 software events" "$plain" "$(handover a b "${counted[@]}" --)" '<=' 250
added "waits, on top of time" "$two" "$(handover a b "${timed[@]}" --neighbors --)" '<=' 100
added "time, two observers" "$plain" "$(handover a b "${timed[@]}" -- "${timed[@]}" --)"
added "time, while some task has a label" "$plain" \
	"$(cgperf enable --cgroup c && handover a b "${timed[@]}" --)"
module_unload

# A ring through all of them: every cgroup has a row, and every wait spans many turns.
ring()
{
	local members

	mapfile -t members < <(seq -f "$CG/many/%.0f" "$1")
	"${@:2}" "$LOAD/handover" 3 "${members[@]}"
}

cgroup_make many/{1..1000}
few=$(ring 8) many=$(ring 1000)
module_load
added "time, in a ring of 1,000 cgroups" "$many" "$(ring 1000 "${timed[@]}" --)" \
	'<=' "$(calc "1.1 * ($two - $plain)")"
added "4 software events, in a ring of 1,000 cgroups" "$many" \
	"$(ring 1000 "${counted[@]}" --)" '<=' 250
added "time and waits, in a ring of 8 cgroups" "$few" "$(ring 8 "${timed[@]}" --neighbors --)"
added "time and waits, in a ring of 1,000 cgroups" "$many" \
	"$(ring 1000 "${timed[@]}" --neighbors --)"
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One refresh of top, with every row printed, when each cgroup has run since the last one.
# guest: -k 6.1 -i -c 1
. scripts/figure.sh
. scripts/bench.d/support/meter.sh
. scripts/bench.d/support/visit.sh

frames()
{
	grep -c '^$' "$TMP/frames"
}

# await_frame N: until it has been printed, or top has failed
await_frame()
{
	while (($(frames) < $1)); do
		kill -0 "$top" || exit
		sleep 3
	done
}

# refresh CGROUPS: in millions of instructions. The first round makes the cgroups' rows.
refresh()
{
	local names top frame cost

	mapfile -t names < <(seq -f many/%.0f "$1")
	seq -f "$CG/many/%.0f" "$1" | xargs mkdir -p
	: >"$TMP/frames"
	cgperf top --batch -I 60000 >"$TMP/frames" &
	top=$!
	await_frame 1
	for frame in 2 3; do
		visit "${names[@]}"
		meter_start "$top"
		(($(frames) == frame - 1)) || exit
		await_frame "$frame"
		cost=$(meter_read)
	done
	kill "$top"
	(($(frames) == 3)) && echo "$cost"
}

module_load
mount -o remount,favordynmods "$CG"
few=$(refresh 1000)
figure "top refresh, 1,000 cgroups" "$few" 'M instr.' '<=' 30
many=$(refresh 10000)
figure "top refresh, 10,000 cgroups" "$many" 'M instr.'
figure "top refresh, 10,000 against 1,000" "$(calc "$many / $few" 1)" times '<=' 12
finish

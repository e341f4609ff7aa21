#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One refresh of top, with every row printed, when something has run in every cgroup.
# guest: -k 6.1 -i -c 1
. scripts/figure.sh

# await_frames N: until N more have been printed, or top has failed
await_frames()
{
	local wanted=$(($(grep -c '^$' "$TMP/frames") + $1))

	while (($(grep -c '^$' "$TMP/frames") < wanted)); do
		kill -0 "$top" || exit
		sleep 3
	done
}

# refresh CGROUPS: in thousands of instructions
refresh()
{
	local before after top i

	seq -f "$CG/many/%.0f" "$1" | xargs mkdir -p
	: >"$TMP/frames"
	cgperf top --batch -I 10000 >"$TMP/frames" &
	top=$!
	await_frames 1
	for ((i = 1; i <= $1; i++)); do
		echo 0 >"$CG/many/$i/cgroup.procs"
	done
	echo 0 >"$CG/cgroup.procs"
	await_frames 1
	read -r before _ <"/proc/$top/schedstat"
	await_frames 1
	read -r after _ <"/proc/$top/schedstat"
	kill "$top"
	calc "($after - $before) / 1000"
}

module_load
mount -o remount,favordynmods "$CG"
few=$(refresh 1000)
figure "top refresh, 1,000 cgroups" "$few" "k instr."
many=$(refresh 10000)
figure "top refresh, 10,000 cgroups" "$many" "k instr."
figure "top refresh, 10,000 against 1,000" "$(calc "$many / $few" 1)" times '<=' 12
finish

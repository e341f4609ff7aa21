#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One refresh of top, with every row printed, when something has run in every cgroup.
# guest: -k 6.1 -i -c 1
. scripts/figure.sh

FRAMES=4

next_frame()
{
	local line

	while read -r -u "${TOP[0]}" line && [[ $line ]]; do :; done
}

# refresh CGROUPS: in thousands of instructions
refresh()
{
	local before after i

	printf "$CG/many/%s\\0" $(seq "$1") | xargs -0 mkdir -p
	coproc TOP { exec cgperf top --batch -I 1000; }
	next_frame
	for ((i = 1; i <= $1; i++)); do
		echo 0 >"$CG/many/$i/cgroup.procs"
	done
	echo 0 >"$CG/cgroup.procs"
	next_frame
	next_frame
	read -r before _ <"/proc/$!/schedstat"
	for ((i = 0; i < FRAMES; i++)); do
		next_frame
	done
	read -r after _ <"/proc/$!/schedstat"
	kill $!
	calc "($after - $before) / $FRAMES / 1000"
}

module_load
mount -o remount,favordynmods "$CG"
few=$(refresh 1000)
many=$(refresh 10000)
figure "top refresh, 1,000 cgroups" "$few" "k instr."
figure "top refresh, 10,000 cgroups" "$many" "k instr."
figure "top refresh, 10,000 against 1,000" "$(calc "$many / $few" 1)" times '<=' 12
finish

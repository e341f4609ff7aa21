#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Interrupts that reads and removals cause on CPUs that have no part in them: CPU 2 is idle, and
# CPU 3 is nohz_full and spins. A figure is of all interrupts that one CPU sends another or itself.
# guest: -k 6.12 -c 4 -a nohz_full=3 -a isolcpus=2,3
. scripts/figure.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/logger.sh

rounds=20

# interrupts CPU
interrupts()
{
	awk -v cpu="$1" '$1 ~ /^(CAL|IWI|RES):/ { sum += $(cpu + 2) } END { print sum }' /proc/interrupts
}

# disturb ROUNDS COMMAND...: sets $idle and $isolated
disturb()
{
	local round

	idle=$(interrupts 2) isolated=$(interrupts 3)
	for ((round = 0; round < $1; round++)); do
		mkdir "$CG/job"
		cgroup_run job sleep 0.1
		rmdir "$CG/job"
		"${@:2}"
	done
	idle=$(($(interrupts 2) - idle)) isolated=$(($(interrupts 3) - isolated))
}

mount -o remount,favordynmods "$CG"
cgroup_make latency
cgroup_start latency taskset -c 3 bash -c 'while :; do :; done'
disown
module_load
export_start
log_start -I 1000
# The kernel finishes patching its code for the probes a moment later.
disturb 2 scrape
disturb "$rounds" scrape
observed=("$idle" "$isolated")
figure "the idle CPU, under $rounds scrapes and removals, and log" "$idle" interrupts
figure "the nohz_full CPU, under the same" "$isolated" interrupts
log_stop
kill "$exporter"
wait "$exporter"
module_unload
disturb 2 :
disturb "$rounds" :

figure "added on the idle CPU" $((observed[0] - idle)) interrupts '<=' 0
figure "added on the nohz_full CPU" $((observed[1] - isolated)) interrupts '<=' 0
finish

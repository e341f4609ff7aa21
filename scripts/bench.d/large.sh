#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A large host: 1,000 cgroups whose tasks move among 32 CPUs five times a second, while ten other
# cgroups come and go in each second. All is read once a second, with waits and blame.
#
# The guest's CPUs share one count of instructions as their clock, so the worker's time includes
# what other CPUs did meanwhile. Its figures are upper bounds.
# It takes about ten minutes.
# guest: -k 6.12 -i -c 32
. scripts/figure.sh
. scripts/bench.d/support/meter.sh

cgroups=1000 cpus=$(nproc) seconds=${RUN_SECONDS:-4}

uptime_ms()
{
	awk '{ print $1 * 1000 }' /proc/uptime
}

# churn ROUNDS: a tenth of a second each
churn()
{
	local round

	for ((round = 0; round < $1; round++)); do
		mkdir "$CG/jobs/$round"
		cgroup_run "jobs/$round" taskset -c $((round % cpus)) sleep 0.1
		rmdir "$CG/jobs/$round"
	done
}

mount -o remount,favordynmods "$CG"
module_load
cgroup_make jobs
cgperf stat --cgroup / --tree --neighbors -e task-clock -I 1000 -j -o "$TMP/counts" &
reader=$!
wait_for test -s "$TMP/counts"
for_cpus=$("$LOAD/module_bytes")

mapfile -t names < <(seq -f pods/%.0f "$cgroups")
cgroup_make "${names[@]}"
read -r _ < <("$LOAD/roam" 200 "${names[@]/#/$CG/}")
churn 10
meter_start
wall=$(uptime_ms)
churn $((10 * seconds))
worker=$(meter_read)
wall=$(calc "$(uptime_ms) - $wall")
for_cgroups=$(($("$LOAD/module_bytes") - for_cpus))
kill -INT "$reader"
wait "$reader"
pkill roam

figure "readings of one of the cgroups" "$(grep -c 'task-clock.*pods/1"\|pods/1".*task-clock' \
	"$TMP/counts")" '' '>=' "$seconds"
figure "records that are degraded, as by misplaced time" "$(grep -c degraded "$TMP/counts")" '' '==' 0
figure "the workers, in each second" "$(calc "$worker * 1000 / $wall" 1)" 'M instr.'
figure "the workers' share of $cpus CPUs" "$(calc "100 * $worker / $wall / $cpus" 2)" % '<' 1
figure "memory for each CPU" "$(calc "$for_cpus / $cpus / 1024")" KiB
figure "memory for each cgroup, with its thread and entries" "$(calc "$for_cgroups / $cgroups")" bytes
# A cgroup has an entry on each CPU that it has visited lately, and visits no more on a larger host.
figure "10,000 cgroups on 256 CPUs, worked out: the workers' share" \
	"$(calc "100 * $worker * 10000 / $cgroups / $wall / 256" 2)" % '<' 1
figure "10,000 cgroups on 256 CPUs, worked out: memory" \
	"$(calc "($for_cpus / $cpus * 256 + $for_cgroups / $cgroups * 10000) / 2^20")" MiB \
	'<=' $((256 + 2 * 256))
finish

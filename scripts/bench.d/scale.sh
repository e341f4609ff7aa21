#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the tool costs as cgroups get many. A figure is the CPU time of the tool's process, in the
# kernel too, and of the kernel's unbound workers meanwhile.
#
# guest: -k 6.1 -i -c 1

. scripts/figure.sh
. scripts/bench.d/support/meter.sh
. scripts/bench.d/support/visit.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh

events=cpu-clock,page-faults,minor-faults,major-faults

# millions COMMAND...
millions()
{
	local before

	before=$(cgroup_stat meter usage_usec)
	meter_start
	cgroup_run meter "$@" || return
	calc "($(cgroup_stat meter usage_usec) - $before) / 1000 + $(meter_read)" 1
}

start_and_stop()
{
	local job=(stat -a "-x," -o "$TMP/out" -e "$events" --for-each-cgroup 'many/.*' true)
	local ours theirs

	for _ in cold warm; do
		theirs=$(millions perf "${job[@]}")
		(($(grep -c many/ "$TMP/out") == 4000)) || exit
		ours=$(millions cgperf "${job[@]}")
		(($(grep -c many/ "$TMP/out") == 4000)) || exit
	done
	figure "start and stop on 1,000 cgroups: perf" "$theirs" 'M instr.'
	figure "start and stop on 1,000 cgroups: cgperf" "$ours" 'M instr.'
	figure "start and stop: cgperf's share of perf's" "$(calc "$ours / $theirs" 3)" '' '<=' 0.2
}

# The first scrape of a cgroup reads all of its files, as does any while its parent stalls.
# read_and_scrape NR [OPERATOR TARGET]: sets $read and $scraped, for NR cgroups that have all run
read_and_scrape()
{
	local names metric calm open

	mapfile -t names < <(seq -f many/%.0f "$1")
	count_start --cgroup many --tree -e "$events"
	export_start
	# With so few, a scrape that holds a descriptor for each cgroup loses series.
	prlimit --pid "$exporter" --nofile=32:32
	visit "${names[@]}"
	meter_start "$counter"
	control_tell disable
	read=$(meter_read)
	meter_start "$exporter"
	curl -so "$TMP/page" "$url"
	scraped=$(meter_read)
	for metric in cpu user subtree_memory_stall subtree_io_stall; do
		(($(grep -c "^cgperf_${metric}_seconds_total{id=\"/many/" "$TMP/page") == $1)) || exit
	done
	visit "${names[@]}"
	meter_start "$exporter"
	curl -so "$TMP/page" "$url"
	calm=$(meter_read)
	open=("/proc/$exporter/fd"/*)
	kill -KILL "$counter" "$exporter"
	wait 2>/dev/null
	figure "a read of $1 cgroups" "$read" 'M instr.'
	figure "a scrape of $1 cgroups" "$scraped" 'M instr.' "${@:2}"
	figure "a later one, with no stall on memory or I/O since" "$calm" 'M instr.'
	figure "descriptors that the exporter keeps, of 32 allowed" "${#open[@]}" ''
}

# churn ROUNDS: prints the exporter's memory in KiB, after 200 cgroups came and went in each
churn()
{
	local round

	for ((round = 0; round < $1; round++)); do
		cgroup_make "churn/$1-$round-"{1..200}
		visit "churn/$1-$round-"{1..200}
		scrape
		rmdir "$CG/churn/$1-$round-"{1..200}
	done
	awk '$1 == "RssAnon:" { print $2 }' "/proc/$exporter/status"
}

ulimit -n 65536
module_load
cgroup_make meter many/{1..1000}
start_and_stop

export_start
# The exporter keeps the totals of the last 1,024 removed cgroups, so begin when it has that many.
early=$(churn 8) late=$(churn 16)
kill "$exporter"
figure "the exporter's memory after 1,600 cgroups came and went" "$early" KiB
figure "the exporter's memory after 4,800" "$late" KiB
figure "the exporter's memory grew by" "$(calc "$late / $early" 2)" times '<=' 1.1

read_and_scrape 1000 '<=' 130
few_read=$read few_scrape=$scraped
cgroup_make many/{1001..10000}
read_and_scrape 10000
figure "a read of ten times the cgroups costs" "$(calc "$read / $few_read" 1)" times '<=' 12
figure "a scrape of ten times the cgroups costs" "$(calc "$scraped / $few_scrape" 1)" times '<=' 12
finish

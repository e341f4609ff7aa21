#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the module holds as 1,000 cgroups with containers' names run on more and more CPUs. The
# figures are the module's own count, which is of whole slab objects.
# guest: -k 6.12 -c 4
. scripts/figure.sh

count=1000
mapfile -t names < <(seq -f "many/cri-containerd-%064.0f.scope" "$count")

held()
{
	"$LOAD/module_bytes"
}

# visit CPU: runs there in every cgroup
visit()
{
	local name

	taskset -pc "$1" "$BASHPID" >/dev/null
	for name in "${names[@]}"; do
		echo 0 >"$CG/$name/cgroup.procs"
	done
}

has_read()
{
	[[ $TMP/output -nt $TMP/asked ]]
}

# settled: prints the bytes held after two more reads of the observer
settled()
{
	for _ in 1 2; do
		touch "$TMP/asked"
		wait_for has_read
	done
	held
}

# measure NAME COMMAND...: the command reads each second, and writes to $TMP/output
measure()
{
	local loaded observing first further most

	module_load
	loaded=$(held)
	"${@:2}" >"$TMP/output" &
	observing=$(settled)
	figure "$1: for itself, on 4 CPUs" "$(calc "($observing - $loaded) / 1024")" KiB
	cgroup_make "${names[@]}"
	figure "$1: for a cgroup that never ran" "$(calc "($(settled) - $observing) / $count")" bytes
	(visit 1)
	first=$(settled)
	(visit 2)
	(visit 3)
	further=$(calc "($(settled) - $first) / 2 / $count")
	first=$(calc "($first - $observing) / $count")
	figure "$1: for a cgroup on its first CPU" "$first" bytes '<=' 2048

	# Between two reads, a cgroup that waits behind many others also has a full list of them.
	most=$((first + 32 * 16))
	figure "$1: the same with 32 neighbours, worked out" "$most" bytes '<=' 2048
	figure "$1: for each further CPU" "$further" bytes '<=' 64
	figure "$1: 10,000 cgroups on 256 CPUs, worked out" \
		"$(calc "(10000 * ($most + 255 * $further) + 64 * ($observing - $loaded)) / 2^20")" MiB \
		'<=' $((256 + 2 * 256))
	kill $!
	wait
	module_unload
	cgroup_remove many
}

mount -o remount,favordynmods "$CG"
module_load
figure "loaded" "$(calc "$(held) / 1024")" KiB
measure export cgperf export --textfile "$TMP/output" -I 1000
measure top cgperf top --batch
finish

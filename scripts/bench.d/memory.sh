#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the module holds for an observer of 4 events, as 1,000 cgroups run on more and more CPUs.
# The figures are the module's own count, which is of whole slab objects.
# guest: -k 6.12 -c 4
. scripts/figure.sh
. scripts/bench.d/support/switch.sh
. selftests/tool/support/counting.sh

# visit CPU: runs there in every cgroup, and prints how much more the module holds for each
visit()
{
	local name before

	before=$(held)
	(
		taskset -pc "$1" "$BASHPID" >/dev/null
		for name in "$CG"/many/*/; do
			echo 0 >"$name/cgroup.procs"
		done
	)
	calc "($(held) - $before) / 1000"
}

# After a read, all rows are in place.
held()
{
	control_tell disable
	control_tell enable
	"$LOAD/module_bytes"
}

module_load
loaded=$("$LOAD/module_bytes")
figure "loaded" "$(calc "$loaded / 1024")" KiB
count_start --cgroup / -e "$SOFTWARE_EVENTS"
observing=$(held)
figure "more for an observer of 4 CPUs" "$(calc "($observing - $loaded) / 1024")" KiB
cgroup_make many/{1..1000}
figure "for a cgroup that never ran" "$(calc "($(held) - $observing) / 1000")" bytes '<=' 0
figure "for a cgroup on its first CPU" "$(visit 1)" bytes '<=' 256
figure "for each further CPU" "$(visit 2)" bytes '<=' 256
kill "$counter"
finish

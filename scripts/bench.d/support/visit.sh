# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A load for the parts that need many cgroups to have run.

# visit CGROUP...: runs in each for a moment, so that it has rows
visit()
{
	local name

	for name; do
		echo 0 >"$CG/$name/cgroup.procs"
	done
	echo 0 >"$CG/cgroup.procs"
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each child outgrows the parent cgroup's memory.max, and is killed.

. selftests/incidents/support/play.sh || exit

VICTIM=pod/web VERDICT=oom CULPRIT=pod MEASURE=1.5

prepare()
{
	local level

	# The kernel reports each kill with a call trace, which scripts/vm takes for a warning.
	level=$(cut -f 1 /proc/sys/kernel/printk)
	echo 4 >/proc/sys/kernel/printk
	afterwards "echo $level >/proc/sys/kernel/printk"
	measured rehearsal child=10 sleep=250000
}

fault()
{
	put pod memory.max 8M
	start pod/web worker child=10 sleep=250000
	measure_it
}

play

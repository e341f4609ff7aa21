# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Two cgroups each have a spinner on every CPU. Pressure is not thread time, and would give too
# small a share.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=batch SHARE='40 70'

prepare()
{
	# The weights keep cgperf itself, on CPU 0, from being the larger neighbour.
	put web cpu.weight $((200 * CPUS))
	put batch cpu.weight $((200 * CPUS))
	for ((cpu = 0; cpu < CPUS; cpu++)); do
		ON=$cpu measured web cpu=1000
	done
}

fault()
{
	for ((cpu = 0; cpu < CPUS; cpu++)); do
		ON=$cpu start batch worker name=hog cpu=1000
	done
	wait_for has_printed
}

play

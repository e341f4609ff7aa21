# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Three spinners in the root cgroup and one in another crowd the victim. The process to name is one
# of the three, though the fourth is the busiest.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=/ PROCESS=stray

prepare()
{
	measured web cpu=1000
}

fault()
{
	put other cpu.weight 130
	for _ in 1 2 3; do
		start / worker name=stray cpu=1000
	done
	hog other
}

play

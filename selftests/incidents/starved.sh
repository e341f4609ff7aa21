# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The victim has the lowest weight and the hog the highest, so hardly any wait ever ends.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=batch SHARE='90 100'

prepare()
{
	put web cpu.weight 1
	put batch cpu.weight 10000
	measured web cpu=1000
}

fault()
{
	hog batch
}

play

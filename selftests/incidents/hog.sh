# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A neighbour spins on the same CPU.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=batch PROCESS=hog SHARE='40 60'

prepare()
{
	measured web cpu=1000
}

fault()
{
	hog batch
}

play

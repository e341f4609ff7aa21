# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The neighbour is a series of processes that each live for a tenth of a second.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=ci

prepare()
{
	warm "$LOAD/steps"
	measured web cpu=1000
}

fault()
{
	start ci sh -c "while :; do $LOAD/steps name=cc1 spin=50; done"
}

play

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The hog is SCHED_FIFO, against which no weight helps.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=batch SHARE='85 100'
ADVICE='real-time|FIFO' NOT_ADVICE='raise[^.]*cpu\.weight'

prepare()
{
	measured web cpu=1000
}

fault()
{
	start batch chrt -f 1 worker name=hog cpu=1000
	wait_for has_printed
}

play

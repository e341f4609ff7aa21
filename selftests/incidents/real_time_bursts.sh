# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A real-time job takes the CPU for 200 ms in every 4 s, which an average hides.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=neighbor CULPRIT=job RECURS=yes NOT_ADVICE='raise[^.]*cpu\.weight'
WATCH=9s MEASURE=4 LOSS=2

prepare()
{
	measured web cpu=1000
}

fault()
{
	start job chrt -f 1 worker name=job cpu=200000 sleep=3800000
}

play

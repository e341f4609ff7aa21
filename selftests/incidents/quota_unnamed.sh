# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Batch work that competes only with itself loses more time than the throttled service, but must not
# head the ranking.

. selftests/incidents/support/play.sh || exit

VICTIM=web UNNAMED=yes VERDICT=quota CULPRIT=web

prepare()
{
	ON=0 hog batch threads=8
	measured web cpu=1000
}

fault()
{
	put web cpu.max '20000 100000'
}

play

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# pids.max refuses every fork.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=pids CULPRIT=web

prepare()
{
	measured web child=0 sleep=40000
}

fault()
{
	put web pids.max 1
}

play

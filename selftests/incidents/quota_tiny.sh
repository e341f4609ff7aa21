# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With 1 ms in every second, each wait is a large part of the watch.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=quota CULPRIT=web SHARE='95 100'

prepare()
{
	measured web cpu=1000
}

fault()
{
	put web cpu.max '1000 1000000'
}

play

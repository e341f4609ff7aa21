# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A spinner reaches its own cpu.max.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=quota CULPRIT=web SHARE='70 90' ADVICE='[0-9]'

prepare()
{
	measured web cpu=1000
}

fault()
{
	put web cpu.max '20000 100000'
}

play

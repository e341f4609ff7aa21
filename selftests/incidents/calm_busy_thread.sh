# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One busy thread has a CPU to itself.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	measured web cpu=1000
}

play

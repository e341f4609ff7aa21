# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A server that nobody asks.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	work web serve=127.0.0.1:8006 cpu=1000
}

play

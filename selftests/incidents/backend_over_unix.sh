# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The throttled service is asked over a Unix socket.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=dependency CULPRIT=db ROOT='db quota db'

prepare()
{
	work db "serve=$HERE/socket" cpu=2000
	measured web "ask=$HERE/socket" sleep=25000
}

fault()
{
	put db cpu.max '1000 100000'
}

play

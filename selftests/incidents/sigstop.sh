# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The only process was sent SIGSTOP.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=stopped CULPRIT='web null'

prepare()
{
	measured web cpu=1000 sleep=5000
}

fault()
{
	kill -STOP $!
}

play

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cgroup has a quota, and stays far below it.

. selftests/incidents/support/play.sh || exit

VICTIM=web

prepare()
{
	put web cpu.max '80000 100000'
	measured web cpu=1000 sleep=10000
}

play

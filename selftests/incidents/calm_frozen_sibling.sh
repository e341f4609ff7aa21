# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A sibling is frozen, and the victim has nothing to do with it.

. selftests/incidents/support/play.sh || exit

VICTIM=pod/web

prepare()
{
	work pod/job sleep=100000
	measured pod/web cpu=1000 sleep=5000
}

fault()
{
	put pod/job cgroup.freeze 1
}

play

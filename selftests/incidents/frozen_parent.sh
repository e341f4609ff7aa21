# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cgroup's parent is frozen.

. selftests/incidents/support/play.sh || exit

VICTIM=pod/web VERDICT=stopped CULPRIT=pod

prepare()
{
	measured pod/web cpu=1000 sleep=5000
}

fault()
{
	put pod cgroup.freeze 1
}

play

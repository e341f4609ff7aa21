# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cgroup is frozen.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=stopped CULPRIT=web

prepare()
{
	measured web cpu=1000 sleep=5000
}

fault()
{
	put web cgroup.freeze 1
}

play

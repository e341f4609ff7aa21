# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A throttled cgroup holds a futex in shared memory.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=lock CULPRIT=batch ROOT='batch quota batch'

prepare()
{
	work batch "futex=$HERE/lock" cpu=4000 unlock sleep=80000
	measured web "futex=$HERE/lock" unlock cpu=1000 sleep=5000
}

fault()
{
	put batch cpu.max '1000 100000'
}

play

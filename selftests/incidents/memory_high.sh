# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The load needs more than memory.high. With no swap, the kernel can only slow it down.

. selftests/incidents/support/play.sh || exit

VICTIM=web VERDICT=memory CULPRIT=web ADVICE='memory\.high'
# The kernel puts a task to sleep for up to 2 s, which a higher limit does not cut short.
RECOVERY=2

prepare()
{
	measured web touch=10 cpu=50000
}

fault()
{
	put web memory.high 8M
}

play

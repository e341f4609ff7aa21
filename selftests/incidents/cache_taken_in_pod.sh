# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A sibling takes most of a shared memory.max, and the victim's page cache is read back again and
# again. The disk is not the cause.

. selftests/incidents/support/disk.sh || exit

VICTIM=pod/db VERDICT=memory CULPRIT='pod pod/batch' BEHIND=pod/batch
NOT_ADVICE='faster' RECOVERY=0.8

prepare()
{
	make_disk 4000
	put pod memory.max 40M
	measured pod/db "cached=8:$DISK" cpu=1000
	wait_for has_printed 128
	settle
}

fault()
{
	work pod/batch hold=35 sleep=100000
}

play

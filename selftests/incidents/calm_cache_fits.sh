# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The page cache fills most of memory.max, and none of it is evicted.

. selftests/incidents/support/disk.sh || exit

VICTIM=db

prepare()
{
	make_disk 50
	put db memory.max 3M
	measured db "cached=2:$DISK" cpu=2000 sleep=5000
	wait_for has_printed 32
}

play

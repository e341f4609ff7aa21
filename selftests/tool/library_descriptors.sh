#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A program may close the descriptor that the library keeps for regions, and reuse its number.
. selftests/tap.sh
. selftests/tool/support/counting.sh

# survives WHAT_IT_OPENS PROC_MOUNT_OPTIONS
survives()
{
	count --per-region -e faults unshare --mount sh -c \
		"mount -t proc -o $2 proc /proc && exec $LOAD/daemon $1"
	holds "$(value faults region=before)" '<' 100
	near "$(value faults region=after)" 500 0 10
}

for opens in file socket nothing; do
	check "a daemon closes all and opens $opens: regions by ioctl" survives $opens rw
	check "a daemon closes all and opens $opens: regions by netlink" survives $opens subset=pid
done
finish

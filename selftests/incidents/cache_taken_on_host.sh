# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A neighbour takes the machine's free memory, and half of the victim's page cache. No limit is set.

. selftests/incidents/support/disk.sh || exit

VICTIM=db VERDICT=memory CULPRIT='null / batch' BEHIND=batch
NOT_ADVICE='faster' RECOVERY=4

free_megabytes()
{
	# The kernel reclaims when the free pages fall to the low watermarks.
	awk '$2 == "free" { pages += $3 } $1 == "count:" { pages += $2 } $1 == "low" { pages -= $2 }
	     END { print int(pages / 256) }' /proc/zoneinfo
}

prepare()
{
	make_disk 2000
	# Otherwise the kernel would evict the programs of earlier incidents instead.
	echo 3 >/proc/sys/vm/drop_caches
	warm setpriv --version
	warm sqlite3 --version
	# To fill all memory would take long. Huge pages are set aside without being written to.
	afterwards 'echo 0 >/proc/sys/vm/nr_hugepages'
	echo $((($(free_megabytes) - 96) / 2)) >/proc/sys/vm/nr_hugepages
	measured db "cached=64:$DISK" cpu=500
	wait_for has_printed 1024
	settle
}

fault()
{
	ON=0 work batch "hold=$(($(free_megabytes) + 32))" sleep=100000
}

play

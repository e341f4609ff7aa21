# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The service reads from a disk for each request, and reaches its io.max.

. selftests/incidents/support/disk.sh || exit

VICTIM=web VERDICT=dependency CULPRIT=db ROOT='db io db'

prepare()
{
	make_disk 50
	work db serve=127.0.0.1:8004 "direct=$DISK"
	measured web ask=127.0.0.1:8004 sleep=20000
}

fault()
{
	put db io.max "$DEVICE riops=10"
}

play

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A reader reaches its own io.max.

. selftests/incidents/support/disk.sh || exit

VICTIM=db VERDICT=io CULPRIT=db ADVICE='io\.max'

prepare()
{
	make_disk 50
	measured db "direct=$DISK" cpu=10000
}

fault()
{
	put db io.max "$DEVICE riops=20"
}

play

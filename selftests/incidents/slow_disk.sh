# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The disk is just slow. A neighbour that reads ten blocks a second is not to blame.

. selftests/incidents/support/disk.sh || exit

VICTIM=db VERDICT=io SHARE='60 100' NOT_ADVICE='quiet'

prepare()
{
	make_disk 8000
	work quiet "direct=$DISK" sleep=90000
}

fault()
{
	measured db "direct=$DISK"
}

play

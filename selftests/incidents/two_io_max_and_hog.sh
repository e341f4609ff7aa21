# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One process of the victim reaches its io.max, and another waits behind a hog.

. selftests/incidents/support/disk.sh || exit

VICTIM=db VERDICT=io CULPRIT=db SECOND='neighbor batch'

prepare()
{
	make_disk 50
	work db cpu=1000
	measured db "direct=$DISK" sleep=15000
}

fault()
{
	put db io.max "$DEVICE riops=10"
	hog batch
}

end_second()
{
	stop batch
}

play

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A writer in the cgroup db calls fsync() while fio, in backup, floods its disk.

. selftests/incidents/support/disk.sh

prepare()
{
	make_disk 10000
	make_file_system
	measured rehearsal "sync=$HERE/mnt/rehearsal" cpu=5000
}

fault()
{
	flood_disk backup
	start db worker "sync=$HERE/mnt/log" cpu=5000
	measure_it
}

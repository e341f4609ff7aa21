# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Loads that are really stalled by a limit on memory or on a disk.

echo '+cpu +memory +io' >"$CG/cgroup.subtree_control"

# pressure CGROUP cpu|memory|io: milliseconds in which some task was stalled
pressure()
{
	local line

	read -r line <"$CG/$1/$2.pressure"
	echo "${line##*total=}e-3"
}

is_stalled()
{
	[[ $(pressure "$1" "$2") =~ [0-9]{6} ]]
}

# stall_on_memory CGROUP [LIMITED]: with no swap, the kernel can only slow it down
stall_on_memory()
{
	echo 8M >"$CG/${2:-$1}/memory.high"
	cgroup_start "$1" "$LOAD/steps" faults=100000
	wait_for is_stalled "$1" memory
}

has_disk()
{
	local driver=("$KERNEL_MODULES"/kernel/drivers/block/brd.ko*)

	[[ -b /dev/ram0 ]] || /run/busybox insmod "${driver[0]}" rd_nr=1 2>/dev/null
}

# stall_on_io CGROUP: it reads a RAM disk that is throttled to 50 requests a second
stall_on_io()
{
	echo "$(</sys/block/ram0/dev) riops=50" >"$CG/$1/io.max"
	cgroup_start "$1" dd if=/dev/ram0 of=/dev/null bs=512 iflag=direct
	wait_for is_stalled "$1" io
}

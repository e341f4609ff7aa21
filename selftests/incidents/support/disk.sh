# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# An emulated disk for incidents. It serves one request at a time, and has neither BFQ nor io.cost.

. selftests/incidents/support/play.sh

# make_disk MICROSECONDS: each request takes so long. Sets $DISK, and $DEVICE to MAJOR:MINOR.
make_disk()
{
	local config=/sys/kernel/config/nullb/$INCIDENT driver setting name

	if [[ ! -d /sys/module/null_blk ]]; then
		load_modules fs/configfs/configfs
		mount -t configfs none /sys/kernel/config
		driver=$(find "$KERNEL_MODULES/kernel/drivers/block" -name 'null_blk.ko*')
		/run/busybox insmod "$driver" nr_devices=0
	fi
	mkdir "$config"
	for setting in size=256 memory_backed=1 irqmode=2 "completion_nsec=${1}000" \
		       hw_queue_depth=1 power=1; do
		echo "${setting#*=}" >"$config/${setting%=*}"
	done
	# Older kernels number these disks.
	name=$INCIDENT
	[[ -d /sys/block/$name ]] || name=nullb$(<"$config/index")
	echo mq-deadline >"/sys/block/$name/queue/scheduler"
	echo 256 >"/sys/block/$name/queue/nr_requests"
	echo 0 >"/sys/block/$name/queue/wbt_lat_usec" || :
	DISK=/dev/$name DEVICE=$(<"/sys/block/$name/dev")
}

# Mounts an ext4 on the disk's first 16 MiB, at $HERE/mnt.
make_file_system()
{
	load_modules lib/crc16 crypto/crc32c_generic fs/{mbcache,jbd2/jbd2,ext4/ext4}
	mkfs.ext4 -q -b 4096 -N 64 -E nodiscard,lazy_journal_init=1 "$DISK" 16M >/dev/null
	mkdir "$HERE/mnt"
	mount -o noinit_itable "$DISK" "$HERE/mnt"
	afterwards "umount $HERE/mnt"
}

has_written()
{
	resolve "$1"
	[[ $(<"$CG$path/io.stat") =~ wios=[1-9] ]]
}

# flood_disk NAME: fio keeps 32 writes queued, beyond the file system
flood_disk()
{
	warm fio --version
	start "$1" fio --name=flood --filename="$DISK" --offset=32M --size=8M --rw=randwrite \
		--direct=1 --ioengine=libaio --iodepth=32 --time_based --runtime=600 --thread \
		--allow_mounted_write=1 --clocksource=clock_gettime --gtod_reduce=1
	wait_for has_written "$1"
}

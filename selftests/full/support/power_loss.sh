#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# power_loss.sh FOLDER cut|check: the guest's part. FOLDER has the disk, and in "seen" the intervals
# that could be read just before the last cut.
set -eu
. selftests/guest.sh
need_guest

folder=$1 db=/mnt/history.db

intervals()
{
	cgperf stat --history $db -a -e task-clock -I 100 -j --log-fd 1 2>/dev/null |
		jq -r 'select(.seconds > 0) | "\(.until) \(."counter-value")"'
}

has_more()
{
	intervals >/tmp/seen && (($(wc -l </tmp/seen) >= $1 + 10))
}

for module in lib/crc16 crypto/crc32c_generic fs/{mbcache,jbd2/jbd2,ext4/ext4} drivers/block/loop; do
	/run/busybox insmod "$KERNEL_MODULES/kernel/$module".ko*
done
# The file system commits nothing by itself, so only the logger's own syncs save anything.
mount -o loop,commit=600 "$folder/disk" /mnt
if [[ -e $folder/seen ]]; then
	test ! -s /mnt/unsynced
	intervals | grep -xFf "$folder/seen" | diff "$folder/seen" -
	[[ $(sqlite3 $db 'PRAGMA integrity_check') == ok ]]
fi
[[ $2 == cut ]] || exit 0
touch "$folder/seen"
cgperf log --history $db -I 500 &
wait_for has_more "$(wc -l <"$folder/seen")"
echo 'this shows that the cut loses what was not synced' >/mnt/unsynced
cp /tmp/seen "$folder/seen"
touch "$folder/cut"
sync "$folder"/{seen,cut}
echo o >/proc/sysrq-trigger
sleep infinity

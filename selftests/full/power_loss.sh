#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A guest logs to ext4 and is switched off, so that its page cache is lost. Its disk is a file here.
# timeout: 1200
. selftests/tap.sh

in_a_guest()
{
	local kernel

	kernel=$(scripts/fetch 6.12)
	scripts/vm -c 2 -w "$TMP" env BUILD="$BUILD" KERNEL_MODULES="$kernel/modules" \
		bash selftests/full/support/power_loss.sh "$TMP" "$1"
}

loses_nothing_that_was_read()
{
	truncate -s 64M "$TMP/disk"
	mkfs.ext4 -q "$TMP/disk"
	for _ in 1 2 3; do
		rm -f "$TMP/cut"
		in_a_guest cut || :
		test -e "$TMP/cut"
	done
	in_a_guest check
}

check "after each of three losses of power, every interval is there" loses_nothing_that_was_read
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 1200
#
# Debian has no kernel without kprobes. The module is built as if for one, against the stubs
# that <linux/kprobes.h> then has, and loaded into a kernel that does have them.

. selftests/tap.sh

builds()
{
	# struct module must keep the layout of the real kernel.
	printf '%s\n' '#include <linux/module.h>' '#undef pr_fmt' '#define pr_fmt(fmt) fmt' \
		'#undef CONFIG_KPROBES' >"$TMP/hide.h"
	make -s module O="$TMP" KDIR="$(scripts/fetch 6.12)/build" KCFLAGS="-include $TMP/hide.h"
	lacks "$(nm -u "$TMP/cgperf.ko")" kprobe
}

counts_and_tells()
{
	local output

	output=$(scripts/vm env "PATH=$PATH" sh -c "insmod $TMP/cgperf.ko && ! cgperf doctor &&
		cgperf stat --strict --cgroup / -e task-clock -j true") || fail "$output"
	matches "$output" 'kprobes[^'$'\n'']*not available'
	matches "$output" '"event" ?: ?"task-clock"'
}

check "the module builds without kprobes" builds
check "it then loads and counts, and doctor says what is missing" counts_and_tells
finish

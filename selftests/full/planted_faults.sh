#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Proof that the checks can fail: faults planted in a copy of the module must be caught.
# timeout: 3600

. selftests/full/support/module.sh

# is_caught FILE SED_SCRIPT 'VM_OPTIONS' TEST STATUS REGEX
is_caught()
{
	local output status=0

	cp -r Kbuild VERSION module "$TMP/tree"
	cd "$TMP/tree"
	cp "$1" "$TMP/sound"
	sed -i "$2" "$1"
	! cmp -s "$1" "$TMP/sound" || fail "$1 has changed: plant the fault anew"
	out=$TMP/tree/build
	output=$(module_test "$3" "$4" 2>&1) || status=$?
	matches "$output" "$6"
	equal "$status" "$5"
	grep -E -m1 -A8 "$6" <<<"$output"
}

mkdir "$TMP/tree"
cp -r Makefile scripts selftests uapi user "$TMP/tree"

check "a row that is used after it is freed" is_caught module/totals.c \
	's/^\tcgperf_row_add(sum, row, &totals->config);/\tfree_row(totals, row);\n&/' \
	'-k checked' removal 123 'KASAN: slab-use-after-free'
check "a row that is accounted as freed, and leaks" is_caught module/totals.c \
	's/cgperf_free(row, size)/cgperf_uncharge(size)/' \
	'-k checked' 32bit 123 'unreferenced object'
check "a row that is never freed, on a kernel without kmemleak" is_caught module/totals.c \
	'/cgperf_free(row, size)/d' \
	'-k 6.12' 32bit 123 'WARNING.*cgperf_exit'
check "one turn in 17 is lost" is_caught module/switch.c \
	's/\(prev->time += \)\(now - cpu->since\)/\1now % 17 ? \2 : 0/' \
	'-k 6.12' torture 1 'broken: least_time'
finish

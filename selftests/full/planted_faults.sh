#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Proof that the checks can fail: faults planted in a copy of the module must be caught.
# timeout: 3600

. selftests/full/support/module.sh

# plant FILE SED_SCRIPT: builds $MODULE from the copy, which is sound again afterwards
plant()
(
	cd "$TMP/tree"
	cp "$1" "$TMP/sound"
	# shellcheck disable=SC2064
	trap "cp '$TMP/sound' '$1'" EXIT
	sed -i "$2" "$1"
	! cmp -s "$1" "$TMP/sound" || fail "$1 has changed: plant the fault anew"
	build_module
)

# is_caught FILE SED_SCRIPT 'VM_OPTIONS' TEST STATUS REGEX
is_caught()
{
	local output status=0

	# shellcheck disable=SC2086
	select_kernel $3
	MODULE='' build "selftests/module/$4.c"
	MODULE=$TMP/tree/build/$kernel/cgperf.ko
	plant "$1" "$2"
	output=$(run_module_test "$3" "$4" 2>&1) || status=$?
	matches "$output" "$6"
	equal "$status" "$5"
	grep -E -m1 -A8 "$6" <<<"$output"
}

mkdir "$TMP/tree"
cp -r Kbuild Makefile VERSION module scripts uapi "$TMP/tree"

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
check "a wait that is going on is left out of a read" is_caught module/wait.c \
	'/cgperf_waits_visit(nr, book_closed/d' \
	'-k 6.12' starved 1 'FAIL +module.real_time.spinner'
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every symbol of the shared library, as released. Add to the list; change nothing in it.
. selftests/tap.sh

exports_are_the_released_ones()
{
	make -s O="$TMP" CFLAGS= lib
	matches "$(readelf -d "$TMP/libcgperf.so")" 'soname: \[libcgperf\.so\.0]'
	nm -D --defined-only -j "$TMP/libcgperf.so" | grep @ | LC_ALL=C sort >"$TMP/exported"
	diff - "$TMP/exported" <<-END
		cgperf_close@@LIBCGPERF_1
		cgperf_cpus_free@@LIBCGPERF_1
		cgperf_cpus_index@@LIBCGPERF_1
		cgperf_cpus_online@@LIBCGPERF_1
		cgperf_cpus_parse@@LIBCGPERF_1
		cgperf_cpus_possible@@LIBCGPERF_1
		cgperf_events_add@@LIBCGPERF_1
		cgperf_events_count@@LIBCGPERF_1
		cgperf_events_free@@LIBCGPERF_1
		cgperf_events_get@@LIBCGPERF_1
		cgperf_events_new@@LIBCGPERF_1
		cgperf_info@@LIBCGPERF_1
		cgperf_label@@LIBCGPERF_1
		cgperf_observe@@LIBCGPERF_1
		cgperf_open@@LIBCGPERF_1
		cgperf_read@@LIBCGPERF_1
		cgperf_read_stalls@@LIBCGPERF_0.2.0
		cgperf_reason@@LIBCGPERF_1
		cgperf_region_begin@@LIBCGPERF_1
		cgperf_region_end@@LIBCGPERF_1
		cgperf_region_escape@@LIBCGPERF_0.2.0
		cgperf_self_close@@LIBCGPERF_1
		cgperf_self_events@@LIBCGPERF_1
		cgperf_self_open@@LIBCGPERF_1
		cgperf_self_read@@LIBCGPERF_1
		cgperf_self_start@@LIBCGPERF_1
		cgperf_self_stop@@LIBCGPERF_1
		cgperf_unsupported@@LIBCGPERF_1
		cgperf_watch@@LIBCGPERF_1
		cgperf_watch_ongoing@@LIBCGPERF_0.3.0
		cgperf_watch_stalls@@LIBCGPERF_0.2.0
	END
}

header_declares_what_is_exported()
{
	equal "$(grep -v ^typedef user/lib/cgperf.h | grep -oP '\bcgperf_\w+(?=\()' |
		 LC_ALL=C sort -u)" \
	      "$(cut -d@ -f1 "$TMP/exported")"
}

check "the library exports the released symbols" exports_are_the_released_ones
check "its header declares just those" header_declares_what_is_exported
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 1800
#
# A module needs the compiler that its kernel was configured for. This kernel is not built, so
# modpost knows none of its symbols, and the module is not loaded.

. selftests/tap.sh

builds()
{
	make -s module O="$TMP" KDIR="$(scripts/fetch clang-headers)/build" LLVM=1 W=1 \
		KCFLAGS=-Werror KBUILD_MODPOST_WARN=1
	matches "$(readelf -p .comment "$TMP/cgperf.ko")" clang
	matches "$(<"$TMP/kbuild/kernel_has.h")" SWITCH_STATE
}

check "the module compiles with clang, without a warning" builds
finish

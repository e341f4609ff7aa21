#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A guest survives the trap that scripts/guest/stale_int3.c is there for. QEMU's race is too rare
# to wait for, so a module brings about the same trap.
. selftests/tap.sh

# survives KERNEL
survives()
{
	mkdir "$TMP/$1"
	cp selftests/full/support/no_int3.c "$TMP/$1/"
	# objtool cannot follow an instruction that starts inside another.
	echo 'obj-m := no_int3.o' >"$TMP/$1/Kbuild"
	make -s -C "$(scripts/fetch "$1")/build" M="$TMP/$1" CONFIG_DEBUG_INFO_BTF_MODULES= \
		objtool=true modules
	equal "$(scripts/vm -k "$1" sh -c \
		 "insmod $TMP/$1/no_int3.ko && cat /sys/module/stale_int3/parameters/mended")" 1
}

for kernel in 6.1 newest; do
	check "$kernel goes on after a trap without an int3" survives $kernel
done
finish

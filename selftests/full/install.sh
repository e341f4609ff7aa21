#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 7200
#
# The ways to ship: each is built here, and installed and used in a guest.

. selftests/tap.sh
. scripts/cache.sh

installs_and_uninstalls()
{
	local make=(make -s O="$TMP/out" DESTDIR="$TMP/root" PREFIX=/opt/cgperf
		    KDIR="$(scripts/fetch 6.12)/build")

	"${make[@]}" install modules_install
	"$TMP/root/opt/cgperf/bin/cgperf" --version
	matches "$(find "$TMP/root/lib/modules" -type f)" /extra/cgperf.ko
	lacks "$(cat "$TMP"/root/opt/cgperf/lib/{pkgconfig/*.pc,systemd/system/*})" "@[A-Z]+@|$TMP"
	"${make[@]}" uninstall
	equal "$(find "$TMP/root" ! -type d)" ''
}

builds_packages()
{
	make -s O="$TMP/out" deb
	lintian --allow-root --fail-on error "$TMP"/out/deb/*.changes
}

builds_released_packages()
{
	mkdir "$TMP/released"
	git archive "$released_commit" | tar -x -C "$TMP/released"
	DEBEMAIL=root@localhost make -s -C "$TMP/released" deb
}

builds_a_clone()
{
	git clone -q "file://$PWD" "$TMP/clone"
	make -s -C "$TMP/clone" KDIR="$(scripts/fetch 6.12)/build" all man
	equal "$(git -C "$TMP/clone" status --porcelain)" ''
}

# compile_for_dkms KERNEL FOLDER: the package's source, by DKMS's command, into FOLDER/cgperf.ko.
# An emulated guest would take many minutes over it.
compile_for_dkms()
{
	local root source

	root=$(mktemp -dp "$TMP")
	dpkg-deb -x "$2"/cgperf-dkms_*.deb "$root"
	source=$(echo "$root"/usr/src/cgperf-*)
	lacks "$(<"$source/dkms.conf")" 'MAKE\['
	make -s -C "$(scripts/fetch "$1")/build" M="$source"
	cp "$source/cgperf.ko" "$2/"
}

# installs_in_guest KERNEL deb|clone FOLDER [OLD_FOLDER]
installs_in_guest()
{
	local folder

	for folder in "${@:3}"; do
		[[ $2 != deb ]] || compile_for_dkms "$1" "$folder"
	done
	scripts/vm -k "$1" -s -c 1 -t 3000 env BUILD=/nonexistent VERBOSE="${VERBOSE-}" \
		bash selftests/full/support/installed.sh "$(scripts/fetch "$1")/build" "${@:2}"
}

check "uninstall undoes install, under DESTDIR and PREFIX" installs_and_uninstalls
check "the packages build, with no lintian error" builds_packages
check "the packages work on 5.10" installs_in_guest 5.10 deb "$TMP/out/deb"
check "the last release's packages build" builds_released_packages
check "they upgrade on 6.1, and then work" \
	installs_in_guest 6.1 deb "$TMP/out/deb" "$TMP/released/build/deb"
check "a clone builds and stays clean" builds_a_clone
check "a clone's make install works" installs_in_guest 6.12 clone "$TMP/clone"
finish

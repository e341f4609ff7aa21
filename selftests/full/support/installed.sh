#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# installed.sh KDIR deb|clone FOLDER [upgrade]: the guest's part of install.sh.

. selftests/tap.sh
need_guest

kdir=$1 way=$2 from=$3 unit=cgperf-export.service

install_deb()
{
	dpkg -i "$from"/{cgperf,cgperf-dkms,libcgperf0,libcgperf-dev}_*.deb
	matches "$(dkms status -k "$(uname -r)")" 'cgperf/.*: installed'
}

install_clone()
{
	make -s -C "$from" KDIR="$kdir" install modules_install
}

remove_deb()
{
	dpkg --purge cgperf cgperf-dkms libcgperf0 libcgperf-dev
	test ! -d /sys/module/cgperf
}

remove_clone()
{
	make -s -C "$from" KDIR="$kdir" uninstall
}

counts_a_cgroup()
{
	local msec

	test ! -d /sys/module/cgperf
	cgroup_make foo
	cgperf stat --strict --cgroup foo --enter -x, -e task-clock -o "$TMP/csv" -- ls /usr >/dev/null
	test -d /sys/module/cgperf
	msec=$(awk -F, '$3 == "task-clock" { print $1 }' "$TMP/csv")
	holds "$msec" '>' 0
}

links_an_example()
{
	# shellcheck disable=SC2046
	cc -o "$TMP/self" "$TMP/self.c" $(pkg-config --cflags --libs libcgperf)
	matches "$(ldd "$TMP/self")" 'libcgperf.so.0 => /'
	"$TMP/self"
}

has_man_pages()
{
	man -w 1 cgperf cgperf-stat
	man -w 3 libcgperf
}

# The guest's own process 1 is a script, so systemd gets a namespace in which to be that.
# It empties /tmp, and so gets one of its own.
start_systemd()
{
	local units=/run/systemd/system

	mkdir -p "$units"
	printf '[Unit]\nDefaultDependencies=no\n' >"$units/sysinit.target"
	cp "$units"/{sysinit,basic}.target
	cgroup_make machine
	cgroup_start machine setsid unshare --pid --fork --mount-proc env container=test \
		sh -c 'mount -t tmpfs tmp /tmp && exec /lib/systemd/systemd --unit=basic.target' \
		&>"$TMP/systemd.log"
	wait_for test -S /run/systemd/private
}

# with_systemd COMMAND...
with_systemd()
{
	nsenter --target "$(pgrep -xo systemd)" --pid --mount "$@"
}

exporter_serves()
{
	local metrics

	metrics=$(curl -s --noproxy '*' http://127.0.0.1:9747/metrics) &&
		[[ $metrics == *'cgperf_module_up 1'* && $metrics == *cgperf_cpu_seconds_total* ]]
}

unit_runs_the_exporter()
{
	equal "$(</proc/sys/kernel/perf_event_paranoid)" 3
	rmmod cgperf
	start_systemd
	with_systemd systemctl start "$unit"
	wait_for exporter_serves || fail "$(with_systemd systemctl status "$unit")"
	matches "$(<"/proc/$(pgrep -x cgperf)/status")" $'Uid:\t[1-9].*CapEff:\t0000004000000004'
}

upgrade_reloads()
{
	local before

	before=$(stat -c %i /sys/module/cgperf)
	cp "$from"/cgperf{,-dkms}_*.deb /run/
	with_systemd dpkg -i /run/cgperf*.deb
	holds "$(stat -c %i /sys/module/cgperf)" != "$before"
	wait_for exporter_serves
}

stop_systemd()
{
	cgroup_remove machine
	rm -rf /run/systemd
}

leaves_nothing()
{
	"remove_$way"
	equal "$(find /usr/{bin,include,src,share/{doc,man/man[13],bash-completion}} \
		      /usr/lib/{modules,systemd,x86_64-linux-gnu} /var/lib/{dkms,systemd} \
		      /usr/local/{bin,include,lib,share} /etc -maxdepth 4 -name '*cgperf*')" ''
}

cp user/examples/self.c "$TMP/"
mount -t tmpfs checkout "$PWD"
cd / || exit
rm -f /usr/sbin/policy-rc.d /etc/dpkg/dpkg.cfg.d/*
mkdir -p "/lib/modules/$(uname -r)"
ln -sfn "$kdir" "/lib/modules/$(uname -r)/build"
WAIT_SECONDS=300

check "it installs" "install_$way"
check "stat loads the module on demand, and counts" counts_a_cgroup
check "an example links through pkg-config" links_an_example
check "man finds the pages" has_man_pages
check "the unit runs the exporter, with its own user and capabilities" unit_runs_the_exporter
[[ -z ${4-} ]] || check "an upgrade reloads the module under the exporter" upgrade_reloads
stop_systemd
check "removal leaves nothing" leaves_nothing
finish

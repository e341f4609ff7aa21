#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# installed.sh KDIR deb|clone FOLDER [OLD_FOLDER]: the guest's part of install.sh. The packages of
# the old folder are installed first, and upgraded while both units run.

. selftests/tap.sh
need_guest

kdir=$1 way=$2 from=$3 old=${4-} version=$(<VERSION)

# DKMS copies its module, ready built.
offer()
{
	rm -f /run/*cgperf*.deb
	cp "$1"/{cgperf,cgperf-dkms,libcgperf0,libcgperf-dev}_*.deb "$1/cgperf.ko" /run/
	echo "MAKE[0]='cp /run/cgperf.ko .'" >/etc/dkms/cgperf.conf
}

install_deb()
{
	offer "${old:-$from}"
	dpkg -i /run/*cgperf*.deb
	matches "$(dkms status -k "$(uname -r)")" 'cgperf/.*: installed'
}

install_clone()
{
	make -s -C "$from" KDIR="$kdir" install modules_install
	systemctl daemon-reload
}

remove_deb()
{
	dpkg --purge cgperf cgperf-dkms libcgperf0 libcgperf-dev
	rm /etc/dkms/cgperf.conf
	test ! -d /sys/module/cgperf
	test ! -e /var/lib/cgperf
}

remove_clone()
{
	make -s -C "$from" KDIR="$kdir" uninstall
}

counts_a_cgroup()
{
	local msec

	cgroup_make foo
	cgperf stat --strict --cgroup foo --enter -x, -e task-clock -o "$TMP/csv" -- ls /usr >/dev/null
	msec=$(awk -F, '$3 == "task-clock" { print $1 }' "$TMP/csv")
	holds "$msec" '>' 0
}

loads_on_demand()
{
	test ! -d /sys/module/cgperf
	counts_a_cgroup
	test -d /sys/module/cgperf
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
	# shellcheck disable=SC2046
	man -w 1 cgperf $(cgperf --help | sed -En 's/^  ([a-z]+) .*/cgperf-\1/p')
	man -w 3 libcgperf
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
	systemctl start cgperf-export
	wait_for exporter_serves || fail "$(systemctl status cgperf-export)"
	matches "$(<"/proc/$(pgrep -x cgperf)/status")" $'Uid:\t[1-9].*CapEff:\t0000004000000004'
}

upgrade_reloads()
{
	local unit

	[[ $(</sys/module/cgperf/version) != "$version" ]]
	offer "$from"
	dpkg -i /run/*cgperf*.deb
	equal "$(</sys/module/cgperf/version)" "$version"
	equal "$(dkms status | cut -d, -f1)" "cgperf/$version"
	wait_for exporter_serves
	for unit in cgperf-{export,log}; do
		cmp "/proc/$(systemctl show -P MainPID "$unit")/exe" /usr/bin/cgperf
	done
}

# The home is closed to others, as Debian makes it.
names_a_rootless_container()
{
	local id uid scope store=/home/ann/.local/share/containers/storage/overlay-containers

	useradd ann
	id=$(printf 'ab%062d' 0) uid=$(id -u ann)
	scope=user.slice/user-$uid.slice/user@$uid.service/user.slice/libpod-$id.scope
	mkdir -p "$store"
	echo "[{\"id\": \"$id\", \"names\": [\"web\"]}]" >"$store/containers.json"
	chown -R ann /home/ann
	chmod -R go= /home/ann
	cgroup_make "$scope"
	cgroup_run "$scope" /bin/true
	matches "$(curl -s --noproxy '*' http://127.0.0.1:9747/metrics)" 'scope",name="web"'
}

history_has()
{
	cgperf stat --since -10min --cgroup "$1" -x, --log-fd 1 -e task-clock 2>/dev/null |
		grep -q '^[1-9]'
}

# unit_keeps_history CGROUP
unit_keeps_history()
{
	systemctl start cgperf-log
	cgroup_make "$1"
	cgroup_start "$1" sh -c 'while :; do :; done'
	wait_for history_has "$1" || fail "$(systemctl status cgperf-log)"
	cgroup_kill "$1"
}

# The time of the cgroup "earlier", up to when the old logger's figure was noted.
earlier_time()
{
	cgperf stat --until "@$(<"$TMP/until")" --cgroup earlier -x, --log-fd 1 -e task-clock |
		cut -d, -f1
}

is_logged_past()
{
	cgperf stat --since "@$(<"$TMP/until")" -a -e task-clock &>/dev/null
}

old_unit_keeps_history()
{
	unit_keeps_history earlier
	echo "$EPOCHSECONDS" >"$TMP/until"
	wait_for is_logged_past
	earlier_time >"$TMP/earlier"
	holds "$(<"$TMP/earlier")" '>' 0
}

history_is_kept()
{
	equal "$(earlier_time)" "$(<"$TMP/earlier")"
}

# Both units hold the module.
reconfiguring_reloads()
{
	local before

	before=$(stat -c %i /sys/module/cgperf)
	sh -c "sed '/^# Automatically added/,/^# End automatically/d' \
		/var/lib/dpkg/info/cgperf-dkms.postinst | sh -s configure"
	holds "$(stat -c %i /sys/module/cgperf)" != "$before"
	wait_for exporter_serves
	systemctl is-active cgperf-log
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
# Or dpkg would have all of the host's man pages indexed anew.
rm -f /var/lib/man-db/auto-update
mkdir -p "/lib/modules/$(uname -r)"
ln -sfn "$kdir" "/lib/modules/$(uname -r)/build"
WAIT_SECONDS=300

check "it installs" "install_$way"
check "stat loads the module on demand, and counts" loads_on_demand
check "an example links through pkg-config" links_an_example
check "the unit runs the exporter, with its own user and capabilities" unit_runs_the_exporter
if [[ $old ]]; then
	check "the old logger keeps history" old_unit_keeps_history
	check "an upgrade reloads the module under both units" upgrade_reloads
	check "the history is as it was" history_is_kept
	check "stat counts afterwards" counts_a_cgroup
	check "the example that was linked before still runs" "$TMP/self"
fi
check "the exporter's unit names a rootless container" names_a_rootless_container
check "man finds a page for each command" has_man_pages
check "the other unit keeps history" unit_keeps_history later
[[ $way != deb ]] || check "both units step aside for a new module" reconfiguring_reloads
[[ $way == deb ]] || systemctl stop cgperf-{export,log}
check "removal leaves nothing" leaves_nothing
finish

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs systemd in a guest.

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

stop_systemd()
{
	cgroup_remove machine
	rm -rf /run/systemd
}

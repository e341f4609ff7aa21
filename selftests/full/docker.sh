#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317
#
# Incidents among the containers of Debian's Docker, which comes from $ENGINES.
#
# guest: -k 6.12 -s -c 3 -m 2G
# timeout: 1800
. selftests/tap.sh
. selftests/full/support/managed.sh

CURE='docker update'

launch()
{
	local shares=()

	[[ $1 != hog ]] || shares=(--cpu-shares 52400)
	docker run -d --name "$1" "${shares[@]}" -v "$METERS:$METERS" localhost/box:1 \
		busybox sh -c "$(worker_line "$@")"
}

remove()	{ docker rm -f "$@"; }
limit()		{ docker update --cpus "$2e-2" "$1"; }
address_of()	{ docker inspect -f '{{.NetworkSettings.IPAddress}}' "$1"; }
name_of()	{ echo "$1"; }
ask()		{ cgperf "$@"; }

# start_daemon COMMAND...: it is ready when this returns
start_daemon()
{
	systemd-run -u "$1" -p Type=notify -p Delegate=yes -p TimeoutStartSec=600 \
		-p "StandardError=append:/run/$1.log" "$@" || fail "$(<"/run/$1.log")"
}

docker_starts()
{
	install_engines
	install_units
	# dockerd would start containerd itself, but then gives it only 15 seconds.
	start_daemon containerd
	start_daemon dockerd --containerd /run/containerd/containerd.sock --iptables=false \
		--ip-masq=false
	keep_off_load_cpu {containerd,dockerd,vm}.service
	make_box "$TMP/box.tar"
	docker load -i "$TMP/box.tar"
	equal "$(docker info -f '{{.CgroupDriver}}')" systemd
	systemctl start cgperf-log
}

check "Docker starts, with the systemd driver" docker_starts
check_incidents container
systemctl stop cgperf-log dockerd containerd
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# node.sh ROOTFS: the guest's part of kubernetes.sh. crun runs the DaemonSet's container beside
# another. The cgroups and the log files are laid out as the kubelet does it.

. selftests/tap.sh
. selftests/tool/support/exporter.sh

rootfs=$1
POD_UID=12345678-9abc-def0-1234-56789abcdef
APP_ID=$(printf 'a990%060d' 0) OWN_ID=$(printf 'c9be%060d' 0)
APP=/kubepods.slice/kubepods-pod${POD_UID//-/_}1.slice/cri-containerd-$APP_ID.scope
OWN=/kubepods.slice/kubepods-pod${POD_UID//-/_}2.slice/cri-containerd-$OWN_ID.scope
APP_LABELS="id=\"$APP\",name=\"$APP_ID\",pod=\"cart\",namespace=\"shop\",container=\"app\""

# From the pod's network.
scrape_pod()
{
	page=$(nsenter --target "$(<"$TMP/pid")" --net curl -sf 127.0.0.1:9747/metrics)
}

# start_exporter [JQ_FILTER]
start_exporter()
{
	mkdir -p "$TMP/exporter"
	/usr/bin/python3 selftests/full/support/pod_to_oci.py scripts/package/daemonset.yaml \
		"$rootfs" "$OWN" | jq "${1-.}" >"$TMP/exporter/config.json"
	crun run --detach --pid-file "$TMP/pid" --bundle "$TMP/exporter" "$OWN_ID" &>"$TMP/said"
}

has_only_the_manifests_powers()
{
	local pid kind

	start_exporter || fail "$(<"$TMP/said")"
	wait_for grep -q serving "$TMP/said" || fail "$(<"$TMP/said")"
	pid=$(<"$TMP/pid")
	matches "$(<"/proc/$pid/status")" $'CapEff:\t0000004000000000.*NoNewPrivs:\t1\nSeccomp:\t2'
	for kind in pid mnt cgroup net ipc uts; do
		[[ $(readlink "/proc/$pid/ns/$kind") != "$(readlink "/proc/self/ns/$kind")" ]]
	done
}

waits_for_the_module()
{
	scrape_pod
	equal "$(series module_up)" 0
	module_load
	scrape_pod
	equal "$(series module_up)" 1
}

has_run()
{
	(($(cgroup_stat "$APP" usage_usec) > $1))
}

names_another_container()
{
	mkdir "$TMP/app"
	jq --arg cgroup "$APP" '.linux.cgroupsPath = $cgroup | .mounts |= .[:2] |
		.process.args = ["/usr/bin/taskset", "-c", "1", "/bin/sh", "-c", "while :; do :; done"]' \
		"$TMP/exporter/config.json" >"$TMP/app/config.json"
	cgroup_start system.slice/backup.service taskset -c 1 "$LOAD/steps" spin=900000
	crun run --detach --bundle "$TMP/app" "$APP_ID"
	wait_for has_run 3000000
	cgroup_kill system.slice
	echo 1 >"$CG/$APP/cgroup.freeze"
	wait_for grep -q 'frozen 1' "$CG/$APP/cgroup.events"
	scrape_pod
	near "$(series "cpu_seconds_total{$APP_LABELS}")" "$(cgroup_stat "$APP" usage_usec)e-6" 2 0.02
	holds "$(series \
		"neighbor_wait_seconds_total{$APP_LABELS,neighbor=\"/system.slice/backup.service\"}")" \
		'>' 1
	holds "$(series "user_seconds_total{$APP_LABELS}")" '>' 1
	series "subtree_memory_stall_seconds_total{$APP_LABELS}"
	matches "$page" "id=\"$OWN\",name=\"$OWN_ID\",pod=\"cgperf-x\",namespace=\"cgperf\""
}

other_commands_work_there()
{
	matches "$(crun exec "$OWN_ID" /usr/bin/cgperf stat --strict -x, --log-fd 1 -e task-clock \
		   --timeout 1 --cgroup shop/cart/app)" ",$APP,"
	matches "$(crun exec "$OWN_ID" /usr/bin/cgperf top --batch -n 1 -I 100)" shop/cart/app
}

ends_at_sigterm()
{
	crun kill "$OWN_ID" TERM
	wait_for cgroup_is_empty "$OWN"
	crun delete "$OWN_ID"
}

needs_its_capability()
{
	start_exporter 'del(.process.capabilities[][])'
	wait_for grep -q CAP_PERFMON "$TMP/said" || fail "$(<"$TMP/said")"
}

mount -t tmpfs none /var/log
mkdir -p /var/log/{containers,pods/{shop_cart_"$POD_UID"1,cgperf_cgperf-x_"$POD_UID"2}}
chmod 750 /var/log/pods
ln -s /var/log/pods/0.log "/var/log/containers/cart_shop_app-$APP_ID.log"
ln -s /var/log/pods/0.log "/var/log/containers/cgperf-x_cgperf_cgperf-$OWN_ID.log"
cgroup_make system.slice/backup.service

check "the exporter starts with just the manifest's powers" has_only_the_manifests_powers
check "it finds a module that is loaded later" waits_for_the_module
check "it names another container, its time and its neighbour" names_another_container
check "stat and top work from inside it" other_commands_work_there
check "as process 1 it ends at SIGTERM" ends_at_sigterm
check "without CAP_PERFMON it says so" needs_its_capability
finish

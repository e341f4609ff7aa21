#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An untidy host: cgroups inside containers, the tool inside one, and clients that hold on.

. selftests/tap.sh
. selftests/tool/support/exporter.sh

ID=$(printf 'c0d1%060d' 0) POD_UID=12345678-9abc-def0-1234-56789abcdef0

inner_cgroups_have_the_labels()
{
	local pod=kubepods.slice/kubepods-pod${POD_UID//-/_}.slice name
	local names=("$pod/cri-containerd-$ID.scope/init" "$pod/crio-conmon-$ID.scope"
		     lxc.payload.box/system.slice/nginx.service)

	mount -t tmpfs none /var/log
	mkdir -p /var/log/{containers,pods/shop_cart_"$POD_UID"}
	touch "/var/log/containers/cart_shop_app-$ID.log"
	cgroup_make "${names[@]}"
	export_start
	for name in "${names[@]}"; do
		cgroup_run "$name" /bin/true
	done
	scrape
	umount /var/log
	matches "$page" "/init\",name=\"$ID\",pod=\"cart\",namespace=\"shop\",container=\"app\","
	matches "$page" "conmon-$ID.scope\",pod=\"cart\",namespace=\"shop\",title="
	matches "$page" 'nginx.service",name="box",title="box/system.slice/nginx.service"}'
	matches "$(cgperf stat -x, --log-fd 1 -e task-clock --timeout 1 \
		   --cgroup box/system.slice/nginx.service)" ",/${names[2]},"
}

# As in the DaemonSet's pod, /proc spells the holder's cgroup "/../../holder".
holder_is_named_from_a_pod()
{
	local answer

	mkdir -p "$TMP/host$CG"
	mount --bind "$CG" "$TMP/host$CG"
	trap 'umount "$TMP/host$CG"; cgroup_remove holder waiter' EXIT
	cgroup_make pod/tool holder waiter
	cgroup_start holder flock "$TMP/lock" sleep 600
	wait_for grep -q FLOCK /proc/locks
	cgroup_start waiter flock "$TMP/lock" true
	wait_for grep -q -e '->' /proc/locks
	answer=$(CGPERF_HOST_ROOT=$TMP/host cgroup_run pod/tool unshare --cgroup \
		 cgperf why waiter -j --timeout 1s)
	equal "$(jq -r '.verdict + " " + .culprit' <<<"$answer")" 'lock /holder'
}

# crowd COUNT TEXT: a scrape goes ahead of clients that have sent just that
crowd()
{
	local fd i

	export_start
	for ((i = 0; i < $1; i++)); do
		exec {fd}<>"/dev/tcp/127.0.0.1/$port"
		printf %b "$2" >&"$fd"
	done
	scrape
	equal "$(series module_up)" 1
	# The scrape did not have to wait until they were dropped as idle.
	! read -r -t 0 -u "$fd" || fail "the last of the crowd was dropped first"
}

check "what runs inside a container or pod has its labels" inner_cgroups_have_the_labels
check "from a pod, a lock's holder has the host's path" holder_is_named_from_a_pod
check "silent clients keep no scrape waiting" crowd 48 ''
check "nor do more unfinished requests than there are places" crowd 300 'GET /metr'
finish

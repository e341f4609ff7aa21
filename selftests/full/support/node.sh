#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317
#
# node.sh IMAGE FOLDER: the guest's part of kubernetes.sh. It leaves scrapes in the folder.

. selftests/tap.sh
. selftests/full/support/managed.sh
. selftests/full/support/cluster.sh
need_guest

image=$1 scrapes=$2
CURE='kubectl -n shop patch pod' WAIT_SECONDS=900

# deploy NAME REQUEST COMMAND
deploy()
{
	kubectl apply -f - <<-END
	apiVersion: apps/v1
	kind: Deployment
	metadata: {name: $1, namespace: shop}
	spec:
	  selector: {matchLabels: {app: $1}}
	  template:
	    metadata: {labels: {app: $1}}
	    spec:
	      automountServiceAccountToken: false
	      terminationGracePeriodSeconds: 1
	      volumes: [{name: meters, hostPath: {path: $METERS}}]
	      containers:
	      - name: app
	        image: localhost/box:1
	        command: [busybox, sh, -c, "$3"]
	        resources: {requests: {cpu: $2}}
	        volumeMounts: [{name: meters, mountPath: $METERS}]
	END
}

launch()
{
	local request=20m

	[[ $1 != hog ]] || request=500m
	deploy "$1" "$request" "$(worker_line "$@")"
}

# No garbage collector runs, so each level is deleted by hand.
remove()
{
	local name

	for name; do
		kubectl -n shop delete deployment "$name" --ignore-not-found
		kubectl -n shop delete replicaset,pod -l "app=$name"
	done
}

is_resized()
{
	kubectl -n shop get pod -o json | jq -e 'all(.items[];
		.spec.containers[0].resources == .status.containerStatuses[0].resources)' >/dev/null
}

await_cure()
{
	wait_for is_resized
}

limit()
{
	kubectl -n shop patch "$(kubectl -n shop get pod -l "app=$1" -o name)" --subresource resize \
		-p "spec: {containers: [{name: app, resources: {limits: {cpu: ${2}0m}}}]}"
	wait_for is_resized
}

address_of()
{
	kubectl -n shop wait pod -l "app=$1" --for condition=Ready --timeout 10m >&2
	kubectl -n shop get pod -l "app=$1" -o 'jsonpath={.items[0].status.podIPs[1].ip}'
}

name_of()	{ echo "shop/$1"; }
ask()		{ kubectl -n cgperf exec "$(<"$TMP/pod")" -- cgperf "$@"; }

# scrape FILE: as Prometheus does it, with its default time-out
scrape()
{
	curl -sf --noproxy '*' --compressed --max-time 10 -o "$1" \
		-w 'a scrape: %{size_download} bytes in %{time_total} s\n' \
		"http://[$(<"$TMP/address")]:9747/metrics"
}

# readme_steps PATTERN: runs those of the README's lines for Kubernetes
readme_steps()
{
	sed -n '/^## On Kubernetes/,/^## /s/^    //p' README.md | grep -E "$1" | NODE=node bash -ex
}

cluster_starts()
{
	install_engines
	keep_off_load_cpu system.slice
	make_box "$TMP/box.tar"
	start_cluster "$TMP/box.tar" "$image" || fail "$(tail "$STATE"/*.log)"
	kubectl create namespace shop
}

note_pod()
{
	kubectl -n cgperf wait pod -l app.kubernetes.io/name=cgperf --for create --timeout 10m
	kubectl -n cgperf wait pod --all --for condition=Ready --timeout 10m
	kubectl -n cgperf get pod -o name >"$TMP/pod"
	kubectl -n cgperf get pod -o 'jsonpath={.items[0].status.podIP}' >"$TMP/address"
}

installs_with_one_command()
{
	readme_steps 'apply -k'
	note_pod
	matches "$(<"$TMP/address")" ^2001:db8:1::
	equal "$(kubectl -n cgperf get pod -o 'jsonpath={.items[0].spec.priority}')" 2000001000
}

has_only_the_manifests_powers()
{
	local pid kind

	equal "$(pgrep -cx cgperf)" 2
	for pid in $(pgrep -x cgperf); do
		matches "$(<"/proc/$pid/status")" \
			$'CapEff:\t0000004000000000.*NoNewPrivs:\t1\nSeccomp:\t2'
		for kind in mnt cgroup net ipc uts; do
			[[ $(readlink "/proc/$pid/ns/$kind") != "$(readlink "/proc/self/ns/$kind")" ]]
		done
	done
}

finds_the_module()
{
	scrape "$TMP/page"
	grep -x 'cgperf_module_up 0' "$TMP/page"
	module_load
	scrape "$TMP/page"
	grep -x 'cgperf_module_up 1' "$TMP/page"
}

# All three incidents at once, for the README's steps and for the dashboard.
start_trouble()
{
	launch cart cpu=2000 sleep=4000
	launch db serve=0.0.0.0:7000 cpu=5000
	launch hog cpu=2000
	launch shelf cpu=2000
	wait_for has_printed db
	start web "ask=$(address_of db):7000" sleep=15000
	limit cart 2
	limit db 2
	for _ in {1..20}; do
		scrape "$scrapes/$EPOCHSECONDS.prom"
		sleep 4
	done
}

readme_is_right()
{
	local said

	said=$(readme_steps 'pod=|exec')
	echo "$said"
	matches "$said" 'shop/cart-[^ ]* was held back by its own CPU limit.*From 20.*request'
}

names_are_known()
{
	local said

	said=$(ask stat -a --tree -e task-clock --timeout 1s --log-fd 1 && ask top --batch -n 1 -I 1s)
	echo "$said"
	matches "$said" 'shop/hog-[^ /]*/app'
	ask stat --strict --cgroup shop/hog/sandbox -e task-clock --timeout 100ms
}

# The pods' requests fill the node, and they have four threads for each of its CPUs.
outlasts_an_overload()
{
	local since

	trap 'remove crowd' EXIT
	remove cart db hog shelf web
	deploy crowd 2800m "exec worker name=crowd threads=12 cpu=2000 >>$METERS/crowd"
	wait_for has_printed crowd
	since=$EPOCHSECONDS
	for _ in {1..10}; do
		scrape "$TMP/page"
		sleep 5
	done
	has_no_gap "$since"
}

history_outlives_the_pod()
{
	kubectl -n cgperf delete "$(<"$TMP/pod")"
	note_pod
	matches "$(ask why shop/web --since -2h)" 'shop/web-[^ ]* was held back by shop/db-'
}

check "a cluster starts" cluster_starts
((tap_failed == 0)) || finish
check "the DaemonSet installs with one command, on IPv6" installs_with_one_command
check "it has just the manifest's powers" has_only_the_manifests_powers
check "it finds a module that is loaded later" finds_the_module
check_incidents pod
rm -f "$METERS"/*
check "it is scraped while five pods are in trouble" start_trouble
check "the README's steps work" readme_is_right
check "pods, containers and sandboxes have their names" names_are_known
check "overloaded fourfold, the exporter answers and the history has no gap" outlasts_an_overload
check "the history outlives the pod" history_outlives_the_pod
finish

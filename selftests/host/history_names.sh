#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Pods in a history are found by the names of their workloads.

. selftests/tap.sh
. selftests/host/support/history.sh

OLD=shop/cart-56b8c9d7f4-gw7zp NEW=shop/cart-7d9f8b6c5d-x2x4q

# rename PATH NAMESPACE/POD[/CONTAINER]
rename()
{
	local namespace pod container

	IFS=/ read -r namespace pod container <<<"$2"
	sql "UPDATE cgroups SET namespace = '$namespace', pod = '$pod', label = '$2',
		container = nullif('$container', ''), container_id = iif('$container' = '', NULL, 'e0')
	     WHERE path GLOB '$1'"
}

# A rollout: the hog's cgroups are the pod that ends, and web's are the one that stays.
rollout()
{
	fresh
	made_up active=5 hog_from=0 hog_to=6
	rename /batch "$OLD"
	rename /batch/hog "$OLD/app"
	rename /system.slice "$NEW"
	rename '/system.slice/*' "$NEW/app"
	sql "UPDATE cgroups SET path = replace(path, '/batch', '/kubepods')"
	rename /many/job-0.service shop/cart-api-6c5d7d9f8b-b2b4q
	rename /many/job-1.service shop/cart-db-0
	rename /many/job-2.service mall/cart-db-0
}

# labels NAME: what stat's table calls its rows
labels()
{
	cgperf stat --history "$DB" --log-fd 1 -e task-clock --cgroup "$1" |
		grep -oE '(shop|mall)/[^ ]+' | sort | xargs
}

workload_is_its_pods()
{
	rollout
	equal "$(past --cgroup shop/cart)" "$(past --cgroup "$OLD,$NEW")"
	equal "$(labels shop/cart)" "$OLD $NEW"
	equal "$(labels cart)" "$OLD $NEW"
	equal "$(labels shop/cart/app)" "$OLD/app $NEW/app"
	equal "$(labels app)" "$OLD/app $NEW/app"
	equal "$(labels "${NEW#*/}")" "$NEW"
	equal "$(labels "${NEW%-*}")" "$NEW"
	equal "$(labels shop/cart-db)" shop/cart-db-0
}

every_command_takes_it()
{
	local command

	rollout
	for command in 'why -j' 'size -j' 'stalls -j' 'top -b -n 1'; do
		# shellcheck disable=SC2086
		equal "$(cgperf $command --history "$DB" --cgroup shop/cart/app)" \
		      "$(cgperf $command --history "$DB" --cgroup "$OLD/app,$NEW/app")"
	done
	equal "$(cgperf why -j --history "$DB" shop/cart | wc -l)" 2
	equal "$(cgperf size -j --history "$DB" shop/cart | jq -r .name | sort | xargs)" \
	      "$OLD/app $NEW/app"
	equal "$(past --cgroup shop/cart/app --since "@$((T0 + 40))" | jq -r .cgroup | sort -u |
		 wc -l)" 1
}

# Each pod lives for one interval. The range ends in the first half of the third.
pod_at_the_edge_is_no_error()
{
	fresh
	made_up fleeting=1
	sql "UPDATE cgroups SET namespace = 'shop', pod = 'job-' || id, label = 'shop/job-' || id
	     WHERE path GLOB '/many/run-*'"
	equal "$(cgperf why -j --history "$DB" --until "@$((T0 + 11))" shop/job |
		 jq -r .cgroup | sort | xargs)" '/many/run-0-0.scope /many/run-1-0.scope'
}

exact_name_wins()
{
	rollout
	rename /many/job-3.service shop/cart
	equal "$(labels shop/cart)" shop/cart
	equal "$(labels cart)" shop/cart
}

doubt_is_refused()
{
	rollout
	refuses "'cart-db' is ambiguous.*: mall/cart-db-0, shop/cart-db-0" \
		cgperf why --history "$DB" cart-db
	refuses "single cgroup.*: $OLD, $NEW" cgperf stat --history "$DB" -e task-clock -G shop/cart
	refuses "did you mean 'shop/cart'" cgperf why --history "$DB" shop/crat
	refuses "did you mean 'shop/cart'" cgperf why --history "$DB" crat
	refuses "did you mean 'shop/cart/app'" cgperf why --history "$DB" shop/cart/ap
	refuses 'has no cgroup' cgperf why --history "$DB" mall/cart
}

# The file has POD as the name of a sandbox, whatever its label is.
size_leaves_out_only_the_sandbox()
{
	rollout
	rename /kubepods/hog "$OLD/sandbox"
	rename '/system.slice/*' "$NEW/sandbox"
	sql "UPDATE cgroups SET container = 'POD' WHERE path = '/kubepods/hog'"
	equal "$(cgperf size -j --history "$DB" shop/cart | jq -r .name)" "$NEW/sandbox"
	equal "$(labels shop/cart/sandbox)" "$OLD/sandbox $NEW/sandbox"
}

check "a workload stands for its pods, also those that are gone" workload_is_its_pods
check "every command takes the name of a workload" every_command_takes_it
check "a pod at the edge of the range is no error" pod_at_the_edge_is_no_error
check "the name of a pod wins over that of a workload" exact_name_wins
check "an ambiguous or wrong name is explained" doubt_is_refused
check "size leaves out a sandbox, but not a container of that name" size_leaves_out_only_the_sandbox
finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 7200
#
# The Containerfile is built here, on a minimal Debian that stands in for the published image. A
# real cluster in a guest then runs it, and $PROMETHEUS here gets the scrapes of that node.

. selftests/tap.sh
. selftests/full/support/queries.sh
O=$BUILD
. scripts/build.sh

IMAGE=localhost/cgperf:$(<VERSION)
# What follows a Deployment's name in that of its container.
APP='-[a-z0-9-]+/app'

buildah()
{
	BUILDAH_ISOLATION=chroot command buildah --storage-driver vfs --root "$TMP/storage" \
		--runroot "$TMP/run" "$@"
}

image_builds()
{
	local base

	base=$(buildah from scratch)
	buildah add -q "$base" "$(scripts/fetch base-image)/root" /
	buildah commit -q --rm "$base" localhost/base
	buildah build --pull-never --build-arg BASE=localhost/base -f scripts/package/Containerfile \
		-t "$IMAGE" .
	buildah push -q "$IMAGE" "docker-archive:$TMP/image.tar:$IMAGE"
}

runs_in_a_cluster()
{
	mkdir "$TMP/scrapes"
	select_kernel -k 6.12 && build
	run_on "-s -c 3 -m 5G -t 5400 -w $TMP/scrapes" VERBOSE="${VERBOSE-}" ENGINES="$ENGINES" \
		KUBERNETES="$kubernetes/env/bin" \
		bash selftests/full/support/node.sh "$TMP/image.tar" "$TMP/scrapes"
}

# rows PANEL FILTER: of jq, for the labels of each series
rows()
{
	ask "$(dashboard_queries "$1")" | jq -r ".metric | $2"
}

dashboard_names_the_pods()
{
	local rows query

	replay_scrapes "$TMP/scrapes"
	rows=$(rows 'Who is held back, and by what' '"\(.victim), \(.cause), \(.culprit)"')
	echo "$rows"
	matches "$rows" "shop/cart$APP, cpu.max, shop/cart$APP"
	matches "$rows" "shop/shelf$APP, CPU taken, shop/hog$APP"
	matches "$(rows 'Who waits for whose replies' 'join(" ")')" "shop/web$APP"
	dashboard_queries | while read -r query; do
		ask "$query" >/dev/null
	done
}

alerts_name_the_pods()
{
	local alerts

	alerts=$(alert_summaries)
	echo "$alerts"
	matches "$alerts" "CgroupThrottled: shop/cart$APP"
	matches "$alerts" "NoisyNeighbor: shop/shelf$APP [A-Za-z0-9., ]* behind shop/hog$APP"
	matches "$alerts" "DependencyHeldBack: shop/web$APP [a-z0-9. ]* from shop/db$APP"
	lacks "$alerts" kubepods
}

if ((EUID)); then
	skip "the image builds and runs" "building it needs root"
	finish
fi
check "the image builds" image_builds
if ! kubernetes=$(scripts/fetch kubernetes 2>"$TMP/why"); then
	skip "the DaemonSet works in a cluster" "$(tail -n 1 "$TMP/why")"
	finish
fi
check "the DaemonSet works in a cluster" runs_in_a_cluster
check "the dashboard shows who is held back there" dashboard_names_the_pods
check "the alerts name victim, cause and culprit" alerts_name_the_pods
finish

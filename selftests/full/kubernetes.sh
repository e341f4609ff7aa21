#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 3600
#
# The Containerfile is built here, on a minimal Debian that stands in for the published image. The
# result runs in guests, as the DaemonSet describes it.

. selftests/tap.sh
O=$BUILD
. scripts/build.sh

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
		-t localhost/cgperf .
	equal "$(buildah inspect -t image -f '{{.OCIv1.Config.Entrypoint}}' localhost/cgperf)" \
		'[/usr/bin/cgperf]'
	mv "$(buildah mount "$(buildah from --pull-never localhost/cgperf)")" "$TMP/rootfs"
}

# runs_on KERNEL
runs_on()
{
	select_kernel -k "$1" && build
	run_on "-k $1 -c 2" VERBOSE="${VERBOSE-}" bash selftests/full/support/node.sh "$TMP/rootfs"
}

if ((EUID)); then
	skip "the image builds and runs" "building it needs root"
	finish
fi
check "the image builds" image_builds
check "the DaemonSet's container works on 6.12" runs_on 6.12
check "and on 5.10" runs_on 5.10
finish

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Runs the commands of the guide, on a machine where the container "web" shares CPU 1 with a hog.

GUIDE=$PWD/Documentation/guide.rst

# task TITLE: what the commands under that heading print goes to $OUTPUT
task()
{
	local commands

	commands=$(awk -v title="$1" '
		/^==*$/ { within = before == title }
		within && sub(/^   \$ /, "")
		{ before = $0 }' "$GUIDE")
	matches "$commands" cgperf
	cd "$TMP" || return
	OUTPUT=$(bash -ec "$commands" 2>&1) || fail "$commands" "$OUTPUT"
	echo "$OUTPUT"
}

echo +cpu >"$CG/cgroup.subtree_control"
cgroup_make lxc.payload.web batch
cgroup_start lxc.payload.web taskset -c 1 "$LOAD/profiled" framed 100000000
cgroup_start batch taskset -c 1 "$LOAD/profiled" nested 100000000
disown -a

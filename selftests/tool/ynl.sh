#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's generic netlink client talks to the module, given nothing but the spec.
. selftests/tap.sh

reply()
{
	jq -r "$1" "$TMP/replies"
}

observes_a_cgroup()
{
	cgroup_make a
	PYTHONPATH=$YNL /usr/bin/python3 -B selftests/tool/support/ynl_client.py \
		Documentation/netlink/cgperf.yaml "$CG/a" \
		sh -c "echo 0 >$CG/a/cgroup.procs && exec $LOAD/steps spin=500 naps=20" >"$TMP/replies"
	cat "$TMP/replies"
	equal "$(reply .info.version)" "$(<VERSION)"
	equal "$(reply '.watch."cgroup-id"')" "$(stat -c %i "$CG/a")"
	near "$(reply .sum.row.time)" "$(cgroup_stat a usage_usec)e3" 10
	holds "$(reply .sum.row.switches)" '>=' 20
	equal "$(reply '.dump[].owner.name // empty')" a
	near "$(reply '[.dump[].row | select(.word == "enabled").time] | add')" \
		"$(reply .sum.row.time)" 5
}

check "ynl observes, labels and reads a cgroup" observes_a_cgroup
finish

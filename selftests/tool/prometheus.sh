#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's promtool checks the exporter's page. selftests/full/dashboard.sh runs Prometheus itself.

. selftests/tap.sh
. selftests/tool/support/exporter.sh

PATH=$PROMETHEUS/root/usr/bin:$PATH

promtool_is_content()
{
	local names=('a\x2db.slice' 'a b' 'a"b' é $'a\eb' $'a\x80' 'a\x80' lxc.payload.web) name

	cgroup_make "${names[@]}"
	export_start --per-cpu --histogram -e page-faults,cpu-clock,cycles
	for name in "${names[@]}"; do
		cgroup_run "$name" "$LOAD/steps" naps=1
	done
	scrape
	matches "$page" 'id="/lxc.payload.web",name="web",title="web",cpu="[0-3]"'
	matches "$page" 'id="/a\\"b"'
	equal "$(grep -v '^#' <<<"$page" | sed 's/ [^ ]*$//' | sort | uniq -d)" ''
	equal "$(promtool check metrics <<<"$page" 2>&1)" ''
}

check "promtool finds nothing wrong, whatever cgroups are called" promtool_is_content
finish

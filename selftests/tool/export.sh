#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cgperf export: what its series say, and how they get out.

. selftests/tap.sh
. selftests/tool/support/exporter.sh

STEPS=$LOAD/steps

own_shares_and_filters()
{
	cgroup_make a/b/c a/hidden
	export_start --depth 2 --exclude hidden -e page-faults,cycles
	cgroup_run a "$STEPS" faults=500
	cgroup_run a/hidden "$STEPS" faults=500
	cgroup_run a/b/c "$STEPS" faults=2000 spin=300
	scrape
	near "$(series 'events_total{id="/a",event="page-faults"}')" 1200 0 200
	near "$(series 'events_total{id="/a/b",event="page-faults"}')" 2100 0 100
	near "$(series 'cpu_seconds_total{id="/a/b"}')" "$(cgroup_stat a/b usage_usec)e-6" 2 0.05
	equal "$(series 'event_running_ratio{id="/a",event="page-faults"}')" 1
	equal "$(series 'event_supported{event="cycles"}')" 0
	lacks "$page" '/hidden|/a/b/c|cpu="|",event="cycles"'
}

removed_cgroup()
{
	local name='events_total{id="/p",event="page-faults"}' before

	cgroup_make p/child
	export_start -e page-faults
	cgroup_run p/child "$STEPS" faults=4000
	scrape
	matches "$page" /p/child
	before=$(series "$name")
	cgroup_run p/child "$STEPS" faults=500
	rmdir "$CG/p/child"
	for _ in 1 2 3; do
		scrape
		lacks "$page" 'id="/p/child"'
		near "$(series "$name")" $((before + 600)) 0 100
		sleep 0.2
	done
}

http_manners()
{
	local fd

	export_start
	matches "$url" '^http://127.0.0.1:'
	equal "$(curl -s -o /dev/null -w '%{http_code}' "${url%metrics}")" 404
	equal "$(curl -s -o /dev/null -w '%{http_code}' -d x "$url")" 405
	refuses 'Address already in use' cgperf export --listen "$port"
	for _ in {1..17}; do
		exec {fd}<>"/dev/tcp/127.0.0.1/$port"
	done
	scrape
	equal "$(series module_up)" 1
	exec {fd}>&-
	kill "$exporter"
	wait "$exporter"
}

textfile()
{
	mkdir "$TMP/textfiles"
	cgperf export --textfile "$TMP/textfiles/cgperf.prom" -I 50 &
	wait_for grep -qs '^cgperf_cpu_seconds_total' "$TMP/textfiles/cgperf.prom"
	for _ in {1..50}; do
		matches "$(<"$TMP/textfiles/cgperf.prom")" '^# HELP.*TYPE cgperf_neighbor_wait'
	done
	kill $!
	wait $!
	equal "$(ls "$TMP/textfiles")" cgperf.prom
	refuses 'cannot write /nowhere/x' cgperf export --textfile /nowhere/x
	refuses 'not a regular file' cgperf export --textfile /dev/null
}

needs_cap_perfmon_only()
{
	refuses CAP_PERFMON setpriv --reuid=65534 cgperf export --once
	matches "$(setpriv --reuid=65534 --{inh,ambient}-caps=+perfmon cgperf export --once -I 1)" \
		'cgperf_module_up 1.*cgperf_wait_seconds_total\{id="/"\}'
}

module_comes_later()
{
	module_unload
	export_start
	scrape
	equal "$(series module_up)" 0
	module_load
	scrape
	equal "$(series module_up)" 1
}

check "a series is a cgroup's own share, and that of those filtered out" own_shares_and_filters
check "a removed cgroup's series end, and its parent gains only the rest" removed_cgroup
check "HTTP is on loopback, and idle clients are dropped" http_manners
check "a textfile is always whole" textfile
check "CAP_PERFMON is all that it needs" needs_cap_perfmon_only
check "the module is picked up when it comes" module_comes_later
finish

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
	# One CPU for all: cpu.stat charges a task for the time that an idle CPU takes to wake.
	taskset -pc 1 "$BASHPID" >/dev/null
	cgroup_run a "$STEPS" faults=2000
	cgroup_run a/hidden "$STEPS" faults=2000
	cgroup_run a/b/c "$STEPS" faults=2000 spin=1000
	scrape
	near "$(series 'events_total{id="/a",event="page-faults"}')" 4200 0 200
	near "$(series 'events_total{id="/a/b",event="page-faults"}')" 2100 0 100
	near "$(series 'cpu_seconds_total{id="/a/b"}')" "$(cgroup_stat a/b usage_usec)e-6" 5 0.05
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
	cgroup_run p/child "$STEPS" faults=2000
	rmdir "$CG/p/child"
	for _ in 1 2 3; do
		scrape
		lacks "$page" 'id="/p/child"'
		near "$(series "$name")" $((before + 2100)) 0 100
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

# ask_for ENCODINGS: leaves the answer in $TMP/body, and sets $headers
ask_for()
{
	headers=$(curl -sf -D - -o "$TMP/body" -H "Accept-Encoding: $1" "$url")
	matches "$headers" 'Vary: Accept-Encoding'
}

compresses_on_request()
{
	local encodings headers

	export_start
	for encodings in gzip 'br;q=0, GZip ; q=0.5'; do
		ask_for "$encodings"
		matches "$headers" 'Content-Encoding: gzip'
		page=$(gzip -d <"$TMP/body")
		equal "$(series module_up)" 1
	done
	for encodings in '' 'gzip;q=0' 'gzipped, gzip; q=0.000, br;q=1'; do
		ask_for "$encodings"
		lacks "$headers" Content-Encoding
		page=$(<"$TMP/body")
		equal "$(series module_up)" 1
	done
}

# The pod is laid out as by the kubelet's cgroupfs driver.
both_sides_have_titles()
{
	local uid=12345678-9abc-def0-1234-56789abcdef0 id app line

	printf -v id 'c0d1%060d' 0
	app=kubepods/pod$uid/$id
	mount -t tmpfs none /var/log
	mkdir -p /var/log/containers "/var/log/pods/shop_db_$uid"
	: >"/var/log/containers/db_shop_app-$id.log"
	cgroup_make "$app" lxc.payload.web/inner
	export_start
	cgroup_start "$app" "$LOAD/worker" serve=127.0.0.1:7047 sleep=10000 >"$TMP/serving"
	wait_for test -s "$TMP/serving"
	cgroup_start lxc.payload.web/inner "$LOAD/worker" ask=127.0.0.1:7047 >"$TMP/answers"
	wait_for test -s "$TMP/answers"
	line='id="/lxc.payload.web/inner",name="web",title="web/inner",'
	line+="peer=\"/$app\",peer_title=\"shop/db/app\""
	wait_for page_has "cgperf_peer_replies_total{$line} "
	page_has "cgperf_peer_reply_wait_seconds_total{$line} "
	page_has 'container="app",title="shop/db/app"} '
	umount /var/log
}

page_has()
{
	scrape
	[[ $page == *"$1"* ]]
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
check "the page is compressed for a client that accepts gzip" compresses_on_request
check "a container has its title on both sides of a relation" both_sides_have_titles
check "a textfile is always whole" textfile
check "CAP_PERFMON is all that it needs" needs_cap_perfmon_only
check "the module is picked up when it comes" module_comes_later
finish

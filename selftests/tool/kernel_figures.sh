#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The figures that come from the kernel's own files, with the module and without.

. selftests/tap.sh
. selftests/tool/support/counting.sh
. selftests/tool/support/exporter.sh
. selftests/tool/support/stalling.sh

user_and_system()
{
	local user system

	cgroup_make pod/web
	cgroup_run pod/web "$STEPS" spin=100
	count_start --cgroup pod --tree -e user_time,system_time,io-stall
	user=$(cgroup_stat pod user_usec) system=$(cgroup_stat pod system_usec)
	cgroup_run pod "$STEPS" faults=2000 spin=100
	count_stop
	near "$(value user_time cgroup=pod)" $((($(cgroup_stat pod user_usec) - user) * 1000)) 1
	near "$(value system_time cgroup=pod)" $((($(cgroup_stat pod system_usec) - system) * 1000)) 1
	equal "$(value user_time cgroup=pod/web)" 0.000000
	lacks "$(grep io-stall "$TMP/counts")" own-value
}

nothing_is_made_up()
{
	cgroup_make brief
	count --cgroup brief -e user_time rmdir "$CG/brief"
	equal "$(value user_time)" '<not counted>'
	count -e memory-stall true
	equal "$(value memory-stall)" '<not supported>'
	matches "$(cgperf stat -a -A -e user_time true 2>&1)" 'not supported: .*leave out -A'
	matches "$(cgperf stat -C 0 -e io-stall true 2>&1)" 'not supported: .*leave out -C'
}

# counters: the lines of $page that must never fall
counters()
{
	grep -E '^cgperf_(cpu|user|system|throttled)_seconds_total' <<<"$page"
}

# cpu.stat gains the last throttle when its period ends, which can be after the load has.
throttled_time_agrees()
{
	scrape
	near "$(series 'throttled_seconds_total{id="/capped"}')e6" \
		"$(cgroup_stat capped throttled_usec)" 1
}

module_comes()
{
	local before time='cpu_seconds_total{id="/capped"}'

	module_unload
	cgroup_make capped
	echo '20000 50000' >"$CG/capped/cpu.max"
	export_start
	cgroup_run capped "$STEPS" spin=100
	scrape
	equal "$(series module_up)" 0
	near "$(series "$time")e6" "$(cgroup_stat capped usage_usec)" 1
	wait_for throttled_time_agrees
	holds "$(series 'subtree_cpu_stall_seconds_total{id="/capped"}')" '>' 0.05
	matches "$(setpriv --reuid=65534 cgperf top -n 1 -I 50)" 'no module.*CPU% .*THROT%.*/capped'
	before=$(counters)
	module_load
	scrape
	equal "$(series module_up)" 1
	awk 'NR == FNR { now[$1] = $2; next } !($1 in now) || now[$1] < $2 { print; exit 1 }' \
		<(counters) - <<<"$before"
	cgroup_run capped "$STEPS" spin=500
	scrape
	near "$(series "$time")e6" "$(cgroup_stat capped usage_usec)" 5 20000
	before=$(cgroup_stat capped usage_usec)
	cgroup_remove capped
	cgroup_make capped
	cgroup_run capped "$STEPS" spin=1
	scrape
	# The counter goes on from the 600 ms of the old cgroup.
	near "$(series "$time")e6" $((before + $(cgroup_stat capped usage_usec))) 5 40000
}

check "user and system time are cpu.stat's, and pressure has no own share" user_and_system
check "what the kernel does not keep is not counted" nothing_is_made_up
check "export and top work without the module, and no counter falls when it comes" module_comes
finish
